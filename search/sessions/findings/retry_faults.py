"""Diagnoses an empty search from the log alone, by what its retry changed and then found."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from grepglass.search.model import Cause, Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.faults import (
    QUOTES,
    fault_behind,
    has_stray_quote,
    names_a_folder_of,
)
from grepglass.search.sessions.findings.finding import Fault
from grepglass.search.sessions.findings.missed_matches import MissedMatch, is_noise, names_defined
from grepglass.search.sessions.findings.retries import stem_of

_SEEKS_A_DEFINITION = re.compile(r"\b(?:def|class|func|function|fn|type|interface|struct|const)\b")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[[^]]*\]")
_UNHIDING_FLAGS = ("--hidden", "--no-ignore", "-u")


def fault_shown_by(call: AuditedCall, retry: AuditedCall) -> tuple[Fault, Row] | None:
    """The fault, and a result of the retry that the empty call was after."""
    if (call.kind is ToolKind.GREP) != (retry.kind is ToolKind.GREP):
        return None
    diagnose = _grep_fault if call.kind is ToolKind.GREP else _listing_fault
    for row in retry.rows or ():
        if not row.context and (fault := diagnose(call, retry, row)):
            return fault, row
    return None


def _grep_fault(call: AuditedCall, retry: AuditedCall, row: Row) -> Fault | None:
    own, other = call.request, retry.request
    names = _branch_found(own.alternatives, row.text or other.pattern)
    if names and has_stray_quote(own.pattern):
        return Fault.STRAY_QUOTE
    would_match = own.pattern == other.pattern or own.may_match(row.text)
    if not call.covers(row.path):
        return fault_behind(call, MissedMatch(row, Cause.OUTSIDE_PATH)) if would_match else None
    if would_match and own.glob not in ("", other.glob) and _may_leave_out(own.glob, row.path):
        return fault_behind(call, MissedMatch(row, Cause.GLOB))
    if own.pattern == other.pattern:
        return _scope_fault(call, retry, row)
    if "\\n" in own.pattern.replace("\\\\", "") or "\n" in own.pattern:
        return Fault.MULTI_LINE
    if not names:
        return None
    return _syntax_fault(call, row.text) or _narrowness(call, retry, row)


def _branch_found(branches: Sequence[Sequence[str]], text: str) -> Sequence[str]:
    """The names of the first branch of a pattern that are all in `text`, in any letter case."""
    lowered = text.lower()
    found = (names for names in branches if names and all(n.lower() in lowered for n in names))
    return next(found, ())


def _may_leave_out(glob: str, path: str) -> bool:
    """Tools anchor a glob with a folder in it each in their own way, so it may."""
    glob = glob.removeprefix("**/")
    return "/" in glob or not fnmatchcase(os.path.basename(path), glob)


def _scope_fault(call: AuditedCall, retry: AuditedCall, row: Row) -> Fault | None:
    """The same pattern matched inside the same path, so something had kept the line out."""
    if retry.request.ignores_case and not call.request.ignores_case:
        return Fault.CASE
    if retry.typed == call.typed:
        return None
    added = set(retry.typed.split()) - set(call.typed.split())
    is_unhidden = any(word.startswith(_UNHIDING_FLAGS) for word in added)
    looks_hidden = is_noise(row.path) or "/." in f"/{row.path}"
    is_aimed_at_it = bool(retry.paths) and retry.logged.tool == call.logged.tool
    is_aimed_at_it = is_aimed_at_it and not call.command and retry.paths != call.paths
    return Fault.HIDDEN_FILES if is_unhidden or looks_hidden or is_aimed_at_it else None


def _syntax_fault(call: AuditedCall, text: str) -> Fault | None:
    pattern = call.request.pattern
    if call.request.may_match(text, in_any_case=True) and not call.request.may_match(text):
        return Fault.CASE
    if call.command:
        return None  # A command's dialect depends on its flags, which only replay reads.
    bare = _ESCAPE_OR_CLASS.sub("", pattern)
    if bare.count("(") != bare.count(")"):
        return Fault.BAD_REGEX
    return Fault.DIALECT if "\\|" in pattern or "\\\\" in pattern else None


def _narrowness(call: AuditedCall, retry: AuditedCall, row: Row) -> Fault | None:
    own, other = call.request, retry.request
    if _SEEKS_A_DEFINITION.search(own.pattern) and own.terms.isdisjoint(names_defined(row.text)):
        return None  # Finding uses of a name does not show that it has a definition.
    return Fault.NARROW_PATTERN if other.terms and other.terms <= own.terms else None


def _listing_fault(call: AuditedCall, retry: AuditedCall, row: Row) -> Fault | None:
    pattern, name = call.request.pattern, os.path.basename(row.path)
    is_folder = row.folder or "." not in name
    if not call.command and names_a_folder_of(call, row.path, is_folder=is_folder):
        return Fault.GLOB_NAMES_FOLDER
    if not (stem := stem_of(pattern)) or stem not in name.lower():
        return None
    if not call.covers(row.path):
        return fault_behind(call, MissedMatch(row, Cause.OUTSIDE_PATH))
    wanted = os.path.basename(pattern)
    if wanted.endswith(QUOTES):
        return Fault.STRAY_QUOTE
    if not fnmatchcase(name, wanted) and fnmatchcase(name.lower(), wanted.lower()):
        return Fault.CASE
    return Fault.GLOB if "*" in wanted else Fault.WRONG_PATH
