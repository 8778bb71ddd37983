"""find. The real program runs an expression that can only look and print; `-exec` is ours."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from grepglass.search.model import Backend, FlagKind, Row
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.area import Area
from grepglass.search.shell.commands import read_command
from grepglass.search.shell.invocation import (
    ErrorText,
    Execution,
    Invocation,
    WithStatus,
    errors_of,
)
from grepglass.search.shell.pipes import OutputLine, Pipe, data_of, split_lines, text_pipe
from grepglass.search.shell.program import (
    RUNS_A_PROGRAM,
    WRITES,
    OutputFormat,
    PrintedText,
    Program,
    inner_of,
    kind_of,
    program_of,
)
from grepglass.search.shell.programs.find_expression import (
    LINK_MODES,
    NAME_TESTS,
    PLACEHOLDER,
    PRINT_ACTIONS,
    ExecAction,
    FindExpression,
    exec_action_of,
    primaries_of,
)
from grepglass.search.shell.programs.find_remedies import FindRewriter
from grepglass.search.shell.programs.find_walk import FindWalk
from grepglass.search.shell.programs.kit.given_files import (
    check_number_of_runs,
    in_batches,
    remove_listing_from_ledger,
    run_inner,
    searches_or_reads,
    take_over_filters,
)
from grepglass.search.shell.programs.kit.listing import (
    NO_RULES,
    as_names,
    followed_links,
    name_rows,
    open_listing,
)
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import ParsedFlag
from grepglass.search.shell.syntax.nodes import NotReplayed

_NAMES_THE_FILE = re.compile(r"%[-\d.]*[pPf]")
_MISSING = re.compile(r"^find: [‘'](.*)[’']: (No such file or directory)$", re.MULTILINE)
_WRITING_ACTIONS = ("-delete", "-fprint", "-fprint0", "-fprintf", "-fls")
_EXEC_ENDINGS = (["-exec"], ["-print", "-exec"], ["-exec", "-print"])
"""The actions that an expression with `-exec` may end with. It may have no others."""


class _PrintedFile(NamedTuple):
    """What find printed for one file."""

    path: str
    data: bytes
    is_named: bool
    """Whether `data` names the file, so that the file counts as shown."""


def _find(call: Invocation) -> Execution:
    command = call.command
    if action := exec_action_of(command):
        return _find_and_exec(call, action)
    return _list(call, primaries_of(command))


def _list(call: Invocation, primaries: list[ParsedFlag]) -> Execution:
    command, typed = call.command, call.command.paths or ["."]
    tops = list(map(call.locate, typed))
    for reference in command.values("-newer"):
        call.locate(reference)
    if command.chosen(*LINK_MODES) == "-L":
        followed_links(call, tops, lambda path: True)
    actions = [option for option in primaries if option.name in PRINT_ACTIONS]
    if len({(action.name, action.text) for action in actions}) > 1:
        raise NotReplayed("find is replayed with one kind of output at a time")
    walk = FindWalk(call, primaries)
    done = walk.run()
    is_bfs = call.shell.find_is_bfs and not command.is_system
    for error in errors_of(done):
        yield _as_bfs(call, error) if is_bfs else error
    action = actions[0] if actions else None
    entries = _entries(call, done.stdout, action)
    if not done.status or entries:
        mounts, in_mounts = walk.run_in_mounts()
        entries = [entry for entry in entries if entry.path not in mounts]
        entries += _entries(call, in_mounts, action)
    if done.status and not entries:
        return done.status
    depth = command.value("-maxdepth")
    area = Area(
        call.cwd, tuple(typed), NO_RULES, max_depth=int(depth) if depth.isdecimal() else None
    )
    backend = Backend("find", "glob", "bfs" if is_bfs else "")
    printed = {path: data for path, data, is_named in entries if is_named}
    find_hidden = walk.hidden_behind_links
    source = open_listing(call, printed, area=area, find_hidden=find_hidden, backend=backend).source

    def as_printed(hit: Hit) -> OutputLine:
        return OutputLine(printed.get(hit.path) or os.fsencode(f"{hit.path}\n"), hit)

    call.declare_format(source, lambda hits: map(as_printed, hits))
    yield Pipe(
        OutputLine(line, Hit(source, path) if is_named else None)
        for path, data, is_named in entries
        for line in split_lines(data)
    )
    return done.status


def _entries(call: Invocation, output: bytes, action: ParsedFlag | None) -> list[_PrintedFile]:
    """Split the real find's output into what the agent's command prints for each file."""
    fields, is_named = output.split(b"\0")[:-1], True
    if not action or action.name == "-print":
        pairs = [(line[:-1], line) for line in split_lines(output)]
    elif action.name == "-print0":
        pairs = [(name, name + b"\0") for name in fields]
    else:
        pairs = list(zip(fields[::2], fields[1::2], strict=False))
        is_named = bool(_NAMES_THE_FILE.search(action.text))
    paths = (os.path.normpath(os.path.join(call.cwd, os.fsdecode(name))) for name, _ in pairs)
    return [
        _PrintedFile(path, data, is_named) for path, (_, data) in zip(paths, pairs, strict=True)
    ]


def _as_bfs(call: Invocation, error: ErrorText) -> ErrorText:
    text = _MISSING.sub(r"bfs: error: \1: \2.", error.text)
    if "find: " in text:
        call.flag(
            FlagKind.STAND_IN, "this message is find's; bfs words it otherwise, or not at all"
        )
    return error._replace(text=text)


def _find_and_exec(call: Invocation, action: ExecAction) -> Execution:
    """List the files that the expression would give to `-exec`, and then run its command."""
    inner_call, first_source = take_over_filters(call), len(call.context.sources)
    tests, ending = _split_off_actions(call.command)
    listing = WithStatus(_list(call, [*tests, ParsedFlag("-print0", "-print0", (0, 0))]))
    lines: list[OutputLine] = []
    for part in listing:
        if isinstance(part, Pipe):
            lines += part
        else:
            yield part
    remove_listing_from_ledger(call, first_source, lines, "-exec")
    names = os.fsdecode(data_of(lines)).split("\0")[:-1]
    words, status = [word.text for word in action.words], listing.status
    if (fixed := _words_for_a_batch(call.command, action, ending)) is not None:
        for batch in in_batches(fixed, names, None) if names else ():
            failed = yield from run_inner(inner_call, batch)
            status = 1 if failed and action.takes_many else status
        return status
    check_number_of_runs(call, len(names))
    for name in names:
        if ending[0] == "-print":
            yield text_pipe(f"{name}\n")
        failed = yield from run_inner(inner_call, [w.replace(PLACEHOLDER, name) for w in words])
        if ending[-1] == "-print" and not failed:
            yield from _printed_name(inner_call, name)
    return status


def _words_for_a_batch(
    command: ParsedCommand, action: ExecAction, ending: list[str]
) -> list[str] | None:
    """The command to put before the names, if `-exec` can be run once for many files.

    That holds for `{} +`, and for a `{} ;` whose output would be the same.
    """
    program, *arguments = (word.text for word in action.words)
    if action.takes_many:
        return [program, *arguments[:-1]]
    inner = inner_of(command)
    is_named_last = (
        [word for word in arguments if PLACEHOLDER in word] == arguments[-1:] == [PLACEHOLDER]
    )
    if not (inner and inner.paths == [PLACEHOLDER] and is_named_last and ending == ["-exec"]):
        return None
    flags = program_of(inner).batch_flags(inner)
    return None if flags is None else [program, *flags, *arguments[:-1]]


def _printed_name(call: Invocation, name: str) -> Iterator[Pipe]:
    """For `-exec grep -q ... -print`, whose results are the names."""
    path = os.path.normpath(os.path.join(call.cwd, name))
    yield call.results(open_listing(call, [path]), as_names(lambda _: name))


def _split_off_actions(command: ParsedCommand) -> tuple[list[ParsedFlag], list[str]]:
    """The expression's tests, and the names of the actions that it ends with."""
    primaries = primaries_of(command)
    ending = [option.name for option in primaries if option.name in (*PRINT_ACTIONS, "-exec")]
    return primaries[: len(primaries) - len(ending)], ending


def _check(command: ParsedCommand) -> None:
    if not command.has("-exec"):
        return
    action = exec_action_of(command)
    if not action or not searches_or_reads(inner_of(command)):
        raise NotReplayed(f"find -exec {RUNS_A_PROGRAM}, and not a search or a read")
    tests, ending = _split_off_actions(command)
    is_last = not any(test.name in (*PRINT_ACTIONS, "-exec") for test in tests)
    is_negated = bool(tests) and tests[-1].name in ("!", "-not")
    if ending not in _EXEC_ENDINGS or not is_last or is_negated:
        raise NotReplayed("find -exec is replayed only at the end of the expression")
    placeholders = [word for word in action.words if PLACEHOLDER in word.text]
    if action.takes_many and (len(ending) > 1 or len(placeholders) > 1):
        raise NotReplayed("find -exec with + is replayed only with one {} and no other action")


def _inner(command: ParsedCommand) -> ParsedCommand | None:
    return read_command(action.words) if (action := exec_action_of(command)) else None


def _changes_files(command: ParsedCommand) -> bool:
    inner = inner_of(command)
    return command.has(*_WRITING_ACTIONS) or bool(inner and program_of(inner).changes_files(inner))


def _kind(command: ParsedCommand) -> ToolKind | None:
    if _changes_files(command):
        return None
    if not (inner := inner_of(command)):
        return ToolKind.FIND
    return kind_of(inner) or (ToolKind.FIND if command.has("-print") else None)


def _rows(command: ParsedCommand, logged: PrintedText) -> tuple[Row, ...] | None:
    return None if command.has("-printf", "-exec", "-ls", "-print0") else name_rows(logged)


PROGRAMS = (
    Program(
        "find",
        flags=FindExpression(),
        inner=_inner,
        kind=_kind,
        search_terms=lambda command: [o.text for o in command.options if o.name in NAME_TESTS],
        changes_files=_changes_files,
        run=_find,
        check=_check,
        unsafe_flags=dict.fromkeys(("-execdir", "-ok", "-okdir"), RUNS_A_PROGRAM)
        | dict.fromkeys(_WRITING_ACTIONS, WRITES),
        output=OutputFormat(rows=_rows, error_names=("bfs",)),
        remedies=FindRewriter,
    ),
)
