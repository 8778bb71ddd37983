"""Applies the rules to a session, and keeps their results while its log grows."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from grepglass.search.cancel import CancelToken
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.change import SessionChanges
from grepglass.search.sessions.changes.project import Project, WordIndex
from grepglass.search.sessions.changes.tracker import ChangeTracker
from grepglass.search.sessions.changes.turns import Turn, turns_of
from grepglass.search.sessions.context.costs import ContextUse
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.findings.consequences import denied, duplicate, left_behind
from grepglass.search.sessions.findings.cuts import CutCall
from grepglass.search.sessions.findings.denials import denials_in
from grepglass.search.sessions.findings.finding import Finding, FindingKind, Severity
from grepglass.search.sessions.findings.fruitless import FruitlessCall, is_fruitless
from grepglass.search.sessions.findings.misses import Misses
from grepglass.search.sessions.findings.retries import Retries
from grepglass.search.sessions.findings.traps import blind_edits, off_by_one
from grepglass.search.sessions.replay.replayer import Replayer, ReplayRun, ReplaySummary


class Investigator:
    """The auditor gives it each replay, and then has it `conclude` from them all."""

    def __init__(self, tracker: ChangeTracker) -> None:
        self.changes: SessionChanges | None = None
        """It is None until it has concluded once."""
        self._turns: Sequence[Turn] = ()
        self._retries: dict[AuditedCall, Retries] = {}
        """For each call that failed or was empty."""
        self._diagnoses: dict[AuditedCall, tuple[Retries, Finding | None]] = {}
        self._consequences: Sequence[Finding] = ()
        self._tracker, self._index = tracker, WordIndex()
        self._known: dict[Hashable, Finding | None] = {}

    def take(self, events: Iterable[object]) -> None:
        self._turns = turns_of(events)
        calls = ((call, turn) for turn in self._turns for call in turn.calls)
        self._retries = {call: Retries.of(call, turn) for call, turn in calls if is_fruitless(call)}

    def wants_replay(self, call: AuditedCall) -> bool:
        """Whether the call was fruitless, and the agent has done more since it was diagnosed."""
        return self._retries.get(call) != self._diagnoses.get(call, (None,))[0]

    def examine(self, call: AuditedCall, run: ReplayRun | None, cancel: CancelToken) -> None:
        """Experiments on a call's files, before the next replay moves them."""
        if retries := self._retries.get(call):
            self._diagnoses[call] = retries, FruitlessCall(retries, run, cancel).finding()

    def conclude(
        self,
        replayer: Replayer,
        replays: Mapping[int, ReplaySummary],
        seen: SeenIndex,
        cancel: CancelToken,
    ) -> None:
        """Follows the changes, and finds what came of each miss."""
        calls = [call for turn in self._turns for call in turn.calls]
        project = Project(replayer.tree, calls, self._index, cancel)
        changes = self._tracker.follow(self._turns, project, seen)
        misses, by_line = (
            Misses(replays, project, seen, replayer, cancel),
            dict[Hashable, Finding](),
        )
        for finding in filter(None, self._consequences_of(misses, changes, calls)):
            # One miss may have been left behind and also denied.
            first = by_line.setdefault(key := (finding.call, finding.target), finding)
            by_line[key] = replace(first, claim=first.claim or finding.claim)
        self._consequences, self.changes = list(by_line.values()), changes

    def findings(
        self, replays: Mapping[int, ReplaySummary], seen: SeenIndex, context: ContextUse
    ) -> tuple[Finding, ...]:
        """The worst come first. A call that misled the agent has no lesser finding of its own."""
        misled = {each.call for each in self._consequences if each.severity is Severity.MISLED}
        found, noted = list(self._consequences), set[Hashable]()
        for turn in self._turns:
            for call in (call for call in turn.calls if call.number not in misled):
                lesser = self._lesser(call, turn, replays.get(call.number), seen)
                for finding in filter(None, lesser):
                    if finding.severity is Severity.WASTED:
                        found.append(_with_cost(finding, call, context, noted))
                    elif (key := (finding.kind, call.typed, finding.target)) not in noted:
                        found.append(finding)
                        noted.add(key)
        return tuple(sorted(found, key=_rank))

    def _consequences_of(
        self, misses: Misses, changes: SessionChanges, calls: Sequence[AuditedCall]
    ) -> Iterator[Finding | None]:
        for use in changes.stranded:
            key = calls[use.before - 2], use.change.name, use.path, use.line, use.is_harmful
            yield self._once(key, partial(left_behind, use, calls, misses))
        for turn in self._turns:
            for edit in (each for each in changes.added if turn.start <= each.call < turn.stop):
                rule = partial(duplicate, edit, turn, misses)
                yield self._once((turn.calls[-1], edit.path, edit.definition), rule)
            for before, message in turn.words:
                looks = turn.calls[: before - turn.start]
                looks = [c for c in looks if message.subagent in (None, c.logged.subagent)]
                sought = {n for c in looks if c.kind is ToolKind.GREP for n in c.request.words}
                for denial in denials_in(message.text, sought) if looks else ():
                    rule = partial(denied, denial, looks, before, misses)
                    yield self._once((looks[-1], denial), rule)

    def _lesser(
        self, call: AuditedCall, turn: Turn, replay: ReplaySummary | None, seen: SeenIndex
    ) -> Iterator[Finding | None]:
        if call in self._diagnoses:
            yield self._diagnoses[call][1]
        elif retries := self._retries.get(call):
            yield self._once(retries, FruitlessCall(retries, None, CancelToken()).finding)
        elif (cut := CutCall(call, replay, turn, seen)).was_cut:
            yield self._once((call, turn.stop, turn.is_finished, replay is None), cut.finding)
        yield from off_by_one(call, turn)
        yield from blind_edits(call, seen)

    def _once(self, key: Hashable, rule: Callable[[], Finding | None]) -> Finding | None:
        """Run a rule, or reuse its result. `key` must hold all that could change that."""
        if key not in self._known:
            self._known[key] = rule()
        return self._known[key]


def _with_cost(
    finding: Finding, call: AuditedCall, context: ContextUse, counted: set[Hashable]
) -> Finding:
    """Calls that were made together share one request, which counts once."""
    request = call.logged.subagent, context.request_after(call)
    tokens = request[1] if request not in counted else 0
    counted.add(request)
    return replace(finding, tokens_lost=tokens or context.cost_of(call).tokens)


def _rank(finding: Finding) -> tuple[bool, int, int]:
    """A sort key: by severity and then by kind, though wasted calls stay in call order."""
    kind = 0 if finding.severity is Severity.WASTED else list(FindingKind).index(finding.kind)
    return finding.may_not_have_existed, list(Severity).index(finding.severity), kind
