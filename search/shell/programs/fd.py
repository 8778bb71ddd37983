"""fd. Our own walk stands in for it, so it is replayed whether or not it is installed."""

import os
import re
from collections.abc import Callable, Mapping
from typing import ClassVar

from grepglass.search.backends.choice import PYTHON
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Row
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Switch
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Area, Scope
from grepglass.search.scope.globs import GlobSet
from grepglass.search.scope.inventory import EntryKinds
from grepglass.search.scope.roots import is_under
from grepglass.search.shell.invocation import ErrorText, Execution, Invocation
from grepglass.search.shell.program import (
    RUNS_A_PROGRAM,
    OutputFormat,
    PrintedText,
    Program,
    always,
)
from grepglass.search.shell.programs.kit.listing import as_names, name_rows, printed_path
from grepglass.search.shell.rewriting import TOO_SHALLOW, CommandRewriter
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_IGNORE_FILES = (".fdignore", ".ignore")
_FLAGS = Grammar(
    """
    -H --hidden, -I --no-ignore, --no-ignore-vcs, --no-require-git, -u --unrestricted,
    -s --case-sensitive, -i --ignore-case, -g --glob, -F --fixed-strings, -p --full-path,
    -a --absolute-path, -d --maxdepth --max-depth=, -t --type=, -e --extension=, -E --exclude=,
    -c --color=, -0 --print0
    """
)
_TYPES = {"f": "file", "d": "directory", "dir": "directory", "l": "symlink"}
_NOT_IN_RUSTS_SYNTAX = re.compile(r"\(\?<?[=!]|\\[1-9]")
_ESCAPE = re.compile(r"\\.")
_SECONDS_A_NAME = 1

_PathTest = Callable[[str], bool]


def _fd(call: Invocation) -> Execution:
    command = call.command
    if call.on_terminal or command.value("--color") == "always":
        raise NotReplayed("fd's colours are not modelled")
    tops = {typed: call.resolve(typed) for typed in command.paths} or {"": call.resolve(".")}
    for typed in [typed for typed, top in tops.items() if not os.path.isdir(top)]:
        yield ErrorText(
            f"[fd error]: Search path '{typed}' is not a directory.\n", ErrorKind.MISSING
        )
        del tops[typed]
    if not tops:
        yield ErrorText("[fd error]: No valid search paths given.\n")
        return 1
    tests = [_name_test(command), _extension_test(command), _type_test(call)]
    area = Area(
        call.cwd,
        tuple(typed or "." for typed in tops),
        _scope_of(command),
        globs=tuple(f"!{glob}" for glob in command.values("--exclude")),
        accepts=lambda path: all(test(path) for test in tests),
        max_depth=command.count("--max-depth"),
    )
    found = call.search_context(PYTHON, Order.THREADS, "fd").files(area, EntryKinds.ALL)
    folders, ends_with_nul = found.source.inventory.folders, command.has("--print0")

    def name_of(path: str) -> str:
        typed, top = next(each for each in tops.items() if is_under(path, each[1]))
        name = printed_path(typed or ("." if ends_with_nul else ""), top, path, call.cwd)
        return (path if command.has("--absolute-path") else name) + "/" * (path in folders)

    render = as_names(name_of, b"\0" if ends_with_nul else b"\n")
    yield call.results(found, render, one_line_each=not ends_with_nul)
    return 0


def _scope_of(command: ParsedCommand) -> Scope:
    ignores = not command.has("--no-ignore", "--unrestricted")
    dotfiles = command.has("--hidden", "--unrestricted")
    return Scope(
        dotfiles=dotfiles,
        dot_folders=dotfiles,
        gitignore=ignores and not command.has("--no-ignore-vcs"),
        require_git=not command.has("--no-require-git"),
        ignore_files=_IGNORE_FILES if ignores else (),
    )


def _name_test(command: ParsedCommand) -> _PathTest:
    """The pattern is a regex unless a flag says otherwise. A capital makes its case count."""
    import regex

    text = command.patterns[0].text if command.patterns else ""
    by_path = command.has("--full-path")
    if "/" in text and not by_path:
        raise NotReplayed("fd's error for a pattern that holds a slash is not modelled")
    letters = text if command.has("--fixed-strings") else _ESCAPE.sub("", text)
    case = command.chosen("--case-sensitive", "--ignore-case")
    ignore_case = case == "--ignore-case" if case else letters == letters.lower()
    if text and command.has("--glob"):
        globs = GlobSet(["/" + text.removeprefix("/")], ignore_case=ignore_case)
        return lambda path: bool(globs.last_match(path[1:] if by_path else os.path.basename(path)))
    if command.has("--fixed-strings"):
        text = re.escape(text)
    try:
        if _NOT_IN_RUSTS_SYNTAX.search(text):
            raise regex.error(text)
        pattern = regex.compile(text, regex.IGNORECASE if ignore_case else 0)
    except regex.error:
        raise NotReplayed(f"fd's error for {text}, which is no regex, is not modelled") from None

    def matches(path: str) -> bool:
        name = path if by_path else os.path.basename(path)
        try:
            return bool(pattern.search(name, timeout=_SECONDS_A_NAME))
        except TimeoutError:
            raise NotReplayed(f"{text} takes too long to match") from None

    return matches


def _extension_test(command: ParsedCommand) -> _PathTest:
    endings = tuple("." + each.lstrip(".").lower() for each in command.values("--extension"))
    return lambda path: not endings or os.path.basename(path)[1:].lower().endswith(endings)


def _type_test(call: Invocation) -> _PathTest:
    wanted = {_TYPES.get(name, name) for name in call.command.values("--type")}
    if other := next(iter(wanted - set(_TYPES.values())), None):
        raise NotReplayed(f"fd --type {other} is not modelled")

    def type_of(path: str) -> str:
        if call.context.roots.is_link(path):
            return "symlink"
        return "directory" if os.path.isdir(path) else "file"

    return lambda path: not wanted or type_of(path) in wanted


def _rows(command: ParsedCommand, logged: PrintedText) -> tuple[Row, ...] | None:
    return None if command.unlisted or command.has("--print0") else name_rows(logged)


class _FdRewriter(CommandRewriter):
    switches: ClassVar[Mapping[Switch, str]] = {
        Switch.IGNORED: "--no-ignore",
        Switch.DOTFILES: "--hidden",
        Switch.IGNORE_CASE: "-i",
    }
    suspect_flags: ClassVar[Mapping[str, str]] = {
        "--max-depth": TOO_SHALLOW,
        "--extension": "-e leaves out the files with other extensions",
        "--type": "-t leaves out the entries of other types",
        "--exclude": "-E leaves it out",
    }

    searches_paths = True

    def with_path(self, path: str) -> str | None:
        """With no pattern, fd would take the path for one."""
        return super().with_path(path) if self.command.patterns else None


PROGRAMS = (
    Program(
        "fd",
        aliases={"fdfind": ""},
        flags=_FLAGS,
        takes_pattern=True,
        kind=always(ToolKind.FIND),
        search_terms=lambda command: [each.text for each in command.patterns],
        run=_fd,
        unsafe_flags=dict.fromkeys(("-x", "--exec", "-X", "--exec-batch"), RUNS_A_PROGRAM),
        output=OutputFormat(rows=_rows, error_names=("[fd error]",)),
        remedies=_FdRewriter,
    ),
)
