"""The settings of Gemini CLI that change what a search returns."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from grepglass.search.harnesses.gemini_cli.fallback_grep import without_ripgrep
from grepglass.search.harnesses.gemini_cli.paths import IGNORE_FILES
from grepglass.search.harnesses.settings_files import (
    Change,
    SettingsFiles,
    SettingsFormat,
    parse_json_with_comments,
    shell_cap,
    with_behaviour,
)
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.roots import Roots

_FILTERING = ("context", "fileFiltering")
_FILE_TOOLS = (ToolKind.GREP, ToolKind.FIND, ToolKind.LIST, ToolKind.READ)


def _changes(settings: SettingsFiles) -> Iterator[Change]:
    if (found := settings.get(bool, *_FILTERING, "respectGitIgnore")) and not found.value:
        yield Change((found.rule,), _FILE_TOOLS, partial(_with_scope, gitignore=False), "gitignore")
    names: tuple[str, ...] = IGNORE_FILES
    if (found := settings.get(bool, *_FILTERING, "respectGeminiIgnore")) and not found.value:
        names = ()
        yield Change((found.rule,), _FILE_TOOLS, partial(_with_scope, root_ignore_files=names))
    if (found := settings.get(list, *_FILTERING, "customIgnoreFilePaths")) and found.value:
        names += tuple(reversed(_inside(settings.roots, found.value)))
        kinds = (ToolKind.GREP, ToolKind.READ)  # glob and list_directory do not read these files.
        yield Change((found.rule,), kinds, partial(_with_scope, root_ignore_files=names))
    if (found := settings.get(bool, "tools", "useRipgrep")) and not found.value:
        yield Change((found.rule,), (ToolKind.GREP,), without_ripgrep, "backend")
    if found := settings.get(int, "tools", "truncateToolOutputThreshold"):
        yield shell_cap(found.rule, found.value if found.value > 0 else None)


def _inside(roots: Roots, listed: list[Any]) -> list[str]:
    """Gemini joins each path to the project's, even an absolute one. We read none outside it."""
    names = (each.lstrip("/") for each in listed if isinstance(each, str) and "\0" not in each)
    return [os.path.normpath(n) for n in names if roots.contains(os.path.join(roots.cwd, n))]


def _with_scope(tool: Tool, **fields: Any) -> Tool:
    """A grep that is not ripgrep's reads none of Gemini's ignore files, and keeps its scope."""
    scope = tool.behaviour.effective_scope
    if tool.kind is ToolKind.GREP and not tool.param(Role.INCLUDE_IGNORED):
        return tool
    return with_behaviour(tool, scope=replace(scope, **fields))


SETTINGS = SettingsFormat(
    project_files=(".gemini/settings.json",),
    user_files=("settings.json",),
    user_folder=r"(.*)/tmp/[^/]+/chats/",
    parse=parse_json_with_comments,
    changes=_changes,
)
