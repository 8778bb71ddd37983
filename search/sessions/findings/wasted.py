"""Diagnoses a call that failed or was empty: by its error, by experiment, or from the retry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grepglass.search.model import Cause, Row, estimate_tokens
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.experiments import Experiments
from grepglass.search.sessions.findings.failures import CallFailure, logged_failure
from grepglass.search.sessions.findings.faults import fault_behind, fits_the_glob, glob_names
from grepglass.search.sessions.findings.finding import (
    Evidence,
    Fault,
    Finding,
    FindingKind,
    Severity,
)
from grepglass.search.sessions.findings.missed_matches import MissedMatch, is_code, is_noise
from grepglass.search.sessions.findings.retries import Retries, shows
from grepglass.search.sessions.findings.retry_faults import fault_shown_by
from grepglass.search.sessions.findings.timeline import Timeline

_NEVER_MEANT = (
    Fault.STRAY_QUOTE,
    Fault.BAD_REGEX,
    Fault.DIALECT,
    Fault.SHELL_QUOTING,
    Fault.WORKING_FOLDER,
)
"""An agent may choose a letter case, a glob or a path, but it never chooses one of these."""
_OFTEN_MEANT = (Fault.WRONG_PATH, Fault.GLOB, Fault.MULTI_LINE, Fault.BAD_ARGUMENTS)
"""Looking in one place and then in another is routine, so these need a retry that came at once."""
_TRIED_WITH_A_LOOSER_GLOB = (Fault.STRAY_QUOTE, Fault.WORKING_FOLDER)
"""The experiments for these loosen the glob too, and so find more than the mended call would."""


def waste_finding(
    call: AuditedCall, experiments: Experiments, timeline: Timeline
) -> Finding | None:
    """None if the call worked, was a deliberate probe, or rightly found nothing."""
    failure = logged_failure(call)
    if not failure and (call.kind is ToolKind.READ or not call.is_empty):
        return None
    fruitless = _FruitlessCall(call, experiments, Retries(call, timeline))
    if failure:
        return fruitless.open_failure(failure)
    return (
        fruitless.silent_failure()
        or fruitless.by_experiment()
        or fruitless.by_retry()
        or fruitless.unnoticed_matches()
    )


@dataclass(frozen=True)
class _FruitlessCall:
    call: AuditedCall
    experiments: Experiments
    retries: Retries

    def open_failure(self, failure: CallFailure) -> Finding | None:
        fault, retry = failure.fault, self.retries.first
        if fault is Fault.WRONG_PATH:
            from_the_root = self.retries.from_the_root()
            if from_the_root or self.experiments.path_exists_from_root:
                fault = Fault.WORKING_FOLDER
            retry = from_the_root or retry or self.retries.with_a_similar_path()
        if not retry and fault in (Fault.WRONG_PATH, Fault.UNMATCHED_GLOB) and self._is_a_probe:
            return None
        finding = self._wasted(FindingKind.FAILED, fault, Evidence.LOG, retry)
        return replace(finding, detail=failure.message)

    def silent_failure(self) -> Finding | None:
        failure = self.experiments.failure
        status = 0 if self.call.other_work else self.call.logged.exit_code or 0
        if self.call.kind is not ToolKind.GREP or not (failure or status > 1):
            return None
        if failure and failure.fault is Fault.WRONG_PATH and self.experiments.path_exists_from_root:
            failure = failure._replace(fault=Fault.WORKING_FOLDER)
        retry, evidence = self.retries.first, Evidence.LOG if status > 1 else Evidence.REPLAY
        kind = FindingKind.RETRIED if retry else FindingKind.SILENT_FAILURE
        # A missing path with its error silenced is often a guess at an optional file.
        if failure and (retry or failure.fault is not Fault.WRONG_PATH):
            finding = self._wasted(kind, failure.fault, evidence, retry)
        elif retry:
            return None
        else:
            finding = self._note(kind, failure.fault if failure else None, evidence)
        if self._misses:
            finding = self._misses[0].attached_to(finding)
        message = failure.message if failure else f"exit status {status}"
        return replace(finding, cause=Cause.ERROR, rule=None, detail=message)

    def by_experiment(self) -> Finding | None:
        for miss in self._misses:
            if not (fault := fault_behind(self.call, miss)):
                continue
            if fault in _TRIED_WITH_A_LOOSER_GLOB and not fits_the_glob(self.call, miss.row.path):
                if fault is Fault.STRAY_QUOTE and (retry := self.retries.first):
                    return self._wasted(FindingKind.RETRIED, fault, Evidence.REPLAY, retry)
                continue
            retry = self.retries.first_to_show(miss.row, at_once=fault in _OFTEN_MEANT)
            if self._is_never_meant(fault, miss.row):
                retry = retry or self.retries.first
            elif not retry or self.retries.was_meant:
                continue
            kind = FindingKind.RETRIED if retry else FindingKind.FALSE_EMPTY
            return miss.attached_to(self._wasted(kind, fault, Evidence.REPLAY, retry))
        return None

    def by_retry(self) -> Finding | None:
        for retry in self.retries.all:
            if not (found := fault_shown_by(self.call, retry)):
                continue
            fault, row = found
            if self.call.request.leaves_out(row):
                continue
            is_a_correction = retry in self.retries.immediate and not self.retries.was_meant
            if is_a_correction or fault is Fault.MULTI_LINE or self._is_never_meant(fault, row):
                finding = self._wasted(FindingKind.RETRIED, fault, Evidence.LOG, retry)
                return replace(finding, path=row.path, line=row.line)
        return None

    def unnoticed_matches(self) -> Finding | None:
        """Notes matches that the tool or a flag hid, if the agent never learned of them."""
        hidden = [
            miss
            for miss in self.experiments.misses
            if fault_behind(self.call, miss) in (Fault.HIDDEN_FILES, Fault.BAD_ARGUMENTS)
            and not self.call.request.leaves_out(miss.row)
        ]
        later = self.retries.timeline.after(self.call)
        if not hidden or self.retries.all or any(shows(c, m.row) for m in hidden for c in later):
            return None
        miss = min(hidden, key=lambda each: (each.is_newer, is_noise(each.row.path)))
        fault = fault_behind(self.call, miss)
        return miss.attached_to(self._note(FindingKind.FALSE_EMPTY, fault, Evidence.REPLAY))

    @property
    def _is_a_probe(self) -> bool:
        """Whether the agent may just have been asking if some files exist."""
        if self.call.kind is ToolKind.GREP:
            return self.retries.was_meant
        if self.call.kind is not ToolKind.READ or self.call.other_work:
            return True
        # Agents try optional documents and settings on purpose, but guess at the names of code.
        is_of_code = any(map(is_code, self.call.paths))
        return not is_of_code or self.retries.was_meant or self.retries.is_created_next

    def _is_never_meant(self, fault: Fault, row: Row) -> bool:
        return fault in _NEVER_MEANT or (fault is Fault.GLOB and glob_names(self.call, row.path))

    @cached_property
    def _misses(self) -> Sequence[MissedMatch]:
        """The matches that were there at the time, and that the agent did not filter out itself."""
        misses = (miss for miss in self.experiments.misses if not miss.is_newer)
        return [miss for miss in misses if not self.call.request.leaves_out(miss.row)]

    def _note(self, kind: FindingKind, fault: Fault | None, evidence: Evidence) -> Finding:
        number = self.call.number
        return Finding(
            kind=kind, severity=Severity.NOTE, call=number, evidence=evidence, fault=fault
        )

    def _wasted(
        self, kind: FindingKind, fault: Fault, evidence: Evidence, retry: AuditedCall | None
    ) -> Finding:
        return replace(
            self._note(kind, fault, evidence),
            severity=Severity.WASTED,
            cause=fault.cause,
            related_call=retry.number if retry else None,
            tokens_lost=self.call.tokens + estimate_tokens(self.call.typed),
        )
