"""Finds the calls that came closest to a line that the agent never saw, and why each missed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.explain.explanation import Explanation, why
from grepglass.search.model import Cause, Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.text import line_text
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.findings.alignment import LineAligner
from grepglass.search.sessions.findings.coverage import Coverage
from grepglass.search.sessions.findings.failures import logged_failure
from grepglass.search.sessions.findings.remedies import as_the_agent_would_call
from grepglass.search.sessions.replay.replayer import Replayer
from grepglass.search.sessions.shown import merged, ranges_text
from grepglass.search.words import counted

_TRIES_FOR_EACH_ANSWER = 4
_LARGEST_FILE = 8 * 1024 * 1024
_FAR = (Cause.NO_MATCH, Cause.MISSING, Cause.OUTSIDE_ROOTS)
_VAGUE = (Cause.OUTSIDE_PATH, Cause.ERROR, Cause.GLOB, Cause.ARGUMENTS)
"""These say little, unless the call was looking for the target."""


@dataclass(frozen=True, slots=True)
class NearCall:
    call: AuditedCall
    explanation: Explanation
    is_replayed: bool


@dataclass(frozen=True, slots=True)
class FilePlace:
    """A file, or one of its lines."""

    path: str
    line: int | None = None
    lines: Sequence[str] | None = None
    """The version of the file that `line` counts in, if we have it."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def text(self) -> str:
        return "".join(self.lines[self.line - 1 : self.line]) if self.lines and self.line else ""


def lines_of(path: str, engine: Engine, cancel: CancelToken) -> list[str] | None:
    """None if the file is absent, is not text, or is too large to compare by its text."""
    try:
        file = engine.open(path)
    except GrepglassError:
        return None
    return list(map(line_text, file.lines(cancel=cancel))) if file.size <= _LARGEST_FILE else None


@dataclass(frozen=True, slots=True)
class ClosestCalls:
    coverage: Coverage
    replayer: Replayer | None
    cancel: CancelToken

    def to(self, place: FilePlace, most: int) -> list[NearCall]:
        """The closest come first. With a tree, the first has a remedy."""
        by_log = {near.call: near for near in self._by_log(place)}
        if not self.replayer:
            return list(by_log.values())[:most]
        tried = self._likeliest(place, list(by_log))[: most * _TRIES_FOR_EACH_ANSWER]
        # The files are rebuilt most cheaply in call order.
        found = {call: self._by_replay(call, place) for call in sorted(tried, key=_number)}
        near = [
            each
            for call in tried
            if (each := found[call] or by_log.get(call)) and self._is_near(each, place)
        ]
        closest = sorted(near, key=_vagueness)[:most]
        if closest and closest[0].is_replayed:
            closest[0] = self._by_replay(closest[0].call, place, with_remedy=True) or closest[0]
        return closest

    def _by_log(self, place: FilePlace) -> Iterator[NearCall]:
        """Failed searches for it, then calls that showed nearby lines, then capped searches."""
        searches = [call for call in self.coverage.calls if call.kind in SEARCHES]
        for call in searches:
            if _is_related(call, place) and (explanation := _failure_of(call, place)):
                yield NearCall(call, explanation, is_replayed=False)
        neighbours = self._neighbours(place)
        yield from neighbours
        listed = {near.call for near in neighbours}
        for call in searches:
            if call not in listed and call.says_capped and call.covers(place.path):
                sentence = "It searched there and was capped, so it may have been cut off."
                yield NearCall(call, Explanation(False, sentence), is_replayed=False)

    def _neighbours(self, place: FilePlace) -> list[NearCall]:
        if not (line := place.line):
            return []
        numbers: dict[AuditedCall, list[int]] = {}
        for number, showings in self.coverage.lines_shown(place.path, place.lines).items():
            for shown in showings:
                numbers.setdefault(shown.call, []).append(number)
        distances = {call: min(abs(n - line) for n in own) for call, own in numbers.items()}
        near = []
        for call in sorted(numbers, key=lambda call: (distances[call], call.number)):
            ranges = merged((number, number) for number in numbers[call])
            sentence = f"It showed {ranges_text(ranges)}, {counted(distances[call], 'line')} away."
            cause = Cause.OFFSET if line < ranges[0][0] else Cause.CAP
            explanation = Explanation(
                False, sentence, cause if call.kind is ToolKind.READ else None
            )
            near.append(NearCall(call, explanation, is_replayed=False))
        return near

    def _likeliest(self, place: FilePlace, hinted: Sequence[AuditedCall]) -> list[AuditedCall]:
        ranks = {call: rank for rank, call in enumerate(hinted)}

        def could_reach(call: AuditedCall) -> bool:
            if call in ranks or _is_related(call, place):
                return True
            if call.kind is ToolKind.READ and not call.may_show(place.path):
                return False
            return call.kind is not None and call.covers(place.path)

        def unlikeliness(call: AuditedCall) -> tuple[bool, int, int]:
            is_nearest = ranks.get(call) == 0
            is_likely = is_nearest or _is_related(call, place)
            return not is_likely, ranks.get(call, len(ranks)), -call.number

        return sorted(filter(could_reach, self.coverage.calls), key=unlikeliness)

    def _by_replay(
        self, call: AuditedCall, place: FilePlace, *, with_remedy: bool = False
    ) -> NearCall | None:
        """None where replay cannot tell: the call is refused, or the line was not there then."""
        if not (self.replayer and call.kind):
            return None
        try:
            run = self.replayer.run(call, self.cancel)
        except GrepglassError:
            return None
        if place.path in run.files.unknown or not (then := self._as_it_was(place, run.engine)):
            return None
        reply = run.joined.reply
        found = why(run.engine, reply.call, str(then), reply, self.cancel, with_remedy=with_remedy)
        if found.cause not in _FAR and (failure := _failure_of(call, then)):
            # A change to a call that works in replay is not known to mend its failure.
            found = replace(failure, remedy=None if run.fresh.shown else found.remedy)
        remedy = as_the_agent_would_call(found.remedy, call, run.engine)
        moved = f" It is line {place.line} of the file that you asked about."
        sentence = found.sentence + moved if then.line != place.line else found.sentence
        return NearCall(call, replace(found, sentence=sentence, remedy=remedy), is_replayed=True)

    def _as_it_was(self, place: FilePlace, engine: Engine) -> FilePlace | None:
        if not (place.line and place.lines):
            return place
        if (then := lines_of(place.path, engine, self.cancel)) is None:
            return None
        rows = [Row(place.path, number, text) for number, text in enumerate(place.lines, 1)]
        pairs = LineAligner(then).place_rows(rows)
        line = next((pair.in_file for pair in pairs if pair.in_reply == place.line), None)
        return FilePlace(place.path, line, then) if line else None

    def _is_near(self, near: NearCall, place: FilePlace) -> bool:
        found, call = near.explanation, near.call
        if not near.is_replayed:
            return True
        if found.seen or found.cause in _FAR:
            return False
        return found.cause not in _VAGUE or call.kind is ToolKind.READ or _is_related(call, place)


def _number(call: AuditedCall) -> int:
    return call.number


def _vagueness(near: NearCall) -> tuple[bool, bool]:
    is_listing = near.call.kind in (ToolKind.FIND, ToolKind.LIST)
    return near.explanation.cause in (None, *_VAGUE), is_listing


def _is_related(call: AuditedCall, place: FilePlace) -> bool:
    """Whether the call looked for a word of the line, or of its path."""
    text = f"{place.path} {place.text}".lower()
    return call.kind is not None and any(term in text for term in call.request.terms)


def _failure_of(call: AuditedCall, place: FilePlace) -> Explanation | None:
    """What the log says of a failed call holds, whatever its replay did."""
    if not (failure := logged_failure(call)):
        return None
    sentence = f"The call failed, so {place} never came back: {failure.fault.reason}."
    return Explanation(False, f"{sentence} It said “{failure.message}”.", failure.fault.cause)
