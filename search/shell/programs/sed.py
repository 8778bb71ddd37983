"""sed, with a script that prints ranges of lines, or that only substitutes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, Rule
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.shell.file_effects import EditsWithSed, FileEffect
from grepglass.search.shell.invocation import Execution, Invocation, errors_of
from grepglass.search.shell.pipes import (
    ALL,
    FILTERED_OUT,
    DropReason,
    JoinedPipes,
    OutputLine,
    Pipe,
    data_of,
    read_all,
)
from grepglass.search.shell.program import WRITES, OutputFormat, Program
from grepglass.search.shell.programs.kit.reading import ReadErrors, as_ranges, lines_within
from grepglass.search.shell.programs.kit.system import line_by_line, run_utility
from grepglass.search.shell.rewriting import CommandRewriter
from grepglass.search.shell.syntax.command import ParsedCommand
from grepglass.search.shell.syntax.flags import Grammar
from grepglass.search.shell.syntax.nodes import NotReplayed

_ERRORS = ReadErrors("can't read {path}: {why}", "read error on {path}: {why}")
_MISSED_A_FILE, _GAVE_UP = 2, 4

_NUMBER = r"[1-9]\d{0,17}"
_ADDRESS = rf"(?:{_NUMBER}|\$|/(?:\\.|[^/\\\n\[]|\[[^/\]\n]*\])+/)"
_END = r"[ \t]*(?:[;\n]\s*|\Z)"
_PRINT = re.compile(
    rf"\s*({_ADDRESS}(?:,(?:{_ADDRESS}|\+\d{{1,9}}))?) *(?:p|\{{ *p;? *\}}){_END}", re.ASCII
)
_QUIT = re.compile(rf"\s*({_NUMBER}) *q{_END}", re.ASCII)
# With every bracket closed before the next delimiter, all seds agree on where the flags are.
_SUBSTITUTION = (
    r"s([/#|,:@!%~])(?:\\.|\[(?:(?!\1)[^\]\n])*\]|(?!\1)[^\\\n\[])+\1"
    r"(?:\\[\s\S]|(?!\1)[^\\\n])*\1[gI\d]*"
)
_SUBSTITUTE = re.compile(rf"\s*{_SUBSTITUTION}{_END}")
_NEW_LINES = r"[aic](?:\\[\s\S]|[^\\\n])+"
_ANY_RANGE = rf"(?:(?:0|{_ADDRESS})(?:,(?:{_ADDRESS}|\+\d{{1,9}}))?)?"
_EDIT = re.compile(rf"\s*{_ANY_RANGE} *(?:{_SUBSTITUTION}|d|{_NEW_LINES}){_END}")
_MACS_BACKUP_SUFFIX = re.compile(r"|\.\w+")
_NUMERIC_ADDRESS = re.compile(r"(\d+)(?:,(\$|\+?\d+))?")
_ONE_PAGE = re.compile(r"(\d{1,18}),(\d{1,18})p")


@dataclass(frozen=True, slots=True)
class _PrintScript:
    """A script that only prints the lines at some addresses."""

    addresses: tuple[str, ...]
    last_line: int = ALL
    """The line at which the script quits."""

    @property
    def ranges(self) -> list[range] | None:
        """The lines of each address, from 1, or None if they depend on the text."""
        ranges = []
        for address in self.addresses:
            if not (found := _NUMERIC_ADDRESS.fullmatch(address)):
                return None
            first, end = int(found[1]), found[2] or found[1]
            if end == "$":
                last = ALL
            else:
                last = first + int(end) if end.startswith("+") else max(first, int(end))
            ranges.append(range(first, min(last + 1, self.last_line + 1, ALL)))
        return ranges

    @property
    def is_search(self) -> bool:
        """Whether it prints the lines that match a pattern, as grep does."""
        return all(address.startswith("/") and "/," not in address for address in self.addresses)

    @property
    def printing_numbers(self) -> str:
        """A script that prints the numbers of the same lines."""
        if self.last_line != ALL:
            raise NotReplayed("sed's q is replayed only with line numbers")
        return "\n".join(f"{address}{{=;}}" for address in self.addresses)


def _read_script(command: ParsedCommand) -> _PrintScript | str:
    """The addresses that the script prints, or else its text, if it only substitutes."""
    script = "\n".join(pattern.text for pattern in command.patterns)
    is_quiet = command.has("--quiet")
    offset, addresses = 0, []
    while is_quiet and (found := _PRINT.match(script, offset)):
        addresses.append(found[1])
        offset = found.end()
    if addresses and offset == len(script):
        return _PrintScript(tuple(addresses))
    if (quits := _QUIT.fullmatch(script, offset)) and is_quiet == bool(addresses):
        return _PrintScript(tuple(addresses) or ("1,$",), int(quits[1]))
    while not is_quiet and (found := _SUBSTITUTE.match(script, offset)):
        if (offset := found.end()) == len(script):
            return script
    raise NotReplayed(
        f"sed {script!r} may write or run something: only -n with p, and plain s, are replayed"
    )


def _sed(call: Invocation) -> Execution:
    command, script = call.command, _read_script(call.command)
    argv = ["sed", "-E"] if command.has("--regexp-extended") else ["sed"]
    if isinstance(script, str) or script.ranges is None:  # Only the real sed can run these.
        argv += ["-e", script] if isinstance(script, str) else ["-n", "-e", script.printing_numbers]
        if (trial := run_utility(call, _as_typed(argv, script), b"")).status:
            yield from errors_of(trial)
            return trial.status
    status, readable = 0, []
    for typed in command.paths or ["-"]:
        if not (error := _ERRORS.of(call, typed)):
            readable.append(typed)
            continue
        yield error
        status = _GAVE_UP if error.kind is ErrorKind.NOT_A_FILE else _MISSED_A_FILE
        if status == _GAVE_UP:
            break
    ended_by_sed: list[OutputLine] = []
    pipe = JoinedPipes(_files(call, readable, ended_by_sed))
    if isinstance(script, str):
        yield line_by_line(call, argv)(pipe)
    elif len(readable) > 1:
        printed = JoinedPipes(_printed(call, script, argv, pipe))
        yield Pipe(_without_added_final_newline(printed, ended_by_sed), printed)
    else:
        yield from _printed(call, script, argv, pipe)
    return status


def _as_typed(argv: list[str], script: _PrintScript | str) -> list[str]:
    """The command with the agent's own `p` script, so that an error gives the same position."""
    if isinstance(script, str):
        return argv
    return [*argv[:-1], ";".join(f"{address}p" for address in script.addresses)]


def _printed(
    call: Invocation, script: _PrintScript, numbering_argv: list[str], pipe: Pipe
) -> Iterator[Pipe]:
    if (ranges := script.ranges) is None:
        lines = read_all(pipe, "sed")
        numbers = run_utility(call, numbering_argv, data_of(lines)).stdout.split()
        ranges, pipe = as_ranges(sorted(map(int, numbers))), Pipe(lines)
    if script.is_search:
        return lines_within(pipe, ranges, FILTERED_OUT, FILTERED_OUT)
    typed = "; ".join(pattern.text for pattern in call.command.patterns)
    rule = Rule(f"sed -n {typed}" if call.command.has("--quiet") else f"sed {typed}")
    return lines_within(pipe, ranges, DropReason(Cause.OFFSET, rule), DropReason(Cause.CAP, rule))


def _files(call: Invocation, paths: Sequence[str], ended: list[OutputLine]) -> Iterator[Pipe]:
    """sed reads its files as one. A last line with no newline gets one, and is added to `ended`."""

    def with_newline(line: OutputLine) -> OutputLine:
        if not line.data.endswith(b"\n"):
            ended.append(line := line.with_newline())
        return line

    for pipe in map(call.read, paths[:-1]):
        yield Pipe(map(with_newline, pipe), pipe)
    yield from map(call.read, paths[-1:])


def _without_added_final_newline(printed: Pipe, ended: list[OutputLine]) -> Iterator[OutputLine]:
    """sed supplies a newline that a file lacked only if it has more to print."""
    line = next(printed, None)
    while line is not None:
        following = next(printed, None)
        is_bare = following is None and line in ended
        yield line._replace(data=line.data.removesuffix(b"\n")) if is_bare else line
        line = following


def _edits_in_place(command: ParsedCommand) -> bool:
    return command.has("--in-place")


def _edits(command: ParsedCommand) -> Iterator[FileEffect]:
    """A script is taken only if it can do nothing but edit its input."""
    if not (flag := command.last("--in-place")):
        return
    following = next((each for each in command.operands if each.span > flag.span), None)
    if following and not flag.text and _MACS_BACKUP_SUFFIX.fullmatch(following.text):
        command = replace(command, operands=tuple(o for o in command.operands if o != following))
    script, offset = "\n".join(pattern.text for pattern in command.patterns), 0
    while offset < len(script) and (found := _EDIT.match(script, offset)):
        offset = found.end()
    is_safe = offset == len(script) > 0 and "\0" not in script
    is_known = not (command.unlisted or command.has("--quiet"))
    argv = ("sed", *["-E"] * command.has("--regexp-extended"), "-e", script)
    yield from (
        EditsWithSed(path, argv if is_safe and is_known else None) for path in command.paths
    )


def _line_ranges(command: ParsedCommand) -> list[range] | None:
    script = _read_script(command)
    return script.ranges if isinstance(script, _PrintScript) else None


class _SedRewriter(CommandRewriter):
    def reading_from(self, line_number: int) -> str | None:
        scripts = self.command.patterns
        if len(scripts) != 1 or not (ends := _ONE_PAGE.fullmatch(scripts[0].text)):
            return None
        last = line_number + max(0, int(ends[2]) - int(ends[1]))
        return self.changed((scripts[0].span, f"'{line_number},{last}p'"))


PROGRAMS = (
    Program(
        "sed",
        flags=Grammar(
            "-n --silent --quiet, -e --expression=, -E -r --regexp-extended, -i --in-place=?"
        ),
        takes_pattern=True,
        takes_c_locale=True,
        kind=lambda command: None if _edits_in_place(command) else ToolKind.READ,
        sets_limit=lambda _: True,
        changes_files=_edits_in_place,
        effects=_edits,
        run=_sed,
        check=_read_script,
        unsafe_flags={"-i": WRITES, "--in-place": WRITES},
        output=OutputFormat(
            keeps_lines=lambda command: isinstance(_read_script(command), _PrintScript),
            line_ranges=_line_ranges,
            fixed_text=lambda command: "" if _edits_in_place(command) else None,
        ),
        remedies=_SedRewriter,
    ),
)
