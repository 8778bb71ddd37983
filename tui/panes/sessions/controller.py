"""The slow work behind an open session: reading its log, replaying it, and opening its calls."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.explain import why
from grepglass.search.logs import SessionSummary
from grepglass.search.model import Call, Row
from grepglass.search.pipeline import ToolKind
from grepglass.search.sessions import (
    Audit,
    AuditedCall,
    Auditor,
    Finding,
    OpenedCall,
    PatchCoverage,
    load_summary,
    open_checkout,
    read_patch,
)
from grepglass.tui.location import FileLocation
from grepglass.tui.panes.sessions.source import SessionSource


@dataclass(frozen=True, slots=True)
class CallDetails:
    """What is known so far about the selected call."""

    call: AuditedCall
    finding: Finding | None = None
    opened: OpenedCall | None = None
    location: FileLocation | None = None
    """The file to show beside the call. With none, the logged reply is shown."""
    remedy: Call | None = None
    is_loading: bool = False


class AuditController:
    """One session and its tree. Making one, and every method, belongs in a worker."""

    def __init__(
        self,
        summary: SessionSummary,
        source: SessionSource,
        checkouts: ExitStack,
        cancel: CancelToken,
    ) -> None:
        """`checkouts` keeps the tree open, since another pane may still show it later."""
        session = load_summary(summary, source.profile, source.root)
        checkout = open_checkout(session, source.root, source.at, cancel, today=source.today)
        checkouts.enter_context(checkout)
        self.source, self.auditor = source, Auditor(session, checkout)
        self.engine = checkout.engine
        """The engine on today's files, if there is a tree."""
        self._replay_lock = threading.Lock()

    def audits(self, cancel: CancelToken) -> Iterator[Audit]:
        """Take in whatever the log has gained, and replay the calls that are due."""
        with self._replay_lock:
            if (session := self.auditor.audit.session).has_changed():
                yield self.auditor.update(
                    load_summary(session, self.source.profile, self.source.root)
                )
            yield from self.auditor.replay(cancel)

    def details_of(
        self, call: AuditedCall, finding: Finding | None, cancel: CancelToken
    ) -> Iterator[CallDetails]:
        """Yield the call with its reply and its file, and then again once it has a remedy."""
        opened = self.auditor.audit.open_call(call, cancel) if call.kind else None
        row = target_row(finding) or self._first_row(call, opened)
        location = self.locate(row, call, cancel) if row else None
        details = CallDetails(call, finding, opened, location, finding.remedy if finding else None)
        yield details
        if not (finding and finding.target and opened and opened.engine) or details.remedy:
            return
        if opened.reply.groups is not None or opened.reply.error:
            found = why(opened.engine, opened.call, finding.target, opened.reply, cancel)
            yield replace(details, remedy=found.remedy)

    def locate(
        self, row: Row, call: AuditedCall | None, cancel: CancelToken
    ) -> FileLocation | None:
        """Find a file as it was at a call, or as it is today, with the lines that the agent saw."""
        try:
            if not (
                engine := self.auditor.audit.engine_at(call.number, cancel) if call else self.engine
            ):
                return None
            engine.open(row.path)
        except GrepglassError:
            return None
        audit = self.auditor.audit
        seen = audit.seen.of(row.path, as_before=call.number if call else None).ranges
        if row.line is None and seen:
            row = replace(row, line=seen[0][0])
        note = f"at call {call.number}" if call and self.is_rebuilt(engine) else "today"
        doubt = audit.tree.doubt_about(row.path, call.number) if call and audit.tree else ""
        warning = f"The agent's file may have differed: {doubt}." if doubt else ""
        return FileLocation(engine, row, seen, note, warning)

    def is_rebuilt(self, engine: Engine) -> bool:
        """Tell whether an engine is on a copy of the files as they were, and not on today's."""
        return self.engine is not None and engine.roots.cwd != self.engine.roots.cwd

    def patch_coverage(self, patch: str, cancel: CancelToken) -> PatchCoverage:
        changes = read_patch(patch, self.engine.roots.cwd if self.engine else ".", cancel)
        for _ in self.audits(cancel):  # Replay tells what some replies showed.
            pass
        return self.auditor.audit.patch_coverage(changes, cancel)

    def _first_row(self, call: AuditedCall, opened: OpenedCall | None) -> Row | None:
        if not opened:
            edited = call.logged.edited
            return Row(call.name_of(edited[0])) if edited else None
        replay = self.auditor.audit.replays.get(call.number)
        if call.kind is ToolKind.READ and replay and not replay.verified:
            return None  # Our copy of the file is not what the agent read, but its reply is.
        return next((row for row in opened.reply.results if not row.folder), None)


def target_row(finding: Finding | None) -> Row | None:
    return Row(finding.path, finding.line) if finding and finding.path else None
