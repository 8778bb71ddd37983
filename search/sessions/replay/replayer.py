"""Makes a logged call again on today's files, and keeps the few facts that findings need.

A reply holds the walk of the whole tree, so none is kept; opening a call replays it once more.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.logs.session import Session
from grepglass.search.model import Call, Cause, Failure, FlagKind, Reply, Row, Unit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.replay.differences import Difference, Reason, difference_of
from grepglass.search.sessions.replay.reconcile import Key, Reconciled, reconcile
from grepglass.search.sessions.replay.variants import Variant
from grepglass.search.sessions.trees.files import FilesAtCall
from grepglass.search.sessions.trees.paths import LogFolder

_REFUSALS = (ErrorKind.NOT_REPLAYED, ErrorKind.OUTSIDE_ROOTS)


@dataclass(frozen=True, slots=True)
class ReplaySummary:
    variant: Variant
    refusal: str | None = None
    """Why the call could not be replayed. All else is then empty."""
    unit: Unit = Unit.LINE
    shown: int = 0
    hidden: Mapping[Cause, int] | None = None
    """Counted against the logged reply, not the replayed one."""
    error: Failure | None = None
    order_varies: bool = False
    difference: Difference | None = None
    rows: tuple[Row, ...] | None = None
    """What the reply showed, where the log's text alone could not tell."""
    clipped: frozenset[Key] = frozenset()

    @property
    def verified(self) -> bool:
        """Whether the replay was compared with the log, and differs in nothing but order."""
        agrees = self.difference is None or self.difference.reason is Reason.ORDER
        return self.refusal is None and agrees


@dataclass(frozen=True, slots=True)
class ReplayRun:
    engine: Engine
    """It remembers its searches, so it is for experiments on this call alone."""
    variant: Variant
    fresh: Reply
    joined: Reconciled
    files: FilesAtCall


@dataclass(frozen=True, slots=True)
class Replayer:
    engine: Engine
    session: Session
    variants: Sequence[Variant]

    def files_at(self, audited: AuditedCall, cancel: CancelToken) -> FilesAtCall:
        """The files just before any call. They hold until this or `run` is next called."""
        return FilesAtCall(self.engine, audited.logged.time or self.session.updated)

    def local_call(self, audited: AuditedCall) -> Call:
        if not (audited.call and audited.tool and audited.kind):
            raise GrepglassError(ErrorKind.NOT_REPLAYED, "it is not a search or a read")
        folder = LogFolder(self.session.cwd or self.engine.roots.cwd)
        return folder.moved(audited.call, audited.tool, audited.logged.cwd, self.engine.roots.cwd)

    def run(self, audited: AuditedCall, cancel: CancelToken) -> ReplayRun:
        """Raises where the call cannot be replayed."""
        if audited.logged.text is None:
            raise GrepglassError(ErrorKind.NOT_REPLAYED, "the log has no reply to it")
        first = self._under(audited.variant, audited, cancel)
        if first.variant.is_assumed and not _agrees(first):
            for other in (
                v.profile for v in self.variants if v.profile is not first.variant.profile
            ):
                evidence = "only its replay gives the logged results"
                if other.tool_for(first.fresh.call):
                    rival = self._under(Variant(other, evidence), audited, cancel)
                    # An empty reply is too easy to agree with.
                    if _agrees(rival) and rival.fresh.rows and audited.rows:
                        return rival
        return first

    def difference(self, audited: AuditedCall, replayed: ReplayRun) -> Difference | None:
        return difference_of(
            audited, replayed.fresh, replayed.joined, self.session.version, replayed.files
        )

    def _under(self, variant: Variant, audited: AuditedCall, cancel: CancelToken) -> ReplayRun:
        files = self.files_at(audited, cancel)
        engine = files.engine.using(variant.profile).assuming_unchanged()
        fresh = engine.call(self.local_call(audited), cancel=cancel)
        if fresh.error and fresh.error.kind in _REFUSALS:
            raise GrepglassError(fresh.error.kind, fresh.error.message)
        return ReplayRun(engine, variant, fresh, reconcile(audited, fresh, cancel), files)

    def summary_of(self, audited: AuditedCall, replayed: ReplayRun) -> ReplaySummary:
        fresh, reply = replayed.fresh, replayed.joined.reply
        return ReplaySummary(
            replayed.variant,
            unit=reply.unit,
            shown=reply.shown,
            hidden=reply.hidden,
            error=fresh.error,
            order_varies=any(flag.kind is FlagKind.ORDER_VARIES for flag in fresh.flags),
            difference=self.difference(audited, replayed),
            rows=reply.rows if _lacks_numbers(audited, reply) else None,
            clipped=frozenset((row.path, row.line) for row in reply.rows if row.clipped),
        )


def _agrees(replayed: ReplayRun) -> bool:
    return not (replayed.joined.only_in_log or replayed.joined.only_in_replay)


def _lacks_numbers(audited: AuditedCall, reply: Reply) -> bool:
    rows = audited.rows
    return rows is None or (reply.unit is Unit.LINE and any(row.line is None for row in rows))
