"""Diagnoses a call that failed or was empty: by its error, by experiment, or from the retry."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from grepglass.search.model import Cause, Row, estimate_tokens
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.findings.experiments import Experiments
from grepglass.search.sessions.findings.failures import CallFailure, logged_failure
from grepglass.search.sessions.findings.faults import (
    fault_behind,
    has_stray_quote,
    names_a_folder_of,
)
from grepglass.search.sessions.findings.finding import (
    Evidence,
    Fault,
    Finding,
    FindingKind,
    Severity,
)
from grepglass.search.sessions.findings.missed_matches import MissedMatch, is_noise, names_defined
from grepglass.search.sessions.findings.timeline import Timeline

_SOON = 8
"""Within how many calls a retry comes."""
_AT_ONCE = 2
"""Within how many searches a retry comes, if the first try may have been meant as it was."""
_NEVER_MEANT = (Fault.STRAY_QUOTE, Fault.DIALECT, Fault.SHELL_QUOTING, Fault.WORKING_FOLDER)
_SEEKS_A_DEFINITION = re.compile(r"\b(?:def|class|func|function|fn|type|interface|struct|const)\b")


def waste_finding(
    call: AuditedCall, experiments: Experiments, timeline: Timeline
) -> Finding | None:
    """None if the call worked, was a deliberate probe, or rightly found nothing."""
    if failure := logged_failure(call):
        return _FruitlessCall(call, experiments, timeline).failed(failure)
    if call.kind is not ToolKind.READ and call.is_empty:
        return _FruitlessCall(call, experiments, timeline).empty()
    return None


@dataclass(frozen=True)
class _FruitlessCall:
    call: AuditedCall
    experiments: Experiments
    timeline: Timeline

    def failed(self, failure: CallFailure) -> Finding | None:
        fault, retry = failure.fault, next(self._retries(), None)
        if fault is Fault.WRONG_PATH:
            retry = retry or self._call_with_the_right_path()
            if self._is_right_from_root(retry):
                fault = Fault.WORKING_FOLDER
            elif not retry:
                return (
                    None  # The agent asked whether the path exists, and learned that it does not.
                )
        elif fault is Fault.UNMATCHED_GLOB and self.call.kind is not ToolKind.GREP and not retry:
            return None
        finding = self._wasted(FindingKind.FAILED, fault, Evidence.LOG, retry)
        return replace(finding, detail=failure.message)

    def empty(self) -> Finding | None:
        return (
            self._failed_in_silence() or self._by_experiment() or self._by_retry() or self._risk()
        )

    def _failed_in_silence(self) -> Finding | None:
        failure, status = self.experiments.failure, self.call.logged.exit_code or 0
        if self.call.kind is not ToolKind.GREP or not (failure or status > 1):
            return None
        retry = next(self._retries(), None)
        kind = FindingKind.RETRIED if retry else FindingKind.SILENT_FAILURE
        evidence = Evidence.LOG if status > 1 else Evidence.REPLAY
        if not failure:
            note = Finding(
                kind=kind, severity=Severity.NOTE, call=self.call.number, evidence=evidence
            )
            return (
                None if retry else replace(note, cause=Cause.ERROR, detail=f"exit status {status}")
            )
        finding = self._wasted(kind, failure.fault, evidence, retry)
        if failure.fault is Fault.WRONG_PATH and not retry:
            # The path may have been a guess at an optional file, with errors silenced on purpose.
            finding = replace(finding, severity=Severity.NOTE, tokens_lost=0)
        for miss in self._misses[:1]:
            finding = miss.attached_to(finding)
        return replace(finding, cause=Cause.ERROR, rule=None, detail=failure.message)

    def _by_experiment(self) -> Finding | None:
        for miss in self._misses:
            if not (fault := fault_behind(self.call, miss)):
                continue
            retry = self._call_that_showed(miss.row, fault)
            if fault in _NEVER_MEANT:
                retry = retry or next(self._retries(), None)
            elif not retry or self._was_meant:
                continue
            kind = FindingKind.RETRIED if retry else FindingKind.FALSE_EMPTY
            return miss.attached_to(self._wasted(kind, fault, Evidence.REPLAY, retry))
        return None

    def _by_retry(self) -> Finding | None:
        for retry in self._retries():
            rows = [row for row in retry.rows or () if not row.context]
            if not (found := _fault_shown_by(self.call, retry, rows)):
                continue
            fault, row = found
            is_at_once = retry in self._next_searches
            if fault in (*_NEVER_MEANT, Fault.BAD_REGEX, Fault.MULTI_LINE) or (
                is_at_once and not self._was_meant
            ):
                finding = self._wasted(FindingKind.RETRIED, fault, Evidence.LOG, retry)
                return replace(finding, path=row.path, line=row.line)
        return None

    def _risk(self) -> Finding | None:
        """The tool hid matches, and the agent never learned of them."""
        hidden = [
            miss
            for miss in self.experiments.misses
            if fault_behind(self.call, miss) in (Fault.HIDDEN_FILES, Fault.BAD_ARGUMENTS)
            and not self.call.request.leaves_out(miss.row)
        ]
        if not hidden or next(self._retries(), None):
            return None
        if any(
            _shows(later, miss.row) for miss in hidden for later in self.timeline.after(self.call)
        ):
            return None
        miss = min(hidden, key=lambda each: (each.is_newer, is_noise(each.row.path)))
        note = Finding(
            kind=FindingKind.FALSE_EMPTY,
            severity=Severity.NOTE,
            call=self.call.number,
            evidence=Evidence.REPLAY,
            fault=fault_behind(self.call, miss),
        )
        return miss.attached_to(note)

    @cached_property
    def _misses(self) -> Sequence[MissedMatch]:
        """Those that were there at the time, and that the agent did not filter out itself."""
        misses = (miss for miss in self.experiments.misses if not miss.is_newer)
        return [miss for miss in misses if not self.call.request.leaves_out(miss.row)]

    @cached_property
    def _later(self) -> Sequence[AuditedCall]:
        return [each for each in self.timeline.own_after(self.call, _SOON) if each.kind]

    @cached_property
    def _next_searches(self) -> Sequence[AuditedCall]:
        """The first searches that found something."""
        found = (each for each in self._later if each.kind in SEARCHES and not each.found_nothing)
        return list(found)[:_AT_ONCE]

    @cached_property
    def _was_meant(self) -> bool:
        """Whether the agent took "nothing" for an answer, or was checking its own edit."""
        call = self.call
        conclusions = self.timeline.conclusions_from(call)
        if call.request.line_filters or any(each.after == call.number for each in conclusions):
            return True
        edits = (each for each in self.timeline.before(call) if each.logged.edited)
        names = call.request.names if call.kind is ToolKind.GREP else ()
        return any(name in edit.typed for edit in edits for name in names)

    def _retries(self) -> Iterator[AuditedCall]:
        """The later calls that found the same thing, before the agent wrote any of it."""
        request = self.call.request
        for later in self.timeline.own_after(self.call, _SOON):
            if later.logged.edited and any(name in later.typed for name in request.names):
                return
            if not later.kind or later.found_nothing:
                continue
            if self.call.kind is ToolKind.READ:
                if not set(later.paths).isdisjoint(self.call.paths):
                    yield later
            elif later.kind in SEARCHES and _is_about_the_same(later, self.call):
                yield later

    def _call_that_showed(self, row: Row, fault: Fault) -> AuditedCall | None:
        """Searching elsewhere is routine, so a wrong path needs a retry that came at once."""
        if fault in (Fault.WRONG_PATH, Fault.GLOB, Fault.MULTI_LINE, Fault.BAD_ARGUMENTS):
            calls = [each for each in self._retries() if each in self._next_searches]
        else:
            calls = list(self._later)
        return next((each for each in calls if _shows(each, row)), None)

    def _call_with_the_right_path(self) -> AuditedCall | None:
        stems = {_stem(path) for path in self.call.paths} - {""}
        for later in self.timeline.own_after(self.call, _SOON):
            if not set(map(later.name_of, later.logged.edited)).isdisjoint(self.call.paths):
                return None
            if later.kind and not later.found_nothing:
                others = {*later.paths, *later.shown.paths} - set(self.call.paths)
                if not stems.isdisjoint(map(_stem, others)):
                    return later
        return None

    def _is_right_from_root(self, retry: AuditedCall | None) -> bool:
        if self.experiments.path_exists_from_root:
            return True
        if not (retry and self.call.has_drifted):
            return False
        reached = [*retry.paths, *retry.shown.paths]
        return any(path.startswith(typed) for typed in self.call.request.paths for path in reached)

    def _wasted(
        self, kind: FindingKind, fault: Fault, evidence: Evidence, retry: AuditedCall | None
    ) -> Finding:
        return Finding(
            kind=kind,
            severity=Severity.WASTED,
            call=self.call.number,
            evidence=evidence,
            fault=fault,
            cause=fault.cause,
            related_call=retry.number if retry else None,
            tokens_lost=self.call.tokens + estimate_tokens(self.call.typed),
        )


def _shows(call: AuditedCall, row: Row) -> bool:
    """Whether a call showed the row, its file's name alone, or the folder that a listing missed."""
    if not call.kind:
        return False
    if not row.text and os.path.dirname(row.path) in call.shown.paths:
        return True
    shown = call.shown.rows_in(row.path) if call.may_show(row.path) else ()
    text = row.text.strip()
    return any(
        not text or text in own.text or (not own.text and call.kind is ToolKind.GREP)
        for own in shown
    )


def _is_about_the_same(later: AuditedCall, call: AuditedCall) -> bool:
    own, other = call.request, later.request
    if own.pattern and own.pattern == other.pattern:
        return True
    # A retry often shortens a name, or lengthens it.
    return any(a.startswith(b) or b.startswith(a) for a in own.terms for b in other.terms)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower().strip(".*")


def _fault_shown_by(
    call: AuditedCall, retry: AuditedCall, rows: Sequence[Row]
) -> tuple[Fault, Row] | None:
    """What the retry changed, and a result of it that the empty call was after."""
    for row in rows:
        if call.kind is ToolKind.GREP:
            fault = _grep_fault(call, retry, row) if retry.kind is ToolKind.GREP else None
        else:
            fault = _listing_fault(call, retry, row)
        if fault:
            return fault, row
    return None


def _grep_fault(call: AuditedCall, retry: AuditedCall, row: Row) -> Fault | None:
    own, other = call.request, retry.request
    text = row.text or other.pattern
    wanted = [
        part for part in own.alternatives if part and all(n.lower() in text.lower() for n in part)
    ]
    if has_stray_quote(own.pattern) and wanted:
        return Fault.STRAY_QUOTE
    if not call.covers(row.path):
        if own.pattern != other.pattern:
            return None
        return fault_behind(call, MissedMatch(row, Cause.OUTSIDE_PATH))
    if own.glob and own.glob != other.glob and wanted and _leaves_file_out(own.glob, row):
        return fault_behind(call, MissedMatch(row, Cause.GLOB))
    if own.pattern == other.pattern:
        return _switch_fault(call, retry, row)
    if "\\n" in own.pattern.replace("\\\\", "") or "\n" in own.pattern:
        return Fault.MULTI_LINE
    if wanted and row.text and (fault := _syntax_fault(call, wanted[0], text)):
        return fault
    if _SEEKS_A_DEFINITION.search(own.pattern) and own.terms.isdisjoint(names_defined(text)):
        return None  # Finding uses of a name does not show that it has a definition.
    is_looser = bool(other.terms) and other.terms <= own.terms
    return Fault.NARROW_PATTERN if is_looser and wanted else None


def _leaves_file_out(glob: str, row: Row) -> bool:
    """A glob with a folder in it is anchored, so its name alone does not tell."""
    return "/" in glob.removeprefix("**/") or not fnmatchcase(
        os.path.basename(row.path), glob.removeprefix("**/")
    )


def _switch_fault(call: AuditedCall, retry: AuditedCall, row: Row) -> Fault | None:
    """The same pattern matched in the same place, so some switch made the difference."""
    added = set(retry.typed.split()) - set(call.typed.split())
    if retry.request.ignores_case and not call.request.ignores_case:
        return Fault.CASE
    if any(flag.startswith(("--hidden", "--no-ignore", "-u")) for flag in added):
        return Fault.HIDDEN_FILES
    is_hidden = is_noise(row.path) or f"/{row.path}".count("/.") > 0
    return Fault.HIDDEN_FILES if is_hidden and retry.typed != call.typed else None


def _syntax_fault(call: AuditedCall, names: Sequence[str], text: str) -> Fault | None:
    pattern = call.request.pattern
    if not call.request.ignores_case and not all(name in text for name in names):
        return Fault.CASE
    if call.command:
        return None  # A command's dialect depends on its flags, which only replay reads.
    unescaped = re.sub(r"\\.|\[[^]]*\]", "", pattern)
    if unescaped.count("(") != unescaped.count(")"):
        return Fault.BAD_REGEX
    return Fault.DIALECT if "\\|" in pattern or "\\\\" in pattern else None


def _listing_fault(call: AuditedCall, retry: AuditedCall, row: Row) -> Fault | None:
    own = call.request
    if retry.kind is ToolKind.GREP or not own.terms:
        return None
    is_folder = row.folder or "." not in os.path.basename(row.path)
    if not call.command and names_a_folder_of(call, row.path, is_folder=is_folder):
        return Fault.GLOB_NAMES_FOLDER
    stem = _stem(own.pattern)
    name = os.path.basename(row.path)
    if not (stem and stem in name.lower()):
        return None
    if not call.covers(row.path):
        return fault_behind(call, MissedMatch(row, Cause.OUTSIDE_PATH))
    return Fault.GLOB if "*" in os.path.basename(own.pattern) else Fault.WRONG_PATH
