"""ls. The real program runs, and its text is read back to learn which entries each line names."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import ClassVar

from grepglass.search.model import Cause, FlagKind, Row, Span
from grepglass.search.pipeline.params import Switch
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Area, Exclusion
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import is_under
from grepglass.search.scope.walk import walk
from grepglass.search.shell.invocation import Execution, Invocation, errors_of
from grepglass.search.shell.pipes import OutputLine, Pipe, split_lines
from grepglass.search.shell.program import OutputFormat, PrintedText, Program, always
from grepglass.search.shell.programs.kit.listing import NO_RULES, as_names, open_listing
from grepglass.search.shell.programs.kit.system import portable_flags, run_utility
from grepglass.search.shell.rewriting import CommandRewriter
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_FLAGS = Grammar(
    "-1, -l, -a --all, -A --almost-all, -d --directory, -R --recursive, -h --human-readable,"
    "-t, -S, -r --reverse, -F --classify, -p, --group-directories-first, --color="
)
_LONG_ROW = re.compile(
    r"(?P<type>[-dlcbps])[-rwxsStT]{9}[.+@]? .*?"
    r" (?:\w{3} +\d+|\d+ \w{3}) +(?:\d\d:\d\d|\d{4}) (?P<name>.+)"
)
_CELL = re.compile(r"'[^']*'\S*|\"[^\"]*\"\S*|\S+")
_QUOTED = re.compile(r"(['\"])(.*)\1(.?)")
_ONLY_PICK_NAMES = ("-1", "--all", "--almost-all", "--reverse", "--")
_TYPE_MARKS = {"--classify": "/*@|=", "-p": "/"}
_TOTAL = re.compile(r"total [\d.,]+[A-Za-z]?")


def _ls(call: Invocation) -> Execution:
    command, typed = call.command, call.command.paths or ["."]
    tops = list(map(call.locate, typed))
    colour = command.value("--color", "never")
    if colour != "never" and (colour != "auto" or call.on_terminal):
        raise NotReplayed("ls's colours are not modelled")
    flags, env = portable_flags(command, _FLAGS, "--color"), {}
    if call.on_terminal:  # These go through the environment, as only GNU's ls has flags for them.
        env = {"QUOTING_STYLE": "shell-escape", "COLUMNS": "80"}
        flags += [] if command.has("-l", "-1") else ["-C"]
    done = run_utility(
        call, ["ls", *flags, *_flags_for_mounts(call, tops), "--", *command.paths], env=env
    )
    lines = split_lines(done.stdout)
    printed = PrintedText([os.fsdecode(line[:-1]) for line in lines], call.cwd, call.on_terminal)
    paths_by_line = [
        [row.path for row in rows if os.path.lexists(row.path)]
        for rows in _rows_by_line(command, printed, os.path.isdir)
    ]
    listed = [path for paths in paths_by_line for path in paths]

    find_hidden = partial(_hidden, command, tops, listed)
    area = Area(call.cwd, tuple(typed), NO_RULES, max_depth=_depth(command))
    source = open_listing(call, listed, area=area, find_hidden=find_hidden).source
    call.declare_format(source, as_names(os.path.basename))
    yield from errors_of(done)
    yield Pipe(
        _output_line(data, [Hit(source, path) for path in paths])
        for data, paths in zip(lines, paths_by_line, strict=True)
    )
    return done.status


def _flags_for_mounts(call: Invocation, tops: list[str]) -> list[str]:
    """To the real ls a rebuilt tree's mount is a link, unless `-L` makes it follow every link."""
    context, depth = call.context, _depth(call.command)
    mounts = context.roots.mounts
    only_names = all(option.name in _ONLY_PICK_NAMES for option in call.command.options)
    if only_names or not any(is_under(mount, top) for mount in mounts for top in tops):
        return []
    folders = filter(os.path.isdir, tops)
    walks = (walk(top, lambda _: True, context.cancel, depth, mounts=mounts) for top in folders)
    if not any(map(context.roots.is_link, tops)) and not any(each.links for each in walks):
        return ["-L"]
    if depth is None:
        raise NotReplayed("ls -R over both untracked files and symbolic links is not modelled")
    call.flag(FlagKind.STAND_IN, "in a rebuilt tree, ls describes an untracked file as a link")
    return ["-H"]


def _hidden(
    command: ParsedCommand, tops: list[str], listed: list[str], inventory: FileInventory
) -> dict[str, Exclusion]:
    """The dotfiles in each folder that was listed and, under `-R`, all that lies behind links."""
    if command.has("--directory"):
        return {}
    is_recursive = command.has("--recursive")
    behind_links = inventory.behind_links() if is_recursive else []
    dotfiles: Iterable[str] = ()
    if not command.has("--all", "--almost-all"):
        entered = [path for path in listed if is_recursive and not inventory.roots.is_link(path)]
        dotfiles = _dotfiles([*tops, *entered], set(listed))
        behind_links = [path for path in behind_links if not _is_dotted_below(path, tops)]
    hidden = dict.fromkeys(dotfiles, Exclusion(Cause.DOTFILE))
    return hidden | dict.fromkeys(behind_links, Exclusion(Cause.SYMLINK))


def _is_dotted_below(path: str, tops: list[str]) -> bool:
    return all("/." in path.removeprefix(top) for top in tops if is_under(path, top))


def _depth(command: ParsedCommand) -> int | None:
    if command.has("--directory"):
        return 0
    return None if command.has("--recursive") else 1


def _output_line(data: bytes, hits: Sequence[Hit]) -> OutputLine:
    if not hits:
        return OutputLine(data)
    *others, last = hits
    start = 0 if others else max(0, data.rfind(os.fsencode(os.path.basename(last.path))))
    return OutputLine(data, last, start, others=tuple(others))


def _dotfiles(folders: Sequence[str], listed: set[str]) -> Iterator[str]:
    for folder in folders:
        with suppress(OSError):
            names = sorted(name for name in os.listdir(folder) if name.startswith("."))
            paths = (os.path.join(folder, name) for name in names)
            yield from (path for path in paths if path not in listed)


def _logged_rows(command: ParsedCommand, logged: PrintedText) -> tuple[Row, ...] | None:
    if any(word.refusal or "$" in word.text for word in command.words):
        return None  # The folder that was listed is not known.
    if command.may_have_more_paths:
        command = replace(command, operands=command.operands * 2)
    return tuple(row for rows in _rows_by_line(command, logged, None) for row in rows)


def _rows_by_line(
    command: ParsedCommand, output: PrintedText, is_folder: Callable[[str], bool] | None
) -> Iterator[list[Row]]:
    """The entries that each line names, in GNU's layout or BSD's."""
    lines = output.lines
    has_headers = len(command.paths) > 1 or command.has("--recursive")
    is_bare = has_headers or command.has("--directory")
    folder = "" if is_bare else _listed_folder(command, output, is_folder)
    for index, line in enumerate(lines):
        starts_section = index == 0 or not lines[index - 1]
        if has_headers and starts_section and line.endswith(":"):
            folder = _unquoted(line[:-1]) if output.on_terminal else line[:-1]
            yield []
            continue
        yield [
            Row(os.path.normpath(os.path.join(output.cwd, folder, name)), folder=is_marked)
            for name, is_marked in _names(line, command, output.on_terminal)
            if not folder or name not in (".", "..")
        ]


def _listed_folder(
    command: ParsedCommand, output: PrintedText, is_folder: Callable[[str], bool] | None
) -> str:
    """The operand if ls listed its contents, or an empty string if ls listed the operand itself.

    With no `is_folder` to ask, the operand is taken for a file if ls printed only its name.
    """
    (typed,), lines = command.paths or ["."], output.lines
    if is_folder:
        # With -l, a link to a folder is listed as itself, and then there is no total.
        is_link = command.has("-l") and bool(lines) and not _TOTAL.fullmatch(lines[0])
        return typed if is_folder(os.path.join(output.cwd, typed)) and not is_link else ""
    names = [name for line in lines[:1] for name, _ in _names(line, command, output.on_terminal)]
    return "" if len(lines) == 1 and names == [typed] else typed


def _names(line: str, command: ParsedCommand, on_terminal: bool) -> Iterator[tuple[str, bool]]:
    """Each name on the line, and whether the text says that it is a folder."""
    is_folder = False
    if command.has("-l"):
        if not (row := _LONG_ROW.fullmatch(line)):
            return
        cells = [row["name"].partition(" -> ")[0] if row["type"] == "l" else row["name"]]
        is_folder = row["type"] == "d"
    else:
        cells = _CELL.findall(line) if on_terminal else [line]
    type_marks = _TYPE_MARKS.get(command.chosen("--classify") or command.chosen("-p") or "", "")
    for cell in filter(None, cells):
        name = _unquoted(cell.lstrip()) if on_terminal else cell
        bare = name[:-1] if len(name) > 1 and name[-1] in type_marks else name
        yield bare, is_folder or name.endswith("/")


def _unquoted(cell: str) -> str:
    return found[2] + found[3] if (found := _QUOTED.fullmatch(cell)) else cell


def _comparable(command: ParsedCommand, line: str) -> str | None:
    """The part of a line that replay can check. With `-l` that is only the name."""
    if not command.has("-l"):
        return line
    name = next((name for name, _ in _names(line, command, on_terminal=False)), line)
    return None if _TOTAL.fullmatch(line) or name in (".", "..") else name


class _LsRewriter(CommandRewriter):
    switches: ClassVar[Mapping[Switch, str]] = {Switch.DOTFILES: "-A"}
    searches_paths = True

    def searching_below(self, operand: Span, folder: str, glob: str) -> str:
        command = f"find {folder} -name {shlex.quote(os.path.basename(glob))}"
        return self.changed(((self.command.name_span[0], self.end_of_operands()), command))


PROGRAMS = (
    Program(
        "ls",
        flags=_FLAGS,
        kind=always(ToolKind.LIST),
        run=_ls,
        output=OutputFormat(rows=_logged_rows, comparable=_comparable),
        remedies=_LsRewriter,
    ),
)
