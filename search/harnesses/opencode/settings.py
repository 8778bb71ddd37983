"""The settings of opencode that change what a search returns: its permissions, and its cut."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from grepglass.search.harnesses.kit.denials import (
    DeniedCall,
    guarded,
    matches_wildcards,
    may_stop_a_search,
)
from grepglass.search.harnesses.kit.wording import compact_json
from grepglass.search.harnesses.opencode.arguments import located, unavailable_tool
from grepglass.search.harnesses.opencode.reply_parser import DENIED
from grepglass.search.harnesses.settings_files import (
    SettingsFiles,
    SettingsFormat,
    ToolChange,
    UnappliedSetting,
    parse_json_with_comments,
    shell_cap,
)
from grepglass.search.model import DenyRule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.git import repository_of
from grepglass.search.shell.steps import steps_in

_KINDS = {
    "read": ToolKind.READ,
    "grep": ToolKind.GREP,
    "glob": ToolKind.FIND,
    "bash": ToolKind.SHELL,
}
_USUAL_READ_RULES = {"*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow"}
_FILES = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")


class _Permission(NamedTuple):
    """One rule. Of those that match a tool and its subject, the last decides."""

    tool: str
    pattern: str
    action: str
    rule: DenyRule


def _changes(settings: SettingsFiles) -> Iterator[ToolChange]:
    for key, field in (("max_lines", "limit"), ("max_bytes", "output_limit")):
        if (found := settings.get(int, "tool_output", key)) and found.value > 0:
            yield shell_cap(found.rule, found.value, field)
    permissions = list(_permissions(settings))
    own = {name: [p for p in permissions if matches_wildcards(p.tool, name)] for name in _KINDS}
    disabled = [name for name, rules in own.items() if rules and rules[-1][1:3] == ("*", "deny")]
    for name, kind in _KINDS.items():
        if name in disabled:
            denial = DeniedCall(own[name][-1].rule, unavailable_tool(name, disabled))
            yield ToolChange((denial.rule,), (kind,), partial(_disabled, denial))
        elif rules := tuple(each.rule for each in own[name] if _may_deny_a_search(name, each)):
            top = repository_of(settings.roots.cwd) or "/"
            yield ToolChange(rules, (kind,), partial(_under_permissions, own[name], top))


def _permissions(settings: SettingsFiles) -> Iterator[_Permission]:
    for file in settings.files:
        switches = file.value_at("tools")
        for tool, is_on in switches.items() if isinstance(switches, Mapping) else ():
            rule = DenyRule(file.name, file.line_of("tools", tool), f"{tool}: false")
            yield _Permission(tool, "*", "allow" if is_on else "deny", rule)
        table = file.value_at("permission")
        if not isinstance(table, str | Mapping | None):
            note = "permission is not an object, so it was not applied"
            settings.unapplied.append(UnappliedSetting(file.name, file.line_of("permission"), note))
        for tool, actions in _by_pattern(table).items():
            for pattern, action in _by_pattern(actions).items():
                words = (tool, pattern) if isinstance(actions, Mapping) else (tool,)
                line = file.line_of("permission", *words)
                rule = DenyRule(file.name, line, f"{' '.join(words)}: {action}")
                yield _Permission(tool, pattern, str(action), rule)


def _by_pattern(value: object) -> Mapping[str, object]:
    """A bare action stands for every pattern."""
    if isinstance(value, str):
        return {"*": value}
    return value if isinstance(value, Mapping) else {}


def _may_deny_a_search(tool: str, permission: _Permission) -> bool:
    return permission.action == "deny" and (tool != "bash" or may_stop_a_search(permission.pattern))


def _disabled(denial: DeniedCall, tool: Tool) -> Tool:
    return guarded(tool, lambda *_: denial)


def _under_permissions(permissions: Sequence[_Permission], top: str, tool: Tool) -> Tool:
    """A read is judged by its path from `top`, a search by its pattern, and a line by each command.

    So a rule on a path does not keep it from grep, glob or the shell.
    """

    def rule_on(subject: str) -> DenyRule | None:
        matching = [each for each in permissions if matches_wildcards(each.pattern, subject)]
        return matching[-1].rule if matching and matching[-1].action == "deny" else None

    def rule_on_path(path: str) -> DenyRule | None:
        return rule_on(os.path.relpath(path, top))

    def denial_of(args: Args, context: Context) -> DeniedCall | None:
        if tool.kind is ToolKind.READ:
            rule = rule_on_path(located(args["filePath"], context))
        elif tool.kind is ToolKind.SHELL:
            line = args["command"]
            typed = (line[slice(*c.span)] for step in steps_in(line) for c in step.commands)
            rule = next(filter(None, map(rule_on, typed)), None)
        else:
            rule = rule_on(args["pattern"])
        return DeniedCall(rule, _denial_message(tool.name, permissions)) if rule else None

    if tool.kind is ToolKind.READ:
        tool = tool.with_behaviour(denied=rule_on_path)
    return guarded(tool, denial_of)


def _denial_message(tool: str, permissions: Sequence[_Permission]) -> str:
    usual = [(tool, *each) for each in _USUAL_READ_RULES.items()] if tool == "read" else []
    rules = [{"permission": "*", "action": "allow", "pattern": "*"}] + [
        {"permission": name, "pattern": pattern, "action": action}
        for name, pattern, action, *_ in (*usual, *permissions)
    ]
    listed = compact_json(rules)
    return f"{DENIED} Here are some of the relevant rules {listed}"


SETTINGS = SettingsFormat(
    project_files=_FILES,
    repository_files=_FILES,
    user_files=(".config/opencode/opencode.json", ".config/opencode/opencode.jsonc"),
    user_folder=r"(.*)/\.local/share/opencode/",
    parse=parse_json_with_comments,
    changes=_changes,
)
