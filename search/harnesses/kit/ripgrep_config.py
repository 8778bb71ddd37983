"""Applies a ripgrep config to a tool. Its flags are read as data, and ripgrep never sees it."""

from dataclasses import replace
from typing import NoReturn

from grepglass.search.harnesses.settings_files import attributed
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.behaviour import CaseSensitivity
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.scope.rules import BUILT_IN, size_rule
from grepglass.search.shell.programs.ripgrep_flags import RipgrepConfig, read_config, scope_of
from grepglass.search.shell.syntax.nodes import NotReplayed

_CASES = {
    "--ignore-case": CaseSensitivity.INSENSITIVE,
    "--smart-case": CaseSensitivity.SMART,
    "--case-sensitive": CaseSensitivity.SENSITIVE,
}
_MODELLED_FOR_A_TOOL = frozenset(
    {
        *_CASES,
        *("--hidden", "--unrestricted", "--no-ignore", "--no-ignore-vcs", "--no-ignore-dot"),
        *("--no-ignore-parent", "--no-require-git", "--max-filesize"),
        # The tool's own flags override the rest, or it does not use that part of the output.
        *("--follow", "--no-hidden", "--max-columns", "--max-columns-preview", "--line-number"),
        *("--heading", "--no-heading", "--column", "--sort", "--threads", "--no-messages"),
    }
)


def with_ripgrep_config(name: str, text: str, tool: Tool) -> Tool:
    """`name` is the config's path, which is named as the rule for what the config hides."""
    lines = tuple(map(str.strip, text.splitlines()))
    config = read_config(lines)
    for glob, number in config.excluded.items():
        setting = Rule(name, number, lines[number - 1])
        tool = attributed(tool, Cause.EXCLUDED, Rule(BUILT_IN, None, glob), setting)
    try:
        largest = scope_of(config.command).max_size
    except NotReplayed:
        return _not_replayed(tool, "--max-filesize")
    if largest is not None and (flag := config.command.last("--max-filesize")):
        setting = Rule(name, flag.span[0], lines[flag.span[0] - 1])
        tool = attributed(tool, Cause.TOO_LARGE, size_rule(largest), setting)
    if tool.kind is ToolKind.SHELL:
        return tool.with_behaviour(ripgrep_config=lines)
    return _search_tool_under(config, tool)


def _search_tool_under(config: RipgrepConfig, tool: Tool) -> Tool:
    for option in config.command.options:
        if option.name not in _MODELLED_FOR_A_TOOL:
            return _not_replayed(tool, option.typed)
    own, wanted = tool.behaviour.effective_scope, scope_of(config.command)
    scope = replace(
        wanted,
        dotfiles=own.dotfiles or wanted.dotfiles,
        dot_folders=own.dot_folders or wanted.dot_folders,
        gitignore=own.gitignore and wanted.gitignore,
        ignore_files=own.ignore_files and wanted.ignore_files,
        excluded_by_default=(*config.excluded, *own.excluded_by_default),
        links=own.links,
    )
    if tool.kind is ToolKind.GREP and (case := config.command.chosen(*_CASES)):
        tool = tool.with_behaviour(case=_CASES[case])
    return tool.with_behaviour(scope=scope)


def _not_replayed(tool: Tool, flag: str) -> Tool:
    def refuse(*_: object) -> NoReturn:
        raise NotReplayed(f"{flag} in the ripgrep config is not modelled")

    return replace(tool, run=refuse)
