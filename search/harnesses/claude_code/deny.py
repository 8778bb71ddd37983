"""Claude Code's `permissions.deny`.

A rule on a path hides it from Grep and Glob without a word, and refuses any call that names it.
A command that only walks into it, such as `grep -r x .`, still shows it.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from more_itertools import map_reduce

from grepglass.search.harnesses.claude_code import paths, wording
from grepglass.search.harnesses.kit.denials import (
    FILE_PROGRAMS,
    DeniedCall,
    guarded,
    matches_wildcards,
    may_stop_a_search,
)
from grepglass.search.harnesses.settings_files import SettingsFile, SettingsFiles, ToolChange
from grepglass.search.model import DenyRule
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.globs import GlobSet
from grepglass.search.scope.roots import ancestors, as_prefix, checked_name, is_under
from grepglass.search.shell.steps import LineStep, steps_in
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.nodes import RedirectKind

_RULE = re.compile(r"(Read|Grep|Glob|Bash)(?:\((.+)\))?", re.DOTALL)
_KINDS = {
    "Read": ToolKind.READ,
    "Grep": ToolKind.GREP,
    "Glob": ToolKind.FIND,
    "Bash": ToolKind.SHELL,
}
_DENIED_FILE = "File is in a directory that is denied by your permission settings."


class _PathRule(NamedTuple):
    """A rule on paths, as the line of an ignore file in the folder `base`."""

    base: str
    line: str
    rule: DenyRule

    def for_searches(self) -> "_PathRule":
        """Grep and Glob apply a relative pattern at any depth, even if it holds a slash."""
        return self if self.line.startswith("/") else self._replace(line=f"**/{self.line}")


class DeniedPaths:
    """Tells which rule denies an absolute path, by its own name or by that of a folder above it."""

    def __init__(self, settings: SettingsFiles, rules: Iterable[_PathRule]) -> None:
        self._cwd, self._agent_folder = settings.roots.cwd, settings.agent_folder
        self._by_base: list[tuple[str, GlobSet, list[_PathRule]]] = [
            (as_prefix(base), GlobSet((each.line for each in own), ignore_case=True), own)
            for base, own in map_reduce(rules, lambda each: each.base).items()
        ]
        self._rule_on_folder = cache(partial(self._rule_on, is_folder=True))

    def __call__(self, path: str) -> DenyRule | None:
        is_folder = os.path.isdir(path)
        if is_under(path, self._cwd):
            path = self._agent_folder + path.removeprefix(self._cwd)
        on_folders = filter(None, map(self._rule_on_folder, ancestors(path)))
        return next(on_folders, None) or self._rule_on(path, is_folder)

    def _rule_on(self, path: str, is_folder: bool) -> DenyRule | None:
        for base, globs, own in self._by_base:
            if path.startswith(base) and path != base:
                glob = globs.last_match(path.removeprefix(base), is_folder)
                if glob and not glob.negated:
                    return own[glob.line - 1].rule
        return None


def deny_changes(settings: SettingsFiles) -> Iterator[ToolChange]:
    on_paths: list[_PathRule] = []
    on_tools: list[ToolChange] = []
    for file in settings.files:
        for text in file.value_at("permissions", "deny") or ():
            if not (found := _RULE.fullmatch(str(text))):
                continue
            rule = DenyRule(file.name, file.line_of("deny", text), text)
            name, pattern = found.groups()
            if pattern in (None, "*"):
                on_tools.append(ToolChange((rule,), (_KINDS[name],), partial(_disabled, rule)))
            elif name == "Bash" and may_stop_a_search(pattern := re.sub(r":\*\Z", " *", pattern)):
                guard = partial(guarded, denial_of=partial(_by_command, pattern, rule))
                on_tools.append(ToolChange((rule,), (ToolKind.SHELL,), guard))
            elif name == "Read":
                on_paths.append(_PathRule(*_as_ignore_line(pattern, file, settings), rule))
    if on_paths:
        by_name = DeniedPaths(settings, on_paths)
        in_searches = DeniedPaths(settings, (each.for_searches() for each in on_paths))
        rules = tuple(each.rule for each in on_paths)
        yield ToolChange(rules, tuple(_KINDS.values()), partial(_keeping_out, by_name, in_searches))
    yield from on_tools


def _as_ignore_line(pattern: str, file: SettingsFile, settings: SettingsFiles) -> tuple[str, str]:
    """The folder that a pattern starts at, and the pattern from there.

    Claude Code drops a leading `./` and a final `/**`, so `./a/**` denies every folder named `a`.
    """
    line = re.sub(r"[{}]", r"\\\g<0>", pattern.removesuffix("/**"))
    if line.startswith("//"):
        return "/", line[1:]
    if line.startswith("~/"):
        return settings.agent_home, line[1:]
    if line.startswith("/") and file.belongs_to_user:
        return os.path.expanduser(os.path.dirname(file.name)), line
    return settings.agent_folder, "**" if line in ("", ".") else line.removeprefix("./")


def _disabled(rule: DenyRule, tool: Tool) -> Tool:
    message = wording.tool_error(
        f"Error: No such tool available: {tool.name}. {tool.name} is disabled for this session, "
        "in subagents as well as here."
    )
    return guarded(tool, lambda *_: DeniedCall(rule, message))


def _keeping_out(by_name: DeniedPaths, in_searches: DeniedPaths, tool: Tool) -> Tool:
    denied = in_searches if tool.kind in (ToolKind.GREP, ToolKind.FIND) else by_name
    denial_of = _by_operand if tool.kind is ToolKind.SHELL else _by_path
    return guarded(tool.with_behaviour(denied=denied), partial(denial_of, by_name))


def _by_path(denied: DeniedPaths, args: Args, context: Context) -> DeniedCall | None:
    path = paths.resolve(args.get("file_path") or args.get("path"), context)
    if context.call.tool == "Glob":
        path = context.resolve(paths.leading_folders(args["pattern"]), path)
    if "file_path" in args and (rule := denied(path)):
        return DeniedCall(rule, wording.tool_error(_DENIED_FILE))
    rule = denied(path) or denied(context.roots.real_path(path))
    return DeniedCall(rule, f"Permission to read {path} has been denied.") if rule else None


def _by_operand(denied: DeniedPaths, args: Args, context: Context) -> DeniedCall | None:
    """Deny a command line that names a denied path.

    The words are tested as typed, so a glob or a variable can get past a rule. If several steps are
    denied, the harness's message names the last.
    """
    for step in reversed(steps_in(checked_name(args["command"], "a command"))):
        folder = os.path.join(paths.working_folder(context), step.folder or "")
        for command in step.commands:
            if command.program not in FILE_PROGRAMS or command.has("--files"):
                continue
            inputs = (r.target.text for r in command.redirects if r.kind is RedirectKind.FROM_FILE)
            typed = [*command.paths, *inputs]
            for name in typed or (["."] if command.program == "ls" else []):
                path = os.path.normpath(os.path.join(folder, name))
                if not (rule := denied(path) or denied(context.roots.real_path(path))):
                    continue
                if step.folder:
                    message = f"{command.program} from '{path}' was blocked by a deny rule."
                    return DeniedCall(rule, message)
                return _of_command(rule, args["command"], step, command)
    return None


def _by_command(pattern: str, rule: DenyRule, args: Args, _: Context) -> DeniedCall | None:
    for step in steps_in(args["command"]):
        for command in step.commands:
            # A rule may name the program, or a wrapper such as `timeout` that comes before it.
            names = (*command.wrappers, *(word.text for word in command.words))
            starts = range(len(command.wrappers) + 1)
            if any(matches_wildcards(pattern, " ".join(names[start:])) for start in starts):
                return _of_command(rule, args["command"], step, command)
    return None


def _of_command(rule: DenyRule, line: str, step: LineStep, command: ParsedCommand) -> DeniedCall:
    named = line[slice(*command.span)] if len(step.pipeline.stages) > 1 else line
    return DeniedCall(rule, f"Permission to use Bash with command {named} has been denied.")
