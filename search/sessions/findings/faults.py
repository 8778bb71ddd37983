"""Names the fault behind an empty search, given a result that it missed."""

from fnmatch import fnmatchcase
from functools import lru_cache

from grepglass.search.explain.interpretations import without_stray_quote
from grepglass.search.model import Cause
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.globs import GlobSet, split_globs
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.finding import Fault
from grepglass.search.sessions.findings.missed_matches import MissedMatch

QUOTES = ("'", '"')

_OF_THE_PATTERN = (Cause.QUOTING, Cause.DIALECT, Cause.ARGUMENTS, Cause.NO_MATCH)
_FAULTS = {
    **dict.fromkeys(
        (Cause.EXCLUDED, Cause.IGNORED, Cause.DOTFILE, Cause.SYMLINK), Fault.HIDDEN_FILES
    ),
    **dict.fromkeys((Cause.TOO_LARGE, Cause.BINARY, Cause.ENCODING), Fault.HIDDEN_FILES),
    Cause.CASE: Fault.CASE,
    Cause.DIALECT: Fault.DIALECT,
    Cause.LINE_ENDING: Fault.DIALECT,
    Cause.MULTI_LINE: Fault.MULTI_LINE,
    Cause.QUOTING: Fault.SHELL_QUOTING,
    Cause.ARGUMENTS: Fault.BAD_ARGUMENTS,
    Cause.GLOB: Fault.GLOB,
    Cause.OUTSIDE_PATH: Fault.WRONG_PATH,
    Cause.NO_MATCH: Fault.NARROW_PATTERN,
}


def fault_behind(call: AuditedCall, miss: MissedMatch) -> Fault | None:
    """None where the cause is no fault of the call's, as when our own replay broke."""
    if miss.cause in _OF_THE_PATTERN and has_stray_quote(call.request.pattern):
        return Fault.STRAY_QUOTE
    if miss.cause is Cause.GLOB and _glob_of(call).endswith(QUOTES):
        return Fault.STRAY_QUOTE
    if miss.cause is Cause.GLOB and names_a_folder_of(call, miss.row.path):
        return Fault.GLOB_NAMES_FOLDER
    if miss.cause is Cause.OUTSIDE_PATH and call.has_drifted and call.request.paths in ((), (".",)):
        return Fault.WORKING_FOLDER
    return _FAULTS.get(miss.cause) if miss.cause else None


def has_stray_quote(pattern: str) -> bool:
    """Whether the pattern starts or ends with a quote that has no partner."""
    return without_stray_quote(pattern) != pattern


def glob_names(call: AuditedCall, path: str) -> bool:
    """Whether a grep's glob was written to fit the file, however the tool anchors it."""
    return bool(call.request.glob) and fnmatchcase(f"/{path}", f"*/{call.request.glob}")


def fits_the_glob(call: AuditedCall, path: str) -> bool:
    """Whether a tool's glob, if it has one, takes in the file once any stray quote is dropped."""
    glob = "" if call.command else without_stray_quote(_glob_of(call))
    return not glob or _at_any_depth(glob).last_match(path) is not None


@lru_cache(maxsize=16)
def _at_any_depth(globs: str) -> GlobSet:
    return GlobSet(f"**/{glob.removeprefix('./')}" for glob in split_globs(globs))


def _glob_of(call: AuditedCall) -> str:
    return call.request.glob if call.kind is ToolKind.GREP else call.request.pattern


def names_a_folder_of(call: AuditedCall, path: str, *, is_folder: bool = False) -> bool:
    """Whether the last part of the call's glob fits a folder on the path, and not the file."""
    name = _glob_of(call).rstrip("/").rpartition("/")[2]
    *folders, last = path.rstrip("/").split("/")
    if not name.strip("*"):
        return False
    if fnmatchcase(last, name):
        return is_folder
    return any(fnmatchcase(folder, name) for folder in folders)
