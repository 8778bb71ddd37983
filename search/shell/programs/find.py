"""find, run for real on an expression that can only look and print."""

import os
import re
from collections.abc import Iterator

from grepglass.search.model import Backend, FlagKind
from grepglass.search.pipeline.source import Hit
from grepglass.search.scope.area import Area
from grepglass.search.shell.flags import ParsedFlag
from grepglass.search.shell.pipes import OutputLine, Pipe, split_lines
from grepglass.search.shell.programs.listing import NO_RULES, followed_links, listing
from grepglass.search.shell.run import Complaint, Run, Running, complaints
from grepglass.search.shell.syntax.nodes import NotReplayed

_LINK_MODES = ("-H", "-L", "-P")
_ACTIONS = ("-print", "-print0", "-printf")
_NAMES_THE_FILE = re.compile(r"%[-\d.]*[pPf]")
_UNMODELLED_FORMAT = re.compile(r"\\[0-7c]|%[-\d.]*Y|[\\%]$")
_MISSING = re.compile(r"^find: [‘'](.*)[’']: (No such file or directory)$", re.MULTILINE)


def find(run: Run) -> Running:
    command = run.command
    typed = command.paths or ["."]
    tops = list(map(run.locate, typed))
    for reference in command.values("-newer"):
        run.locate(reference)
    if command.chosen(*_LINK_MODES) == "-L":
        followed_links(run, tops, lambda path: True)
    actions = [option for option in command.options if option.name in _ACTIONS]
    if len({(action.name, action.text) for action in actions}) > 1:
        raise NotReplayed("find is replayed with one kind of output at a time")
    modes = [option.name for option in command.options if option.name in _LINK_MODES]
    expression = [word for option in command.options for word in _spelled(option)]
    done = run.real(["find", *modes, *typed, *expression])
    records = list(_records(done.stdout, actions[0] if actions else None))
    is_bfs = run.shell.find_is_bfs and not command.is_system
    for complaint in complaints(done):
        yield _as_bfs(run, complaint) if is_bfs else complaint
    if done.status and not records:
        return done.status
    paths = [os.path.normpath(os.path.join(run.cwd, name)) if name else "" for name, _ in records]
    depth = command.value("-maxdepth")
    area = Area(
        run.cwd, tuple(typed), NO_RULES, max_depth=int(depth) if depth.isdecimal() else None
    )
    backend = Backend("find", "glob", "bfs" * is_bfs)
    source = listing(run, filter(None, paths), area=area, backend=backend).source
    printed = {path: data for path, (_, data) in zip(paths, records, strict=True)}

    def as_printed(hit: Hit) -> OutputLine:
        return OutputLine(printed.get(hit.path) or os.fsencode(hit.path + "\n"), hit)

    run.sift_as(source, lambda hits: map(as_printed, hits))
    yield Pipe(
        OutputLine(line, Hit(source, path) if path else None)
        for path, (_, data) in zip(paths, records, strict=True)
        for line in split_lines(data)
    )
    return done.status


def _spelled(option: ParsedFlag) -> list[str]:
    """A format gets the file's path put before it, so that we know what each line is about."""
    if option.name == "-printf":
        if _UNMODELLED_FORMAT.search(option.text):
            raise NotReplayed(f"find -printf {option.text} is not modelled")
        return [option.name, f"%p\\0{option.text}\\0"]
    if option.name in _LINK_MODES:
        return []
    return [option.name, option.text] if option.value else [option.name]


def _records(output: bytes, action: ParsedFlag | None) -> Iterator[tuple[str, bytes]]:
    """Each file's path, if the text names it, and the text that was printed for it."""
    if not action or action.name == "-print":
        yield from ((os.fsdecode(line[:-1]), line) for line in split_lines(output))
        return
    fields = output.split(b"\0")[:-1]
    if action.name == "-print0":
        yield from ((os.fsdecode(name), name + b"\0") for name in fields)
        return
    is_named = bool(_NAMES_THE_FILE.search(action.text))
    for name, data in zip(fields[::2], fields[1::2], strict=False):
        yield os.fsdecode(name) * is_named, data


def _as_bfs(run: Run, complaint: Complaint) -> Complaint:
    text = _MISSING.sub(r"bfs: error: \1: \2.", complaint.text)
    if "find: " in text:
        run.flag(FlagKind.STAND_IN, "this message is find's; bfs words it otherwise, or not at all")
    return complaint._replace(text=text)
