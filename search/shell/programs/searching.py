"""What rg, grep and git grep share: their modes, and how they refuse to search."""

from enum import Enum

from grepglass.search.backends.runner import find_program
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Unit
from grepglass.search.pipeline.searches import AreaSearch
from grepglass.search.shell.commands import ParsedCommand
from grepglass.search.shell.run import Complaint, Run
from grepglass.search.shell.validation import refusal_of

_UNKNOWN_FLAG = ("unrecognized ", "invalid option", "wasn't expected")


class OutputMode(Enum):
    LINES = ""
    COUNT = "--count"
    FILES = "--files-with-matches"
    OTHER_FILES = "--files-without-match"
    QUIET = "--quiet"

    @property
    def unit(self) -> Unit:
        return Unit.LINE if self is OutputMode.LINES else Unit.FILE

    @classmethod
    def of(cls, command: ParsedCommand) -> "OutputMode":
        listing = command.chosen(cls.FILES.value, cls.OTHER_FILES.value)
        if command.program == "rg":
            listing = command.chosen(cls.FILES.value, cls.OTHER_FILES.value, cls.COUNT.value)
        elif command.program == "git grep":
            listing = command.chosen(cls.OTHER_FILES.value) or listing
        return cls(command.chosen(cls.QUIET.value) or listing or command.chosen("--count") or "")


def context_of(command: ParsedCommand) -> tuple[int, int]:
    """The lines before and after. For git the last flag holds; for the others, -A or -B."""

    def side(name: str) -> int:
        is_overridden = command.program == "git grep" and command.chosen(name, "--context") != name
        own = None if is_overridden else command.count(name)
        return (command.count("--context") or 0) if own is None else own

    return side("--before-context"), side("--after-context")


def unknown_flag(run: Run) -> Complaint | None:
    """The program's complaint about a flag that it does not have. Refuses any other unlisted one.

    The flag's name goes to the program alone, with nothing to search for and nowhere to search.
    """
    if not (option := run.command.unlisted):
        return None
    program = run.command.program
    if find_program(program):
        done = run.real([program, option.typed], b"")
        if done.status == 2 and any(words in done.stderr for words in _UNKNOWN_FLAG):
            said = done.stderr
            if program == "grep" and option.value:
                said = said.replace(option.typed, f"{option.typed}={option.text}", 1)
            return Complaint(said, ErrorKind.BAD_ARGUMENT)
    raise refusal_of(option, run.command)


def refusal_to_search(source: AreaSearch) -> Complaint | None:
    """What the program says of a bad pattern, glob or file type."""
    failure = source.failure
    if not failure or failure.kind not in (ErrorKind.BAD_PATTERN, ErrorKind.BACKEND):
        return None
    return Complaint(source.stderr or failure.message + "\n", failure.kind)


def status_of(command: ParsedCommand, has_results: bool, has_failed: bool) -> int:
    if has_failed and not (has_results and command.has("--quiet")):
        return 2
    return int(not has_results)
