"""Diagnoses a call that failed or was empty.

A failure names its own fault. For an empty call we pick a result that it was after, from a prompt
retry or from a mended call, and `explain_miss` finds by experiment why the call did not show it.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import islice

from grepglass.search.cancel import CancelToken
from grepglass.search.explain.explanation import Explanation
from grepglass.search.explain.interpretations import without_stray_quote
from grepglass.search.explain.near_misses import find_near_misses
from grepglass.search.model import Cause, Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.definitions import defined_names
from grepglass.search.scope.file_roles import is_by_product, is_code
from grepglass.search.scope.globs import GlobSet, split_globs
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.places import FilePlace
from grepglass.search.sessions.findings.closest import explain_miss
from grepglass.search.sessions.findings.failures import (
    CallFailure,
    logged_failure,
    replayed_failure,
)
from grepglass.search.sessions.findings.finding import (
    Evidence,
    Fault,
    Finding,
    FindingKind,
    Severity,
)
from grepglass.search.sessions.findings.retries import Retries
from grepglass.search.sessions.replay.replayer import ReplayRun

_MOST_TRIED = 3
_OF_THE_PATTERN = (Cause.QUOTING, Cause.DIALECT, Cause.ARGUMENTS, Cause.NO_MATCH, Cause.GLOB, None)


def is_fruitless(call: AuditedCall) -> bool:
    if not call.kind or call.logged.text is None:
        return False
    return bool(logged_failure(call)) or (call.kind is not ToolKind.READ and call.is_empty)


def fault_behind(call: AuditedCall, cause: Cause | None, path: str) -> Fault | None:
    """Names more exactly why a fruitless call did not show a file."""
    if failure := logged_failure(call):
        return failure.fault
    request, glob = call.request, _glob_of(call)
    typed = [glob] if cause is Cause.GLOB else [glob, request.pattern]
    if cause in _OF_THE_PATTERN and typed != list(map(without_stray_quote, typed)):
        return Fault.STRAY_QUOTE
    if cause in (Cause.OUTSIDE_PATH, Cause.GLOB) and call.has_drifted and not call.covers(path):
        return Fault.WORKING_FOLDER if request.paths in ((), (".",)) else Fault.of_cause(cause)
    if cause in _OF_THE_PATTERN and _names_a_folder_of(glob, path):
        return Fault.GLOB_NAMES_FOLDER
    if cause is Cause.NO_MATCH and call.kind is not ToolKind.GREP:
        return Fault.WRONG_PATH
    return Fault.of_cause(cause)


def rows_once_mended(call: AuditedCall, run: ReplayRun, cancel: CancelToken) -> Iterator[Row]:
    """Yield what an empty call finds once a clear mistake in it is corrected."""
    may_be_a_mistake = partial(_may_be_a_mistake, call)
    nearly = find_near_misses(run.engine, run.fresh, cancel, is_worth_trying=may_be_a_mistake)
    for near in nearly.misses:
        rows = run.engine.results_of(near.call, cancel) if near.call else ()
        for row in (row for row in rows if _fits_glob(call, row)):
            if _is_a_mistake(call, near.cause, row.path) or _glob_names(call, row):
                yield row


def _is_a_mistake(call: AuditedCall, cause: Cause, path: str) -> bool:
    fault = fault_behind(call, cause, path)
    return bool(fault and not fault.may_be_meant)


def _may_be_a_mistake(call: AuditedCall, cause: Cause) -> bool:
    """Which file was missed matters only after a `cd`, or to a glob with a folder in it."""
    return call.has_drifted or "/" in call.request.glob or _is_a_mistake(call, cause, "")


@dataclass(frozen=True)
class FruitlessCall:
    retries: Retries
    run: ReplayRun | None
    """Its replay. With none, the finding rests on the log alone."""
    cancel: CancelToken

    def finding(self) -> Finding | None:
        """None if the call was a probe, or rightly found nothing."""
        if failure := logged_failure(self._call):
            return self._failed(failure, FindingKind.FAILED)
        run = self.run if self._call.kind is ToolKind.GREP else None
        if run and (failure := replayed_failure(run.fresh.error, run.engine.roots.cwd)):
            return self._failed(failure, FindingKind.SILENT_FAILURE)
        return self._retried() or self._never_retried()

    @property
    def _call(self) -> AuditedCall:
        return self.retries.call

    def _failed(self, failure: CallFailure, kind: FindingKind) -> Finding | None:
        fault, retry = failure.fault, next((call for call, _ in self.retries.results), None)
        if fault is Fault.WRONG_PATH and self._is_right_from_the_root:
            fault = Fault.WORKING_FOLDER
        if fault.may_be_meant and not retry and self._is_a_probe(kind):
            return None
        is_logged = kind is FindingKind.FAILED
        what = "The call failed" if is_logged else "The search failed, but read as no matches"
        return Finding(
            kind=FindingKind.RETRIED if retry and not is_logged else kind,
            severity=Severity.WASTED,
            call=self._call.number,
            evidence=Evidence.LOG if is_logged else Evidence.REPLAY,
            sentence=f"{what}. The error was “{failure.message}”.{_recovery(retry)}",
            fault=fault,
            cause=fault.cause,
            related_call=retry.number if retry else None,
        )

    def _retried(self) -> Finding | None:
        for retry, row in islice(self.retries.results, _MOST_TRIED):
            found = self._explained(row)
            fault = fault_behind(self._call, found.cause, row.path) if found else None
            if not found or not self._was_sought(row, retry, found.cause):
                continue
            is_meant = self.retries.is_a_check or not self.retries.is_prompt(retry)
            if not (is_meant and (not fault or fault.may_be_meant)):
                return self._empty(FindingKind.RETRIED, Severity.WASTED, row, found, retry)
        return None

    def _never_retried(self) -> Finding | None:
        """Judge an empty call that had no retry.

        It is wasted if a mistake hid a result, and gets a note if the tool's own scope did.
        """
        for row in islice(self._missed_rows(), _MOST_TRIED):
            found = self._explained(row)
            fault = fault_behind(self._call, found.cause, row.path) if found else None
            if fault is Fault.STRAY_QUOTE and self._call.command:
                continue  # A quote gets past a shell only if it is escaped, so it was meant.
            if found and fault and (not fault.may_be_meant or _glob_names(self._call, row)):
                return self._empty(FindingKind.FALSE_EMPTY, Severity.WASTED, row, found, None)
            if found and fault is Fault.HIDDEN_FILES:
                return self._empty(FindingKind.FALSE_EMPTY, Severity.NOTE, row, found, None)
        return None

    def _missed_rows(self) -> Iterator[Row]:
        """A first result for each thing that could be mended, and each rule that hid some."""
        if run := self.run:
            groups = (group.rows(limit=100, cancel=self.cancel) for group in run.fresh.groups or ())
            for rows in (rows_once_mended(self._call, run, self.cancel), *groups):
                own = (
                    r
                    for r in rows
                    if not (is_by_product(r.path) or self._call.request.leaves_out(r))
                )
                yield from islice((r for r in own if not run.files.doubt_about(r.path, r.text)), 1)

    def _explained(self, row: Row) -> Explanation | None:
        """Explain why the call missed a row, or give None if replay shows the row.

        If no experiment can be trusted here, the explanation names no cause.
        """
        place, run = FilePlace(row.path, row.line), self.run
        if run and not run.files.doubt_about(row.path, row.text):
            found = explain_miss(self._call, run, place, self.cancel, with_remedy=True)
            if found.cause not in (Cause.MISSING, Cause.OUTSIDE_ROOTS):
                return None if found.seen else found
        return Explanation(False, "")

    def _was_sought(self, row: Row, retry: AuditedCall, cause: Cause | None) -> bool:
        """Whether the retry asked the same question, and not just the next one."""
        call, own, other = self._call, self._call.request, retry.request
        is_outside = not call.covers(row.path) or (os.path.isabs(row.path) and "." in call.paths)
        if cause in (Cause.OUTSIDE_PATH, Cause.GLOB) or (is_outside and not cause):
            is_by_name = call.kind is not ToolKind.GREP and not os.path.basename(
                own.pattern
            ).startswith("*")
            return (
                own.pattern == other.pattern
                or call.has_drifted
                or is_by_name
                or _glob_names(self._call, row)
            )
        if call.kind is ToolKind.GREP and cause and (is_outside or not _fits_glob(call, row)):
            return False  # Mending the pattern would not have shown it either.
        if call.kind is not ToolKind.GREP or cause not in (Cause.NO_MATCH, None):
            return True
        if cause is None:
            return own.may_match(row.text or other.pattern, in_any_case=True)
        if own.seeks_a_definition and not defined_names(row.text.encode(errors="replace")):
            return False  # Finding uses of a name does not show that it has a definition.
        return bool(other.terms) and other.terms <= own.terms

    def _is_a_probe(self, kind: FindingKind) -> bool:
        """Whether the call only asked if something exists, so that finding nothing is an answer.

        That is how agents look for documents and settings. A missing source file is a wrong guess.
        """
        call = self._call
        if self.retries.is_a_check or call.other_work or kind is FindingKind.SILENT_FAILURE:
            return True
        is_a_guess = call.kind is ToolKind.READ and any(map(is_code, call.paths))
        return not (is_a_guess or call.kind is ToolKind.GREP) or self.retries.creates_it

    @cached_property
    def _is_right_from_the_root(self) -> bool:
        typed = [path for path in self._call.request.paths if not os.path.isabs(path)]
        if not (typed and self._call.has_drifted and self.run):
            return False
        return all(os.path.lexists(os.path.join(self.run.engine.roots.cwd, p)) for p in typed)

    def _empty(
        self,
        kind: FindingKind,
        severity: Severity,
        row: Row,
        found: Explanation,
        retry: AuditedCall | None,
    ) -> Finding:
        finding = Finding(
            kind=kind,
            severity=severity,
            call=self._call.number,
            evidence=Evidence.REPLAY if found.sentence else Evidence.LOG,
            sentence="",
            fault=fault_behind(self._call, found.cause, row.path),
            cause=found.cause,
            rule=found.rule,
            path=row.path,
            line=row.line,
            excerpt=row.text,
            remedy=found.remedy,
            related_call=retry.number if retry else None,
        )
        reason = found.sentence or f"It did not show {finding.target}."
        return replace(finding, sentence=f"The reply was empty. {reason}{_recovery(retry)}")


def _names_a_folder_of(glob: str, path: str) -> bool:
    """Whether a glob fits one of a file's folders, and not the file itself."""
    wanted, start = os.path.basename(glob), os.path.dirname(glob.partition("*")[0])
    is_elsewhere = not os.path.isabs(start) and start.removeprefix("./") not in path
    is_the_file = "." in os.path.basename(path) and fnmatchcase(os.path.basename(path), wanted)
    if is_elsewhere or is_the_file or not wanted.strip("*"):
        return False
    return any("." not in part and fnmatchcase(part, wanted) for part in path.split("/"))


def _fits_glob(call: AuditedCall, row: Row) -> bool:
    """Whether a tool's glob, if it has one, takes in the file once any stray quote is dropped."""
    glob = "" if call.command else without_stray_quote(_glob_of(call)).removeprefix("./")
    globs = GlobSet(f"**/{each}" for each in split_globs(glob))
    return not glob or bool(globs.last_match(row.path))


def _glob_names(call: AuditedCall, row: Row) -> bool:
    """Whether a grep's glob was written to fit the file, however the tool anchors it."""
    glob = call.request.glob
    return "/" in glob and fnmatchcase(f"/{row.path}", f"*/{glob}")


def _glob_of(call: AuditedCall) -> str:
    return call.request.glob if call.kind is ToolKind.GREP else call.request.pattern


def _recovery(retry: AuditedCall | None) -> str:
    return f" Call {retry.number} got there." if retry else ""
