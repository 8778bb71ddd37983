"""Judges one search: was it cut, wrongly empty, or a failure in disguise, and did that stand?"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Cause, Row, Unit
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.globs import GlobSet
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.candidate import Candidate
from grepglass.search.sessions.findings.coverage import Coverage
from grepglass.search.sessions.findings.finding import Evidence, FindingKind
from grepglass.search.sessions.findings.missed_matches import (
    KEPT,
    FileCategory,
    MissedMatch,
    defines,
    worth_of,
)
from grepglass.search.sessions.findings.ranking import clues_for
from grepglass.search.sessions.findings.timeline import AbsenceClaim, Timeline
from grepglass.search.sessions.replay.differences import Reason
from grepglass.search.sessions.replay.reconcile import NOT_LOGGED, PAGEABLE
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.words import counted

# An agent chooses these on purpose, so they are faults only once it draws the wrong conclusion.
_CHOSEN = (Cause.CASE, Cause.GLOB, Cause.OUTSIDE_PATH, Cause.OFFSET)
_SOON = 10
_WHERE = {
    Cause.EXCLUDED: "is excluded by the harness",
    Cause.IGNORED: "is ignored",
    Cause.DOTFILE: "is in a dotfile, which it skips",
    Cause.SYMLINK: "is behind a symbolic link",
    Cause.TOO_LARGE: "is in a file too large for it",
    Cause.BINARY: "is in a file that it takes for binary",
    Cause.ENCODING: "is in another encoding",
    Cause.ERROR: "was not searched",
    Cause.OFFSET: "comes before its offset",
    Cause.CAP: "comes past its cap",
}


def search_findings(
    call: AuditedCall, replay: ReplaySummary | None, story: Timeline, coverage: Coverage
) -> Iterator[Candidate]:
    said = story.said_after(call)
    if replay or said or _may_be_faulty(call):
        yield from _Search(call, replay, said, story, coverage).findings()


def _may_be_faulty(call: AuditedCall) -> bool:
    has_silent_cap = call.tool is not None and call.tool.behaviour.says_cap is False
    return has_silent_cap or (call.logged.exit_code or 0) > 1 or call.says_capped


@dataclass(frozen=True)
class _Search:
    call: AuditedCall
    replay: ReplaySummary | None
    said: AbsenceClaim | None
    story: Timeline
    coverage: Coverage

    def findings(self) -> Iterator[Candidate]:
        if self.call.is_empty:
            finding = self._failure() or self._empty_by_replay() or self._empty_by_log()
        elif self.call.reading.failed:
            return
        else:
            finding = self._cap() or self._out_of_scope()
        if finding:
            yield finding
            if finding.kind in (FindingKind.CAPPED, FindingKind.SILENT_CAP):
                yield from self._order(finding)

    def _cap(self) -> Candidate | None:
        reading, replay = self.call.reading, self.replay
        past = (replay.hidden or {}).get(Cause.CAP, 0) if replay else 0
        if replay and replay.hidden is not None and not past and not replay.difference:
            return None  # It was only just full.
        if not (reading.says_capped or reading.fills_cap or past):
            return None
        leads = [lead for lead in self._leads if lead.cause is Cause.CAP]
        lead = self._first_unseen(leads)
        if not self._cap_stands(lead) or (leads and not lead and past <= KEPT):
            return None
        is_plain = reading.says_capped or self._is_own_limit
        kind = FindingKind.CAPPED if is_plain else FindingKind.SILENT_CAP
        by_log = reading.says_capped or reading.fills_cap
        if by_log and lead and lead.is_newer:
            lead = None
        if lead and not lead.is_named and self._saw_definition:
            lead = replace(lead, is_definition=False)  # One more of many is no clue.
        evidence = Evidence.LOG if by_log else Evidence.REPLAY
        return self._finding(kind, evidence, self._cap_sentence(is_plain, past, lead), lead)

    def _cap_stands(self, lead: MissedMatch | None) -> bool:
        said = self.said
        if said and lead and lead.is_named and lead.is_definition and not self._saw_definition:
            return not self._is_retried_with_cap()
        if self._is_own_limit and not (said and said.names_it):
            return False
        if lead and lead.worth > FileCategory.SUPPORT and self._shows_real_files and not said:
            return False
        return not self.story.is_followed_up(self.call, said)

    def _is_retried_with_cap(self) -> bool:
        """Then the later call has the finding."""
        return any(later.says_capped for later in self.story.retries(self.call, self.said))

    @cached_property
    def _is_own_limit(self) -> bool:
        """Whether it was the agent's limit that cut the reply, and not the harness's."""
        call = self.call
        if not call.request.is_limited or call.logged.spill:
            return False
        if call.command:
            return not call.reading.says_capped
        return max(len(call.reading.rows or ()), call.text.count("\n")) >= int(
            call.values[Role.LIMIT]
        )

    def _cap_sentence(self, is_plain: bool, past: int, lead: MissedMatch | None) -> str:
        rows, total = self.call.reading.rows, self.call.reading.says_total
        shown = self.replay.shown if self.replay else self.call.shown.count
        if past and not self._differs_by(Reason.FILES):
            total = shown + past
        elif not (total and total > shown) and len(rows or ()) == shown:
            total = self.call.logged.total
        total = total if total and total > shown else None
        if not shown:
            start = "The reply was cut"
        elif total:
            start = f"The agent got {shown:,} of {counted(total, self._noun)}"
        else:
            start = f"The reply stopped at {counted(shown, self._noun)}"
        if self._is_own_limit:
            start += ", by the agent's own limit"
        elif not is_plain:
            start += ", with no notice" if total else ", exactly the cap, with no notice"
        if lead and (lead.is_named or lead.is_definition or past == 1):
            return f"{start}, and never saw {_place(lead.row)}."
        example = f"; it missed {_place(lead.row)}, for one" if lead else ""
        return f"{start}, and the search was never continued or narrowed{example}."

    @property
    def _noun(self) -> str:
        if self.replay:
            return "file" if self.replay.unit is Unit.FILE else "matching line"
        return (
            "matching line"
            if any(r.line or r.text for r in self.call.reading.rows or ())
            else "file"
        )

    def _order(self, cap: Candidate) -> Iterator[Candidate]:
        call, replay = self.call, self.replay
        by_log = call.request.is_threaded or (
            call.tool is not None and call.tool.behaviour.order is Order.THREADS
        )
        by_log = by_log and len(call.shown.paths) > 1
        if (replay.order_varies if replay else by_log) and not cap.may_not_have_existed:
            sentence = "Which results survive this cap depends on thread order"
            if self._differs_by(Reason.ORDER):
                sentence += ", and the replay kept others"
            evidence = Evidence.LOG if by_log else Evidence.REPLAY
            kind = FindingKind.ORDER_VARIES
            yield replace(cap, kind=kind, evidence=evidence, sentence=f"{sentence}.", clues=())

    def _differs_by(self, reason: Reason) -> bool:
        difference = self.replay.difference if self.replay else None
        return difference is not None and difference.reason is reason

    def _failure(self) -> Candidate | None:
        call, error = self.call, self.replay.error if self.replay else None
        status = call.logged.exit_code or 0
        # Probing for a path, as `ls docs 2>/dev/null` does, asks whether it is there.
        is_probe = call.kind is not ToolKind.GREP and (not error or error.kind is ErrorKind.MISSING)
        if not (error or status > 1) or is_probe or any(self.story.retries(call, self.said)):
            return None
        reason = " ".join(error.message.split()) if error else f"exit status {status}"
        sentence = f"The search failed, but its reply read as no matches: {reason.rstrip('.')}."
        if lead := self._first_unseen([own for own in self._leads if not own.is_newer]):
            sentence += f" It missed {_place(lead.row)}."
        evidence = Evidence.LOG if status > 1 else Evidence.REPLAY
        finding = self._finding(FindingKind.SILENT_FAILURE, evidence, sentence, lead)
        is_doubtful = status <= 1 and self.replay is not None and self.replay.error_is_newer
        return replace(finding, cause=Cause.ERROR, may_not_have_existed=is_doubtful)

    def _empty_by_replay(self) -> Candidate | None:
        said, is_denied = self.said, self.said is not None and self.said.names_it
        leads = [lead for lead in self._leads if is_denied or not self._is_chosen(lead)]
        is_recovered = any(map(self._was_seen, leads)) or any(self.story.retries(self.call, said))
        lead = self._first_unseen(leads)
        if not lead or (is_recovered and not (is_denied and lead.is_definition)):
            return None
        sentence = f"The reply was empty, but {self._missed(lead)}."
        return self._finding(FindingKind.FALSE_EMPTY, Evidence.REPLAY, sentence, lead)

    def _is_chosen(self, lead: MissedMatch) -> bool:
        """Whether the agent left it out on purpose. A glob that names the file did not."""
        if lead.cause is Cause.GLOB and (glob := self.call.values.get(Role.GLOB)):
            with suppress(GrepglassError):
                return not GlobSet([glob]).last_match(lead.row.path, False) or glob[0] == "!"
        return lead.cause in _CHOSEN

    def _empty_by_log(self) -> Candidate | None:
        """The agent denied it, and then a call showed it in a file that it had not written."""
        call, said, terms = self.call, self.said, self.call.request.terms
        if not (said and said.names_it and call.kind is ToolKind.GREP):
            return None
        if any(self.story.retries(call, said)):
            return None
        for later in self.story.calls[said.after : said.after + _SOON]:
            if later.logged.edited or (later.command and not later.kind):
                return None
            if not (later.kind and _has_all(later.text, terms)):
                continue
            alike = (r for r in later.reading.rows or () if _has_all(r.text, terms))
            for row in (replace(row, path=later.name_of(row.path)) for row in alike):
                if call.covers(row.path):
                    sentence = f"The reply was empty, but call {later.number} later showed"
                    finding = self._finding(
                        FindingKind.FALSE_EMPTY, Evidence.LOG, f"{sentence} {_place(row)}.", None
                    )
                    return replace(finding, path=row.path, line=row.line)
        return None

    def _out_of_scope(self) -> Candidate | None:
        if not (self.said and self.said.names_it) or self._saw_definition:
            return None
        leads = [
            lead
            for lead in self._leads
            if lead.is_definition and lead.cause not in (*PAGEABLE, Cause.ERROR)
        ]
        if not (lead := self._first_unseen(leads)):
            return None
        sentence = f"The search showed other matches, but {self._missed(lead)}."
        return self._finding(FindingKind.OUT_OF_SCOPE, Evidence.REPLAY, sentence, lead)

    def _missed(self, lead: MissedMatch) -> str:
        place = _place(lead.row)
        if self.replay and (near := self.replay.near.get(lead.cause)):
            is_misread = lead.cause is Cause.GLOB and not self._is_chosen(lead)
            aside = ", which this tool does not read as it was meant" * is_misread
            return f"{place} matches {near.partition(' ')[2]}{aside}"
        if lead.rule == NOT_LOGGED:
            return f"the same call finds {place} in replay"
        rule = ""
        if lead.rule and lead.cause is not Cause.CAP:
            rule = f" by {lead.rule}" if lead.cause is Cause.IGNORED else f" ({lead.rule})"
        return f"{place} matches and {_WHERE[lead.cause]}{rule}"

    @cached_property
    def _leads(self) -> Sequence[MissedMatch]:
        """Those of replay, less what the agent itself wrote afterwards."""
        leads = self.replay.leads if self.replay else ()
        return [lead for lead in leads if not (lead.is_newer and self._was_written(lead.row))]

    @property
    def _shows_real_files(self) -> bool:
        return any(worth_of(path) <= FileCategory.SUPPORT for path in self.call.shown.paths)

    @property
    def _saw_definition(self) -> bool:
        names = self.said.denial.names if self.said else frozenset()
        names = names or self.call.request.terms
        return any(defines(row.text, names) for row in self.call.rows or ())

    def _was_written(self, row: Row) -> bool:
        return any(
            row.path in map(edit.name_of, edit.logged.edited)
            and row.text.strip() in edit.typed.replace('\\"', '"')
            for edit in self.story.edits_after(self.call)
        )

    def _was_seen(self, lead: MissedMatch) -> bool:
        until = self.said.after if self.said else len(self.story.calls)
        path = lead.row.path
        showing = self.coverage.calls_showing(path, lead.row.line)
        # A file's name in a listing does not tell that it holds a match.
        return any(
            self.call.kind is not ToolKind.GREP
            or call.kind is ToolKind.GREP
            or lead.row.line
            or path in call.shown.lines
            for call in showing
            if call.number <= until and call is not self.call
        )

    def _first_unseen(self, leads: Sequence[MissedMatch]) -> MissedMatch | None:
        unseen = sorted(leads, key=lambda lead: lead.is_newer)
        return next((lead for lead in unseen if not self._was_seen(lead)), None)

    def _finding(
        self, kind: FindingKind, evidence: Evidence, sentence: str, lead: MissedMatch | None
    ) -> Candidate:
        clues = clues_for(self.story, self.call, self.said, lead)
        finding = Candidate(kind, self.call, evidence, sentence, clues=clues)
        if kind in (FindingKind.CAPPED, FindingKind.SILENT_CAP):
            finding = replace(finding, cause=Cause.CAP)
        return finding.pointing_at(lead) if lead else finding


def _has_all(text: str, terms: frozenset[str]) -> bool:
    return all(map(text.lower().__contains__, terms))


def _place(row: Row) -> str:
    return f"{row.path}:{row.line}" if row.line else row.path
