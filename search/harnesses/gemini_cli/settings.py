"""The settings of Gemini CLI that change what a search returns."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from grepglass.search.harnesses.gemini_cli.fallback_grep import without_ripgrep
from grepglass.search.harnesses.gemini_cli.paths import IGNORE_FILES
from grepglass.search.harnesses.settings_files import (
    SettingsFiles,
    SettingsFormat,
    ToolChange,
    parse_json_with_comments,
    shell_cap,
)
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import Tool, ToolKind

_FILTERING = ("context", "fileFiltering")
_FILE_TOOLS = (ToolKind.GREP, ToolKind.FIND, ToolKind.LIST, ToolKind.READ)


def _changes(settings: SettingsFiles) -> Iterator[ToolChange]:
    if (found := settings.get(bool, *_FILTERING, "respectGitIgnore")) and not found.value:
        yield ToolChange(
            (found.rule,), _FILE_TOOLS, partial(_with_scope, gitignore=False), "gitignore"
        )
    names: tuple[str, ...] = IGNORE_FILES
    if (found := settings.get(bool, *_FILTERING, "respectGeminiIgnore")) and not found.value:
        names = ()
        yield ToolChange((found.rule,), _FILE_TOOLS, partial(_with_scope, root_ignore_files=names))
    if (found := settings.get(list, *_FILTERING, "customIgnoreFilePaths")) and found.value:
        names += tuple(reversed(_inside(settings, found.value)))
        kinds = (ToolKind.GREP, ToolKind.READ)  # glob and list_directory do not read these files.
        yield ToolChange((found.rule,), kinds, partial(_with_scope, root_ignore_files=names))
    if (found := settings.get(bool, "tools", "useRipgrep")) and not found.value:
        yield ToolChange((found.rule,), (ToolKind.GREP,), without_ripgrep, "backend")
    if found := settings.get(int, "tools", "truncateToolOutputThreshold"):
        yield shell_cap(found.rule, found.value if found.value > 0 else None)


def _inside(settings: SettingsFiles, listed: list[Any]) -> list[str]:
    """Gemini joins each path to the project's, even an absolute one."""
    paths = (each.lstrip("/") for each in listed if isinstance(each, str))
    return list(filter(None, map(settings.name_in_project, paths)))


def _with_scope(tool: Tool, **fields: Any) -> Tool:
    """Change the tool's scope. The fallback grep reads no ignore files, so it is left alone."""
    if tool.kind is ToolKind.GREP and not tool.param(Role.INCLUDE_IGNORED):
        return tool
    return tool.with_scope(**fields)


SETTINGS = SettingsFormat(
    project_files=(".gemini/settings.json",),
    user_files=("settings.json",),
    user_folder=r"(.*)/tmp/[^/]+/chats/",
    parse=parse_json_with_comments,
    changes=_changes,
)
