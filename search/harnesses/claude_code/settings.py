"""The settings of Claude Code that change what a search returns."""

import json
import os
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from grepglass.search.harnesses.claude_code.bash import USUAL_OUTPUT_LIMIT
from grepglass.search.harnesses.claude_code.deny import deny_changes
from grepglass.search.harnesses.claude_code.tokens import CHARACTERS_A_TOKEN, token_cap
from grepglass.search.harnesses.settings_files import (
    Setting,
    SettingsFiles,
    SettingsFormat,
    ToolChange,
    UnappliedSetting,
    attributed,
    shell_cap,
)
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.area import RIPGREP_IGNORE_FILES
from grepglass.search.scope.git import read_small

_ON, _OFF = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
_COUNT = re.compile(r"\s*0*([1-9]\d{0,17})", re.ASCII)
_LEAST_MAX_CHARS, _MOST_MAX_CHARS = 4000, 128_000
_MOST_OUTPUT_LENGTH = 150_000


def _parse(text: str) -> Any:
    """One value of the wrong shape makes Claude Code skip the whole file."""
    if isinstance(table := json.loads(text), dict):
        for key in ("env", "permissions"):
            if not isinstance(table.get(key, {}), dict):
                raise ValueError(f"{key} is not an object")
        if not isinstance(table.get("permissions", {}).get("deny", []), list):
            raise ValueError("permissions.deny is not a list")
    return table


def _changes(settings: SettingsFiles) -> Iterator[ToolChange]:
    yield from _bash_cap(settings)
    if found := _count(settings, "CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS"):
        yield ToolChange((found.rule,), (ToolKind.READ,), partial(_read_cap, found), "output_limit")
    if rule := _switched_off(settings, "CLAUDE_CODE_GLOB_HIDDEN"):
        yield ToolChange((rule,), (ToolKind.FIND,), partial(_without_dotfiles, rule))
    if rule := _switched_off(settings, "CLAUDE_CODE_GLOB_NO_IGNORE"):
        obeying = partial(Tool.with_scope, gitignore=True, ignore_files=RIPGREP_IGNORE_FILES)
        yield ToolChange((rule,), (ToolKind.FIND,), obeying)
    yield from _ripgrep(settings)
    yield from deny_changes(settings)


def _variable(settings: SettingsFiles, name: str) -> Setting | None:
    found = settings.get((str, int, bool), "env", name)
    return found and found._replace(value=str(found.value))


def _count(settings: SettingsFiles, name: str) -> Setting | None:
    found = _variable(settings, name)
    digits = found and _COUNT.match(found.value)
    return found._replace(value=int(digits[1])) if found and digits else None


def _switched_off(settings: SettingsFiles, name: str) -> Rule | None:
    found = _variable(settings, name)
    return found.rule if found and found.value and found.value.lower() not in _ON else None


def _bash_cap(settings: SettingsFiles) -> Iterator[ToolChange]:
    """The variable can only lower the size at which output is saved to a file."""
    if found := settings.get(int, "bashOutputMaxChars"):
        yield shell_cap(found.rule, min(max(found.value, _LEAST_MAX_CHARS), _MOST_MAX_CHARS))
    elif found := _count(settings, "BASH_MAX_OUTPUT_LENGTH"):
        size = min(found.value, _MOST_OUTPUT_LENGTH)
        if size < USUAL_OUTPUT_LIMIT:
            yield shell_cap(found.rule, size)
        else:
            reading_more = partial(Tool.with_behaviour, kept_ends=(size, 0))
            yield ToolChange((found.rule,), (ToolKind.SHELL,), reading_more)


def _read_cap(tokens: Setting, tool: Tool) -> Tool:
    tool = tool.with_behaviour(output_limit=tokens.value * CHARACTERS_A_TOKEN)
    return attributed(tool, Cause.CAP, token_cap(tokens.value), tokens.rule)


def _without_dotfiles(rule: Rule, tool: Tool) -> Tool:
    tool = tool.with_scope(dotfiles=False, dot_folders=False)
    return attributed(tool, Cause.DOTFILE, None, rule)


def _ripgrep(settings: SettingsFiles) -> Iterator[ToolChange]:
    """Apply the settings on ripgrep.

    A config file always applies to `rg` in Bash. It applies to Grep and Glob only if the built-in
    ripgrep is turned off.
    """
    kinds = [ToolKind.SHELL]
    if (found := _variable(settings, "USE_BUILTIN_RIPGREP")) and found.value.lower() in _OFF:
        kinds += [ToolKind.GREP, ToolKind.FIND]
        as_installed = partial(Tool.with_behaviour, ends_lines_at_crlf=False)
        yield ToolChange((found.rule,), (ToolKind.GREP,), as_installed)
    if not (found := _variable(settings, "RIPGREP_CONFIG_PATH")) or not found.value:
        return
    from grepglass.search.harnesses.kit.ripgrep_config import with_ripgrep_config

    if name := settings.name_in_project(found.value):
        text = read_small(os.path.join(settings.roots.cwd, name))
        edit = partial(with_ripgrep_config, name, text)
        yield ToolChange((found.rule,), tuple(kinds), edit)
    else:
        note = f"{found.rule.pattern} is outside the project, so it was not applied"
        settings.unapplied.append(UnappliedSetting(found.rule.source, found.rule.line, note))


SETTINGS = SettingsFormat(
    project_files=(".claude/settings.json", ".claude/settings.local.json"),
    repository_files=(".claude/settings.local.json",),
    user_files=("settings.json",),
    user_folder=r"(.*)/projects/[^/]+/",
    parse=_parse,
    changes=_changes,
)
