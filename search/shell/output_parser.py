"""Reads a logged command's output as rows, going by the text alone."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from grepglass.search.model import Row
from grepglass.search.pipeline.tool import ParsedReply
from grepglass.search.shell.commands import SEARCHERS, ParsedCommand, commands_of
from grepglass.search.shell.ls_text import entries_in
from grepglass.search.shell.match_text import matches_in
from grepglass.search.shell.pipes import ALL
from grepglass.search.shell.sed_script import Printing, read_script
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.nodes import NotReplayed, Pipeline, SimpleCommand
from grepglass.search.shell.syntax.parser import parse

_PLAIN_BASH = ShellSettings()
_UNKNOWN = ParsedReply(None)
_ESCAPES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_COMPLAINT = re.compile(
    r"(?:rg|u?grep|find|bfs|ls|cat|sed|head|tail|nl|sort|xargs|fatal|\S*(?:ba|z)?sh(?::\d+)?): "
    r"(?!.*(?:binary file matches|line \d+: error parsing glob))"
    r"|regex parse error"
)
_NUMBERED = re.compile(r" *(\d{1,12})\t(.*)")
_READERS = ("cat", "nl", "head", "tail", "sed")
_SILENT = ("cd", "true", ":", "exit")
_KEEP_LINES = ("head", "tail", "sort", "uniq", "cat", "grep", "rg", "sed")
_NAME_MODES = ("--files", "--files-with-matches", "--files-without-match")
_UNEXPANDED = re.compile(r"[*?$]|\{.*,.*\}")


def parse_output(
    command: str, output: str, cwd: str, shell: ShellSettings = _PLAIN_BASH
) -> ParsedReply:
    """`output` is without the harness's wrapper. Lines that a cut has broken should be left out.

    There are no rows unless one search, listing or read made all of the text.
    """
    lines = _ESCAPES.sub("", output).replace("\r\n", "\n").removesuffix("\n").split("\n")
    lines = lines if output else []
    try:
        stages, cwd = _main_pipeline(command, cwd, lines)
        if not stages:
            return _UNKNOWN
        is_read = stages[0].program in _READERS
        # A file can hold anything, so only a read's first line is taken for a complaint.
        failed = any(map(_COMPLAINT.match, lines[:1] if is_read else lines))
        if is_read:
            rows = () if failed else _file_rows(stages, lines, cwd)
        else:
            rows = _search_rows(stages, _before_any_error(lines), cwd, shell)
    except NotReplayed:
        return _UNKNOWN
    last = stages[-1]
    cap = last.value("--lines", "10") if last.program == "head" and not is_read else ""
    return ParsedReply(rows, fills_cap=str(len(lines)) == cap, failed=failed)


def _main_pipeline(command: str, cwd: str, lines: list[str]) -> tuple[list[ParsedCommand], str]:
    """The one pipeline that printed, and its folder. What an `echo` added is taken off `lines`."""
    main: list[ParsedCommand] = []
    folder = cwd
    for pipeline in parse(command):
        first, *rest = stages = _stages(pipeline)
        if first.program == "bash" and first.has("-c") and first.paths and not (rest or main):
            main, folder = _main_pipeline(first.paths[0], cwd, lines)
        elif first.program == "cd" and len(first.paths) == 1:
            cwd = os.path.normpath(os.path.join(cwd, first.paths[0]))
        elif first.program == "echo" and not rest:
            if lines and lines[-bool(main)] == " ".join(first.paths):
                del lines[-bool(main)]
        elif first.program not in _SILENT:
            if main:
                return [], cwd
            main, folder = stages, cwd
    return main, folder


def _stages(pipeline: Pipeline) -> list[ParsedCommand]:
    if not all(isinstance(stage, SimpleCommand) for stage in pipeline.stages):
        raise NotReplayed("the output of a group cannot be told apart")
    stages = list(commands_of((pipeline,)))
    for place, stage in reversed(list(enumerate(stages))):
        if inner := stage.inner:  # It was given files, probably several.
            files = (stage.operands[0]._replace(text="*"),)
            return [replace(inner, operands=inner.operands + files), *stages[place + 1 :]]
    return stages


def _before_any_error(lines: Sequence[str]) -> list[str]:
    """A bad pattern's message runs over several lines, and comes with no results."""
    first = lines[0] if lines and _COMPLAINT.match(lines[0]) else ""
    if re.search("error|unrecog|invalid", first) and not re.search("No such file|os error", first):
        return []
    return [line for line in lines if not _COMPLAINT.match(line)]


def _search_rows(
    stages: Sequence[ParsedCommand], lines: Sequence[str], cwd: str, shell: ShellSettings
) -> tuple[Row, ...] | None:
    first, *filters = stages
    if not all(map(_keeps_lines, filters)):
        return None
    on_terminal = shell.terminal and not filters
    for typed in first.values("-C"):
        cwd = os.path.join(cwd, typed)
    if first.program == "ls":
        if len(first.paths) == 1 and _UNEXPANDED.search(first.paths[0]):
            first = replace(first, operands=first.operands * 2)
        entries = entries_in(lines, first, cwd, on_terminal=on_terminal)
        return tuple(Row(entry.path, folder=entry.is_folder) for row in entries for entry in row)
    is_search = first.program in SEARCHERS
    if first.program in ("find", "git ls-files") or (is_search and first.has(*_NAME_MODES)):
        if first.has("-printf", "-exec", "-ls", "-print0", "--null", "-z"):
            return None
        return tuple(Row(os.path.normpath(os.path.join(cwd, line))) for line in lines if line)
    return matches_in(lines, first, cwd, on_terminal=on_terminal) if is_search else None


def _keeps_lines(stage: ParsedCommand) -> bool:
    """Whether each line that it prints is one of its input's, unchanged."""
    if stage.program == "sed":
        return isinstance(read_script(stage), Printing)
    if stage.program == "cut":
        return stage.value("--characters").startswith(("1-", "-"))
    changes = ("--count", "--number", "--line-number", "--only-matching", "--replace", *_NAME_MODES)
    return stage.program in _KEEP_LINES and not (stage.has(*changes) or stage.unlisted)


def _file_rows(
    stages: Sequence[ParsedCommand], lines: Sequence[str], cwd: str
) -> tuple[Row, ...] | None:
    paths = stages[0].paths
    if len(paths) != 1 or _UNEXPANDED.search(paths[0]) or any(s.paths for s in stages[1:]):
        return None
    path = os.path.normpath(os.path.join(cwd, paths[0]))
    if (stages[0].program == "nl" and stages[0].value("--body-numbering") == "a") or (
        stages[0].program == "cat" and stages[0].has("--number")
    ):
        found = filter(None, map(_NUMBERED.fullmatch, lines))
        return tuple(Row(path, int(row[1]), row[2]) for row in found)
    ranges: list[range] | None = [range(1, ALL)]
    for stage in stages:
        if not ranges or (own := _ranges_of(stage)) is None:
            return None
        if own != [range(1, ALL)]:
            shift = ranges[0].start - 1
            moved = [range(part.start + shift, part.stop + shift) for part in own]
            ranges = moved if len(ranges) == 1 else None
    numbers = (number for part in ranges or () for number in part)
    rows = tuple(Row(path, number, text) for text, number in zip(lines, numbers, strict=False))
    return rows if ranges else None


def _ranges_of(stage: ParsedCommand) -> list[range] | None:
    """Where the lines that a stage lets through begin, if that follows from its flags."""
    amount = stage.value("--lines")
    if stage.program == "head" or (stage.program == "cat" and not stage.options):
        return [range(1, ALL)]
    if stage.program == "tail" and re.fullmatch(r"\+[1-9][0-9]{0,17}", amount):
        return [range(int(amount), ALL)]
    script = read_script(stage) if stage.program == "sed" else None
    if not isinstance(script, Printing) or not script.ranges:
        return None
    ranges = sorted(script.ranges, key=lambda lines: lines.start)
    return None if any(one.stop > other.start for one, other in pairwise(ranges)) else ranges
