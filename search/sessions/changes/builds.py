"""Reads the places at which a build or a test failed, from any tool's output.

Compilers and test runners agree on little but `path:line`, which they also print for warnings. So
a place counts if the output shows a failure, and what it says of that place is no warning.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from grepglass.search.scope.file_roles import is_code
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.change import FailedPlace
from grepglass.search.sessions.changes.project import Project, is_own_work
from grepglass.search.words import ESCAPE_CODES

_PLACE = re.compile(
    r"""(?<![\w@.\\/~+-]) (?P<path> (?:[A-Za-z]:)? [\w@.\\/~+-]{1,300} \.[A-Za-z]{1,6} )
    (?: :\[? | \((?=\d+[,)]) | ",[ ]line[ ] | :line[ ] ) (?P<line>\d{1,7})""",
    re.VERBOSE,
)
_FAILURE = re.compile(
    r"(?m)(?i:\berror\b[ :\[\]]|\bpanic(?:ked)?\b)|\bFAIL|Traceback|(?:Error|Exception)\b[: )]"
    r"|\b[1-9]\d* (?:fail|error)|^\S+\.go:\d+:\d+: "
)
_WARNING = re.compile(r"(?i)warning\b|\bWARN\b|\b(?:note|help|info|debug):")
_POINTER = re.compile(r"\s*(?:-->|:::) ")
"""rustc gives the place on the line after its message."""
_DIAGNOSTIC = re.compile(r"[:,]\d+[\])]?(?:: | - |\] |(?<=\]) )\s*\S|\)?: (?:fatal )?error\b")
"""After the line's number comes a column and a message, or the word "error"."""
_RUNS = re.compile(
    r"(?:^|[;&|]\s*)(?!git |gh |echo )[^;&|\n'\"]*"
    r"\b(?:build|(?:py|vi|c|unit)?test|(?:type)?check|lint|vet|clippy|tsc|mypy|jest|rspec|make|mvn)\b",
    re.MULTILINE,
)
_FOLDER = re.compile(r"\bcd (\S+)|(?<=\s)([\w.][^\s>]*/\S*)")
_COLUMN = re.compile(r"^[\d:,)\] -]+")
_OPENING = 40
_MOST_PLACES = 200
_LONGEST_LINE = 1000


def is_a_run(call: AuditedCall) -> bool:
    """Whether the call looks like a build, a check or a run of tests."""
    return bool(call.command and _RUNS.search(call.other_work))


def has_passed(call: AuditedCall) -> bool:
    return is_a_run(call) and call.logged.text is not None and not _has_failed(call)


def last_pass_over(path: str, passes: Sequence[AuditedCall]) -> int:
    """The last of these runs that took in a file. One that names a folder built only that."""
    for call in reversed(passes):
        named = [cd or word for cd, word in _FOLDER.findall(call.command)] or ["."]
        folders = (call.name_of(re.sub(r"/(?:\.{3}|[^/]*\.\w+)$", "", each)) for each in named)
        if all(folder == "." or path.startswith(f"{folder}/") for folder in folders):
            return call.number
    return 0


def failed_places(call: AuditedCall, project: Project) -> list[FailedPlace]:
    """List the places at which a build or a test failed, in the order printed.

    A search prints places too. Those are told apart by having the file's own line beside them.
    """
    if not (call.command and call.other_work and _has_failed(call)):
        return []
    text = ESCAPE_CODES.sub("", call.text)
    places: dict[tuple[str, int], FailedPlace] = {}
    for printed, line, message, is_diagnostic in _printed_places(text):
        path = _resolved(printed, call, project.paths(call.number))
        file = project.source(path, call.number) if path and is_own_work(path) else None
        if file and 0 < line <= len(file.lines) and len(places) < _MOST_PLACES:
            code, place = (
                file.lines[line - 1].strip(),
                FailedPlace(file.path, line, message, is_diagnostic),
            )
            if not (call.kind and code and message.rstrip().endswith(code)):
                places.setdefault((file.path, line), place)
    return list(places.values())


def _has_failed(call: AuditedCall) -> bool:
    """Whether a command failed, by its status or, since a pipe hides that, by its words."""
    logged = call.logged
    return bool(
        logged.exit_code or logged.is_error or _FAILURE.search(ESCAPE_CODES.sub("", call.text))
    )


def _printed_places(text: str) -> Iterator[tuple[str, int, str, bool]]:
    previous = ""
    for line in (line[:_LONGEST_LINE] for line in text.split("\n")):
        if "." in line and (found := _PLACE.search(line)) and is_code(found["path"]):
            is_pointer = _POINTER.match(line)
            message = previous if is_pointer else _COLUMN.sub("", line[found.end() :])
            if not _WARNING.search(line[: found.start()] + message[:_OPENING]):
                is_diagnostic = is_pointer or _DIAGNOSTIC.match(line, found.end())
                yield found["path"], int(found["line"]), message, bool(is_diagnostic)
        previous = line


def _resolved(printed: str, call: AuditedCall, paths: Sequence[str]) -> str | None:
    """Find the project's file that a tool printed, or None unless exactly one fits.

    Tools print paths from their own folder, which the log may not give.
    """
    if (named := call.name_of(printed)) in paths:
        return named
    ending = re.sub(r"^(?:\.{0,2}/)+", "", printed.replace("\\", "/"))
    name = f"/{posixpath.basename(ending)}"
    alike = [path for path in paths if f"/{path}".endswith(name)]
    fitting = [p for p in alike if f"/{p}".endswith(f"/{ending}") or ending.endswith(f"/{p}")]
    if len(fitting) > 1:
        said = f"{call.logged.cwd} {call.command} {call.text}"
        fitting = [p for p in fitting if re.search(rf"{re.escape(_head(p, ending))}/?\s", said)]
    return fitting[0] if len(fitting) == 1 and is_own_work(ending) else None


def _head(path: str, ending: str) -> str:
    return path.removesuffix(ending).rstrip("/")
