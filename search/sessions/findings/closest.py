"""Finds the calls that came closest to a line that the agent never saw, and why each missed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import GrepglassError
from grepglass.search.explain.explanation import Explanation, why
from grepglass.search.model import Cause, Reply
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.changes.closeness import is_compound
from grepglass.search.sessions.context.places import FilePlace, NearCall, lines_in
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.findings.failures import logged_failure
from grepglass.search.sessions.findings.remedies import as_the_agent_would_call
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.replay.hidden_groups import NOT_LOGGED
from grepglass.search.sessions.replay.replayer import Replayer, ReplayRun
from grepglass.search.sessions.shown import merged, ranges_text
from grepglass.search.words import counted

_TRIES_FOR_EACH_ANSWER = 4
_REPLAYS_KEPT = 12
_FAR = (Cause.NO_MATCH, Cause.MISSING, Cause.OUTSIDE_ROOTS)
_VAGUE = (Cause.OUTSIDE_PATH, Cause.ERROR, Cause.GLOB, Cause.ARGUMENTS)
"""These say little, unless the call was looking for the target."""


def explain_miss(
    call: AuditedCall, run: ReplayRun, place: FilePlace, cancel: CancelToken, *, with_remedy: bool
) -> Explanation:
    """Why a logged call did not show a place in its files. Findings get their causes here."""
    reply = run.joined.reply
    found = why(run.engine, reply.call, str(place), reply, cancel, with_remedy=with_remedy)
    if found.cause not in _FAR and (failure := _failure_of(call, place)):
        # A change to a call that works in replay is not known to mend its failure.
        found = replace(failure, remedy=None if run.fresh.shown else found.remedy)
    elif found.cause is Cause.ERROR and (found.rule == NOT_LOGGED or _shows(run.fresh, place)):
        sentence = f"A replay shows {place}, but the logged reply lacks it."
        return Explanation(False, sentence, Cause.ERROR, NOT_LOGGED)
    elif found.cause is Cause.NO_MATCH and not call.command:
        return replace(
            _no_match(place), remedy=as_the_agent_would_call(found.remedy, call, run.engine)
        )
    sentence = LogFolder(run.engine.roots.cwd).without_folder(found.sentence)
    remedy = as_the_agent_would_call(found.remedy, call, run.engine)
    return replace(found, sentence=sentence, remedy=remedy)


@dataclass(frozen=True, slots=True)
class ClosestCalls:
    """Finds which of some calls came closest to showing a place, and why they missed it."""

    calls: Sequence[AuditedCall]
    seen: SeenIndex
    replayer: Replayer | None
    cancel: CancelToken
    _runs: dict[AuditedCall, ReplayRun | None] = field(default_factory=dict)
    _files_to_ask: dict[AuditedCall, set[str]] = field(default_factory=dict)
    """For a call that has been replayed, the files that it hid lines of or that are in doubt."""

    def to(self, place: FilePlace, most: int) -> list[NearCall]:
        """The closest come first. With a tree, the first has a remedy if one is known.

        A search that would have shown the place is closest. Next are the calls that showed nearby
        lines, and last those that may have missed it, or were looking elsewhere.
        """
        searches = [call for call in self.calls if call.kind in SEARCHES]
        explained = self._explained_searches(place, searches, most * _TRIES_FOR_EACH_ANSWER)
        explained.sort(key=lambda near: near.explanation.cause is Cause.NO_MATCH)
        certain = [near for near in explained if _is_certain(near)]
        neighbours = [self._refined(near, place) for near in self._neighbours(place)[:most]]
        by_call: dict[AuditedCall, NearCall] = {}
        for near in (*certain, *neighbours, *explained, *self._failed_reads(place)):
            by_call.setdefault(near.call, near)
        closest = list(by_call.values())[:most]
        if closest and closest[0].is_replayed:
            remedied = self._by_replay(closest[0].call, place, with_remedy=True) or closest[0]
            found = replace(closest[0].explanation, remedy=remedied.explanation.remedy)
            closest[0] = replace(closest[0], explanation=found)
        return closest

    def _explained_searches(
        self, place: FilePlace, searches: Sequence[AuditedCall], most: int
    ) -> list[NearCall]:
        """The likeliest searches that missed the place for a reason, in that order."""
        able = (call for call in searches if _relevance(call, place) or call.covers(place.path))
        tried = sorted(able, key=lambda c: (-_relevance(c, place), not c.says_capped, -c.number))
        # The files are rebuilt most cheaply in call order.
        in_order = sorted(tried[:most], key=lambda call: call.number)
        found = {call: self._by_replay(call, place) or _by_log(call, place) for call in in_order}
        return [near for call in tried[:most] if (near := found[call]) and _is_near(near, place)]

    def _failed_reads(self, place: FilePlace) -> Iterator[NearCall]:
        for call in self.calls:
            if call.kind is ToolKind.READ and place.path in call.paths and call.parsed.failed:
                near = self._by_replay(call, place) or _by_log(call, place)
                if near and not near.explanation.seen:
                    yield near

    def _refined(self, neighbour: NearCall, place: FilePlace) -> NearCall:
        """Adds why the call did not also show the place."""
        near = self._by_replay(neighbour.call, place)
        if not near or near.explanation.seen or near.explanation.cause is Cause.MISSING:
            return neighbour
        sentence = f"{near.explanation.sentence} {neighbour.explanation.sentence}"
        return replace(near, explanation=replace(near.explanation, sentence=sentence))

    def _neighbours(self, place: FilePlace) -> list[NearCall]:
        if not (line := place.line):
            return []
        numbers: dict[AuditedCall, list[int]] = {}
        for showing in self.seen.of(place.path, lines=place.lines).showings:
            if (
                (call := showing.stay.entry.call) in self.calls
                and call
                and not showing.stay.entry.is_own
            ):
                for first, last, _ in showing.spans:
                    numbers.setdefault(call, []).extend(range(first, last + 1))
        distances = {call: min(abs(n - line) for n in own) for call, own in numbers.items()}
        near = []
        for call in sorted(numbers, key=lambda call: (distances[call], call.number)):
            ranges = merged((number, number) for number in numbers[call])
            nearest = min(ranges, key=lambda ends: min(abs(end - line) for end in ends))
            away = counted(distances[call], "line")
            sentence = f"It showed {ranges_text([nearest])}, {away} away."
            cause = Cause.OFFSET if line < ranges[0][0] else Cause.CAP
            explanation = Explanation(
                False, sentence, cause if call.kind is ToolKind.READ else None
            )
            near.append(NearCall(call, explanation, is_replayed=False))
        return near

    def _by_replay(
        self, call: AuditedCall, place: FilePlace, *, with_remedy: bool = False
    ) -> NearCall | None:
        """None where replay cannot tell: the call is refused, or the line was not there then."""
        if not (then := self._as_it_was(place, call)):
            return None
        no_match = NearCall(call, _no_match(place), is_replayed=True)
        is_unrelated = _is_unrelated(call, then)
        if is_unrelated and place.path not in self._files_to_ask.get(call, {place.path}):
            return no_match
        if not (run := self._run_of(call)) or place.path in run.files.unknown:
            return None
        if (groups := run.joined.reply.groups) is not None:
            self._files_to_ask[call] = set(run.files.unknown).union(*(g.files() for g in groups))
            if is_unrelated and not any(g.holds(then.path, then.line, self.cancel) for g in groups):
                return no_match
        found = explain_miss(call, run, then, self.cancel, with_remedy=with_remedy)
        if then.line != place.line:
            found = replace(
                found, sentence=f"{found.sentence} That line later became {place.line}."
            )
        return NearCall(call, found, is_replayed=True)

    def _run_of(self, call: AuditedCall) -> ReplayRun | None:
        """Replay a call. The latest replays are kept, as a patch's lines lead to the same calls."""
        if self.replayer and call.kind and call not in self._runs:
            if len(self._runs) >= (_REPLAYS_KEPT if self.replayer.is_lasting else 1):
                del self._runs[next(iter(self._runs))]
            try:
                self._runs[call] = self.replayer.run(call, self.cancel)
            except GrepglassError:
                self._runs[call] = None
        return self._runs.get(call)

    def _as_it_was(self, place: FilePlace, call: AuditedCall) -> FilePlace | None:
        if not (place.line and place.lines and self.replayer):
            return place
        line = self.seen.line_in(place.path, place.line, place.lines, call.number)
        then = lines_in(self.replayer.tree.text_of(place.path, call.number))
        return FilePlace(place.path, line, then) if line else None


def _is_unrelated(call: AuditedCall, place: FilePlace) -> bool:
    """Whether a search of that file has nothing to do with the line, so `why` need not be asked."""
    if call.kind is not ToolKind.GREP or not place.line or not call.covers(place.path):
        return False
    shares_a_name = any(term in place.text.lower() for term in call.request.terms)
    if call.parsed.failed or (call.is_empty and shares_a_name):
        return False
    return not call.request.may_match(place.text, in_any_case=True)


def _no_match(place: FilePlace) -> Explanation:
    return Explanation(False, f"Its pattern does not match {place}.", Cause.NO_MATCH)


def _shows(reply: Reply, place: FilePlace) -> bool:
    rows = (row for row in reply.rows if row.path == place.path)
    return any(place.line is None or row.line in (None, place.line) for row in rows)


def _by_log(call: AuditedCall, place: FilePlace) -> NearCall | None:
    is_aimed_at_it = _relevance(call, place) or place.path in call.paths
    if is_aimed_at_it and (explanation := _failure_of(call, place)):
        return NearCall(call, explanation, is_replayed=False)
    if call.says_capped and call.covers(place.path):
        sentence = "It searched there and was capped, so it may have been cut off."
        return NearCall(call, Explanation(False, sentence), is_replayed=False)
    return None


def _is_near(near: NearCall, place: FilePlace) -> bool:
    found = near.explanation
    if found.cause is Cause.NO_MATCH and near.call.kind is ToolKind.GREP:
        # It looked for a name on that line, with more around it than the line has.
        return any(is_compound(name) and name in place.text for name in near.call.request.names)
    if found.seen or found.cause in _FAR:
        return False
    return found.cause not in _VAGUE or _relevance(near.call, place) > 0


def _is_certain(near: NearCall) -> bool:
    """Whether the call was a search of contents that only a rule, a cap or a mistake defeated."""
    is_a_listing = near.call.kind in (ToolKind.FIND, ToolKind.LIST)
    return not is_a_listing and near.explanation.cause not in (None, Cause.NO_MATCH, *_VAGUE)


def _relevance(call: AuditedCall, place: FilePlace) -> int:
    """The length of the longest name that the call looked for, and the line or its path holds."""
    text = f"{place.path} {place.text}".lower()
    return max((len(term) for term in call.request.terms if term in text), default=0)


def _failure_of(call: AuditedCall, place: FilePlace) -> Explanation | None:
    """Explain a failed call from its logged error, whatever its replay did."""
    if not (failure := logged_failure(call)):
        return None
    sentence = f"The call failed, so {place} never came back. The fault was {failure.fault.label}."
    return Explanation(False, f"{sentence} It said “{failure.message}”.", failure.fault.cause)
