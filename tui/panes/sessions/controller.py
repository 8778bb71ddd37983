"""The slow work behind the pane: reading a log, replaying it, and looking into one call."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.explain import why
from grepglass.search.logs import Session, SessionSummary
from grepglass.search.model import Call, Row
from grepglass.search.sessions import (
    Audit,
    AuditedCall,
    Auditor,
    Checkout,
    Finding,
    OpenedCall,
    checkout_of,
    load_summary,
    open_checkout,
)
from grepglass.tui.location import LineRange


@dataclass(frozen=True, slots=True)
class SessionSource:
    """Where the logs are, and the tree to replay them on."""

    home: Path | None = None
    named: Sequence[SessionSummary] = ()
    """The sessions that the user asked for, in place of those under `home`."""
    root: str | None = None
    at: str | None = None
    today: bool = False


@dataclass(frozen=True, slots=True)
class CallDetails:
    """What is known so far of the selected call."""

    call: AuditedCall
    finding: Finding | None = None
    opened: OpenedCall | None = None
    row: Row | None = None
    """The finding's target, or else the call's first result."""
    seen: Sequence[LineRange] = ()
    remedy: Call | None = None


class Trees:
    """Each stays open until the app ends, since another pane may still be showing it."""

    def __init__(self, project: Engine) -> None:
        self.project = project
        self._resources = ExitStack()

    def open(self, session: Session, source: SessionSource, cancel: CancelToken) -> Checkout:
        roots, folder = self.project.roots, source.root or session.cwd
        is_the_project = folder and (os.path.realpath(folder),) == roots.folders
        today = source.today and not source.at
        if is_the_project and not (session.prefix or roots.prefix):
            checkout = checkout_of(self.project, source.at, cancel, today=today)
        else:
            checkout = open_checkout(session, source.root, source.at, cancel, today=today)
        return self._resources.enter_context(checkout)

    def close(self) -> None:
        self._resources.close()


class AuditController:
    """A session on a tree. Everything here belongs in a worker."""

    def __init__(
        self, summary: SessionSummary, source: SessionSource, trees: Trees, cancel: CancelToken
    ) -> None:
        session = load_summary(summary)
        checkout = trees.open(session, source, cancel)
        self.engine, self.auditor = checkout.engine, Auditor(session, checkout)
        self.source, self._turn = source, threading.Lock()

    def audits(self, cancel: CancelToken) -> Iterator[Audit]:
        """Take in whatever the log has gained, and replay the calls that are due."""
        with self._turn:
            if (session := self.auditor.audit.session).has_changed():
                yield self.auditor.update(load_summary(session))
            yield from self.auditor.replay(cancel)

    def news(self, cancel: CancelToken) -> Iterator[Audit]:
        return self.audits(cancel) if self.auditor.audit.session.has_changed() else iter(())

    def study(
        self, call: AuditedCall, finding: Finding | None, cancel: CancelToken
    ) -> Iterator[CallDetails]:
        """The quickest facts first."""
        row = target_row(finding)
        study = self._at(CallDetails(call, finding), row)
        yield study
        if not call.kind:
            return
        opened = self.auditor.open(call, cancel)
        study = self._at(
            replace(study, opened=opened), row or next(iter(opened.reply.results), None)
        )
        yield study
        is_explicable = opened.reply.groups is not None or opened.reply.error
        if finding and finding.target and opened.engine and is_explicable:
            found = why(opened.engine, opened.call, finding.target, opened.reply, cancel)
            yield replace(study, remedy=found.remedy)

    def _at(self, study: CallDetails, row: Row | None) -> CallDetails:
        coverage = self.auditor.audit.coverage
        return replace(study, row=row, seen=coverage.ranges(row.path) if row else ())


def target_row(finding: Finding | None) -> Row | None:
    return Row(finding.path, finding.line) if finding and finding.path else None
