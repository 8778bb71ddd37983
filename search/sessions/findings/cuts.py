"""Notes the replies that were cut, if the agent went on without the rest."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from grepglass.search.model import Cause, Unit
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.file_roles import FileRole, is_by_product, role_of
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.changes.turns import Turn
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.findings.finding import Evidence, Finding, FindingKind, Severity
from grepglass.search.sessions.replay.hidden_lines import HiddenLine
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.sessions.shown import ranges_text
from grepglass.search.words import counted

_MOST_FILES_TRIED = 12


def is_own_limit(call: AuditedCall) -> bool:
    """Whether it was the agent's limit that cut the reply, and not the harness's."""
    if not call.request.is_limited or call.logged.spill:
        return False
    if call.command:
        return not call.parsed.says_capped
    length = max(len(call.parsed.rows or ()), call.text.count("\n") + 1)
    return length >= int(call.values[Role.LIMIT])


def cap_kind(call: AuditedCall) -> FindingKind:
    is_silent = not (call.parsed.says_capped or is_own_limit(call))
    return FindingKind.SILENT_CAP if is_silent else FindingKind.CAPPED


@dataclass(frozen=True)
class CutCall:
    call: AuditedCall
    replay: ReplaySummary | None
    turn: Turn
    seen: SeenIndex

    @property
    def was_cut(self) -> bool:
        """A ranking always ends somewhere, so its limit is no cut."""
        if self.call.kind in (None, ToolKind.SEARCH):
            return False
        if self._agreed and self._agreed.hidden is not None:
            return Cause.CAP in self._agreed.hidden
        call = self.call
        has_silent_cap = call.tool is not None and call.tool.behaviour.says_cap is False
        return call.says_capped or (has_silent_cap and call.fills_cap)

    def finding(self) -> Finding | None:
        if not (self._later or self.turn.is_finished) or self._is_followed_up:
            return None
        is_read = self.call.kind is ToolKind.READ or (self.replay and self.replay.counts_a_read)
        return self._partial_read() if is_read else self._cut_search()

    def _cut_search(self) -> Finding | None:
        path, missed = self._first_unseen() or (None, None)
        if self._agreed and self._agreed.hidden and not missed:
            return None
        call, gist = self.call, self._share_shown()
        how = ", by its own limit" if is_own_limit(call) else ""
        how = ", with no notice" if cap_kind(call) is FindingKind.SILENT_CAP else how
        finding = replace(
            self._note(cap_kind(call), gist),
            path=path,
            line=missed and missed.line,
            excerpt=missed.text if missed else "",
            rule=missed and missed.rule,
        )
        example = f" One that it never saw is {finding.target}." if path else ""
        order = (
            " Thread order chose what it got." if self._agreed and self._agreed.order_varies else ""
        )
        sentence = f"The search {gist}{how}, and the agent went on without the rest."
        return replace(finding, sentence=sentence + example + order)

    def _partial_read(self) -> Finding | None:
        """Note a read that the harness cut short. A range that the agent chose is no finding."""
        if is_own_limit(self.call) or len(self.call.shown.lines) != 1:
            return None
        ((path, lines),) = self.call.shown.lines.items()
        first_unread = lines[0][1] + 1
        if self.seen.of(path, self.turn.stop).at(first_unread).seen.was_shown:
            return None
        total = f" of {self._total:,}" if self._total else ""
        gist = f"showed {ranges_text(lines)}{total} in {path}"
        sentence = f"The read {gist}, and the agent went on without the rest."
        note = self._note(FindingKind.PARTIAL_READ, gist)
        return replace(note, sentence=sentence, path=path, line=first_unread)

    @property
    def _agreed(self) -> ReplaySummary | None:
        """The replay, if it agrees with the log. Any other gives only a rough count."""
        return self.replay if self.replay and self.replay.verified else None

    @property
    def _later(self) -> Sequence[AuditedCall]:
        return self.turn.calls[self.call.number + 1 - self.turn.start :]

    @property
    def _is_followed_up(self) -> bool:
        """Whether the agent opened the spill file, or searched again before it edited anything."""
        call, spill = self.call, self.call.logged.spill
        for later in self._later:
            if spill and os.path.basename(spill.path) in later.typed:
                return True
            if later.logged.edited:
                break
            if later.kind in SEARCHES and later.call != call.call and _narrows(later, call):
                return True
        return False

    def _first_unseen(self) -> tuple[str, HiddenLine] | None:
        """A line that was cut, best of all from a file that the agent then edited."""
        hidden = self._agreed.hidden_lines if self._agreed else {}
        edited = {each.name_of(path) for each in self._later for path in each.logged.edited}
        cut = {path: [e for e in own if e.cause is Cause.CAP] for path, own in hidden.items()}
        paths = [path for path, own in cut.items() if own and not is_by_product(path)]
        paths.sort(key=lambda path: (path not in edited, role_of(path, b"") is not FileRole.SOURCE))
        for path in islice(paths, _MOST_FILES_TRIED):
            file = self.seen.of(path, self.turn.stop, as_before=self.call.number)
            for each in cut[path]:
                if not (file.at(each.line) if each.line else file.state).seen.was_shown:
                    return path, each
        return None

    def _share_shown(self) -> str:
        if not self._agreed and self.call.rows is None:
            return "was cut"
        has_lines = any(row.line or row.text for row in self.call.parsed.rows or ())
        is_of_lines = self._agreed.unit is Unit.LINE if self._agreed else has_lines
        noun = ("match", "matches") if is_of_lines else ("file", "files")
        if self._total:
            about = "its " if self._is_exact else "about "
            return f"showed {self._shown:,} of {about}{counted(self._total, *noun)}"
        return f"stopped at {counted(self._shown, *noun)}" if self._shown else "was cut"

    @property
    def _is_exact(self) -> bool:
        replay = self.replay
        return not (replay and replay.hidden) or (replay.verified and replay.hidden_is_exact)

    @property
    def _shown(self) -> int:
        return self._agreed.shown if self._agreed else self.call.shown.count

    @property
    def _total(self) -> int | None:
        if self.replay and Cause.CAP in (hidden := self.replay.hidden or {}):
            return self._shown + hidden[Cause.CAP] + hidden.get(Cause.OFFSET, 0)
        # The harness's own count is of output lines, so it holds only if none of them is context.
        parsed = self.call.parsed
        logged = self.call.logged.total if len(parsed.rows or ()) == self._shown else None
        return next((n for n in (parsed.says_total, logged) if n and n > self._shown), None)

    def _note(self, kind: FindingKind, gist: str) -> Finding:
        is_logged = self.call.parsed.says_capped or self.call.parsed.fills_cap
        return Finding(
            kind=kind,
            severity=Severity.NOTE,
            call=self.call.number,
            evidence=Evidence.LOG if is_logged else Evidence.REPLAY,
            sentence="",
            gist=gist,
            cause=Cause.CAP,
        )


def _narrows(later: AuditedCall, call: AuditedCall) -> bool:
    """Whether a later call follows up a cut one. Any later search follows up a listing."""
    if call.kind is ToolKind.READ:
        return not set(later.paths).isdisjoint(call.paths)
    if call.kind is not ToolKind.GREP:
        return True
    return later.kind is ToolKind.GREP and not later.request.terms.isdisjoint(call.request.terms)
