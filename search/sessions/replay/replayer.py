"""Makes a logged call again on today's files, and keeps the few facts that findings need.

A reply holds the walk of the whole tree, so none is kept; opening a call replays it once more.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.explain.near_misses import find_near_misses
from grepglass.search.logs.session import Session
from grepglass.search.model import Call, Cause, Failure, FlagKind, Reply, Row, Unit
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.missed_matches import MissedMatch, MissRanker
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
    error_is_newer: bool = False
    """The replay lacks a path that may have been removed since."""
    order_varies: bool = False
    difference: Difference | None = None
    leads: tuple[MissedMatch, ...] = ()
    near: Mapping[Cause, str] = field(default_factory=dict)
    """For an empty reply, what each near miss would have found: "3 if case is ignored"."""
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

    def examine(
        self, audited: AuditedCall, names: frozenset[str], cancel: CancelToken
    ) -> ReplaySummary:
        """`names` are what the agent went on to deny."""
        try:
            return self._examine(audited, self.run(audited, cancel), names, cancel)
        except GrepglassError as error:
            return ReplaySummary(audited.variant, error.message)

    def difference(self, audited: AuditedCall, replayed: ReplayRun) -> Difference | None:
        sifter = self._sifter(audited, frozenset())
        return difference_of(audited, replayed.fresh, replayed.joined, self.session.version, sifter)

    def _under(self, variant: Variant, audited: AuditedCall, cancel: CancelToken) -> ReplayRun:
        files = self.files_at(audited, cancel)
        engine = files.engine.using(variant.profile).assuming_unchanged()
        fresh = engine.call(self.local_call(audited), cancel=cancel)
        if fresh.error and fresh.error.kind in _REFUSALS:
            raise GrepglassError(fresh.error.kind, fresh.error.message)
        return ReplayRun(engine, variant, fresh, reconcile(audited, fresh, cancel), files)

    def _sifter(self, audited: AuditedCall, names: frozenset[str]) -> MissRanker:
        time, log = audited.logged.time or self.session.updated, os.path.realpath(self.session.path)
        return MissRanker(self.engine.roots.cwd, time, audited.request.terms, names, log)

    def _examine(
        self, audited: AuditedCall, replayed: ReplayRun, names: frozenset[str], cancel: CancelToken
    ) -> ReplaySummary:
        fresh, reply, sifter = replayed.fresh, replayed.joined.reply, self._sifter(audited, names)
        is_search = audited.kind is not ToolKind.READ
        is_suspect = names or (is_search and (reply.capped or audited.is_empty))
        leads = sifter.best_of_groups(reply.groups or (), cancel) if is_suspect else []
        near: dict[Cause, str] = {}
        if is_search and audited.is_empty:
            # To the agent, a grep that failed in silence was an empty one.
            as_read = replace(fresh, error=None) if audited.kind is ToolKind.GREP else fresh
            for miss in find_near_misses(replayed.engine, as_read, cancel).misses:
                if miss.call:
                    near[miss.cause] = str(miss)
                    rows = replayed.engine.call(miss.call, cancel=cancel).results
                    leads += sifter.best((row, miss.cause, None) for row in rows)
            if Cause.ARGUMENTS in near:
                leads = [lead for lead in leads if lead.cause is not Cause.ERROR]
        is_missing = fresh.error is not None and fresh.error.kind is ErrorKind.MISSING
        return ReplaySummary(
            replayed.variant,
            unit=reply.unit,
            shown=reply.shown,
            hidden=reply.hidden,
            error=fresh.error,
            error_is_newer=is_missing
            and any(sifter.is_newer(audited.name_of(path)) for path in audited.request.paths),
            order_varies=any(flag.kind is FlagKind.ORDER_VARIES for flag in fresh.flags),
            difference=self.difference(audited, replayed),
            leads=tuple(leads),
            near=near,
            rows=reply.rows if _lacks_numbers(audited, reply) else None,
            clipped=frozenset((row.path, row.line) for row in reply.rows if row.clipped),
        )


def _agrees(replayed: ReplayRun) -> bool:
    return not (replayed.joined.only_in_log or replayed.joined.only_in_replay)


def _lacks_numbers(audited: AuditedCall, reply: Reply) -> bool:
    rows = audited.rows
    return rows is None or (reply.unit is Unit.LINE and any(row.line is None for row in rows))
