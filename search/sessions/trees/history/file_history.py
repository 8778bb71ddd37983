"""Works out the text of one file at each call, from its edits and from what calls showed of it.

Usually the edits, applied to the committed text, agree with every observation. Where they do not,
someone else changed the file: before the session, between two prompts, or through a formatter.
Other whole texts are then tried: those that the log shows, and those that git holds from around
that time. Each is carried forwards and backwards through the edits, which makes a `Candidate`. A
call gets the candidate that explains the other calls with the fewest and likeliest unseen changes.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from math import inf
from typing import NamedTuple

from grepglass.search.sessions.trees.record.observations import Observation, SomeLines, WholeText
from grepglass.search.sessions.trees.record.text_edits import Hunks, Replacement, TextEdit

HadChance = Callable[[int, int], bool]
"""Whether a program or the user could have changed a file between the starts of two calls."""

# An unseen change counts once where something could have made it, and twice where nothing did.
_LIKELY_CHANGE, _UNLIKELY_CHANGE = 1.0, 2.0
_CONTRADICTION = 2 * _UNLIKELY_CHANGE
_TIE_BREAK = 1e-4
_MOST_CANDIDATES = 40


class FileEvent(NamedTuple):
    """An observation, an edit or, with neither, a change that the log does not show."""

    call: int
    version: int
    """How many of the span's edits came before it."""
    observation: Observation | None = None
    edit: TextEdit | None = None
    is_reply: bool = False
    """The observation is in a reply that is itself replayed."""

    @property
    def is_unseen_change(self) -> bool:
        return self.observation is None and self.edit is None

    @property
    def quotes_lines(self) -> bool:
        if isinstance(self.observation, SomeLines):
            return bool(self.observation.rows)
        return isinstance(self.observation, WholeText) or isinstance(self.edit, Replacement | Hunks)

    def is_reply_of(self, call: int) -> bool:
        return self.is_reply and self.call == call


class FileAtCall(NamedTuple):
    """One file just before a call. Its text is None if it was absent."""

    text: str | None
    doubt: str = ""
    """Why the text is not to be trusted, as a clause. It is empty if there is no reason."""
    is_hindsight: bool = False
    """The call shows nothing of the file, and later calls chose this text over the earlier one."""


@dataclass(slots=True)
class Candidate:
    """One account of a file: its text at each version that the account reaches."""

    texts: dict[int, str | None]
    misfits: set[int]
    """The versions whose edit did not fit."""
    sources: set[int | None]
    """The calls whose replies give this account. None stands for any other evidence."""

    def cost(self, event: FileEvent) -> float:
        if event.version not in self.texts:
            return inf
        if not event.observation:
            return _CONTRADICTION if event.edit and event.version in self.misfits else 0
        return 0 if event.observation.fits(self.texts[event.version]) else _CONTRADICTION


@dataclass(slots=True)
class FileSpan:
    """A file from one call that replaced all of it until the next."""

    start: int
    """The call that began it, or 0 for the start of the session."""
    initial: str | None
    is_written: bool = False
    """The session gave it `initial`, which is then less likely to be wrong than a commit's text."""
    events: list[FileEvent] = field(default_factory=list)
    latest: str | None = field(init=False)
    """The text after the events so far, going by them alone."""
    _edits: list[TextEdit] = field(default_factory=list)
    _candidates: list[Candidate] = field(default_factory=list)
    _costs: list[list[float]] = field(default_factory=list)
    """For each event, what it costs each candidate."""
    _forward: list[list[float]] = field(default_factory=list)
    _backward: list[list[float]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.latest = self.initial
        self._candidates.append(Candidate({0: self.initial}, set(), {None}))

    def add_observation(
        self, call: int, observation: Observation, *, is_reply: bool = False
    ) -> None:
        self._add(FileEvent(call, len(self._edits), observation, is_reply=is_reply))
        if isinstance(observation, WholeText) and not observation.fits(self.latest):
            self.latest = observation.text

    def add_edit(self, call: int, edit: TextEdit) -> None:
        plain, version = self._candidates[0], len(self._edits)
        follows_plain = self.latest is plain.texts[version]
        self._edits.append(edit)
        _extend(plain, version, edit)
        self._add(FileEvent(call, version, edit=edit))
        if follows_plain:
            self.latest = plain.texts[version + 1]
        elif self.latest is not None:
            self.latest = edit.apply(self.latest) or self.latest

    def add_unseen_change(self, call: int) -> None:
        self._add(FileEvent(call, len(self._edits)))

    @property
    def has_unseen_change(self) -> bool:
        """Whether the file has changed unseen since its whole text was last known."""
        whole_or_unseen = (
            e
            for e in reversed(self.events)
            if e.is_unseen_change or isinstance(e.observation, WholeText)
        )
        last = next(whole_or_unseen, None)
        return last is not None and last.is_unseen_change

    @property
    def calls_confirming(self) -> list[int]:
        """The calls that wrote the file, or that quote lines of it which we can explain."""
        pairs = zip(self.events, self._costs, strict=True)
        calls = [event.call for event, costs in pairs if event.quotes_lines and not min(costs)]
        return [self.start, *calls] if self.is_written else calls

    @property
    def is_contradicted(self) -> bool:
        """Whether the edits alone fail to explain some event."""
        return any(costs[0] for costs in self._costs)

    @property
    def never_changes(self) -> bool:
        return not self.is_contradicted and all(event.observation for event in self.events)

    def weigh(self, other_texts: Iterable[str | None], had_chance: HadChance) -> None:
        """Try other accounts of the file. `other_texts` are versions of it, likeliest first."""
        for event in self.events:
            if isinstance(event.observation, WholeText):
                source = event.call if event.is_reply else None
                self._try(event.version, event.observation.text, source)
        for text in other_texts:
            for version in self._versions_that_fit(text):
                self._try(version, text, None)
        count = len(self._candidates)
        doubt = _UNLIKELY_CHANGE if self.is_written else _LIKELY_CHANGE / 2
        self._forward = [[0, *(doubt + _TIE_BREAK * n for n in range(1, count))]]
        for index, event in enumerate(self.events):
            cost = self._cost_of_change(index, event.call, had_chance)
            self._forward.append(_added(_or_changed(self._forward[-1], cost), self._costs[index]))
        self._backward, following = [], [0.0] * count
        for index, event in reversed(list(enumerate(self.events))):
            self._backward.append(_added(following, self._costs[index]))
            cost = self._cost_of_change(index, event.call, had_chance)
            following = _or_changed(self._backward[-1], cost)
        self._backward.reverse()

    def at(
        self, call: int, had_chance: HadChance, *, with_hindsight: bool, reply_picks: bool
    ) -> FileAtCall:
        """The file just before a call. The text never comes from the call's own reply.

        What the earlier calls leave stands, unless the reply contradicts it. Only then do the later
        calls have a say; or, `with_hindsight`, if the call shows nothing of the file. If
        `reply_picks`, the reply also helps to choose among the texts that other evidence gives.
        """
        events = self.events
        index = following = bisect_left(events, call, key=lambda event: event.call)
        while following < len(events) and events[following].is_reply_of(call):
            following += 1
        version = events[index].version if index < len(events) else len(self._edits)
        usable = [
            number
            for number, candidate in enumerate(self._candidates)
            if version in candidate.texts and candidate.sources != {call}
        ]
        chosen = earlier_choice = usable[0]
        if len(usable) > 1:
            cost = self._cost_of_change(index, call, had_chance)
            totals = _or_changed(self._forward[index], cost)
            chosen = earlier_choice = min(usable, key=totals.__getitem__)
            own = self._costs[index:following]
            if any(costs[chosen] for costs in own) or (with_hindsight and not own):
                totals = reduce(_added, own if reply_picks else (), totals)
                if following < len(events):
                    cost = _change_cost(call, events[following].call, had_chance)
                    totals = _added(totals, _or_changed(self._backward[following], cost))
                chosen = min(usable, key=totals.__getitem__)
        is_hindsight = chosen != earlier_choice and index == following
        text = self._candidates[chosen].texts[version]
        return FileAtCall(text, self._doubt(chosen, index, call), is_hindsight)

    def _add(self, event: FileEvent) -> None:
        self.events.append(event)
        self._costs.append([self._candidates[0].cost(event)])

    def _doubt(self, chosen: int, index: int, call: int) -> str:
        """What speaks against a candidate just before the event at `index`, if anything does."""
        if index == len(self.events):
            return self._earlier_doubt(chosen, index)
        upcoming, costs = self.events[index], self._costs[index]
        if not costs[chosen] and isinstance(upcoming.observation, WholeText):
            return ""
        # If another candidate explains a later event, the file changed after this call.
        is_against = costs[chosen] and (upcoming.call == call or min(costs))
        return self._earlier_doubt(chosen, index) or (_clause(upcoming) if is_against else "")

    def _earlier_doubt(self, chosen: int, index: int) -> str:
        for event, costs in zip(self.events[:index][::-1], self._costs[:index][::-1], strict=True):
            if event.is_unseen_change or min(costs):
                return _clause(event)
            if costs[chosen] or isinstance(event.observation, WholeText):
                break
        return ""

    def _cost_of_change(self, index: int, call: int, had_chance: HadChance) -> float:
        """For a change after the event before `index`, and before `call`."""
        if index and self.events[index - 1].is_unseen_change:
            return _TIE_BREAK
        return _change_cost(self.events[index - 1].call if index else self.start, call, had_chance)

    def _versions_that_fit(self, text: str | None) -> Iterator[int]:
        """Those at which the last edit can be undone, and the next one made. Latest first."""
        if text is None:
            yield 0
            return
        edits = self._edits
        for version in reversed(range(len(edits) + 1)):
            follows = version == 0 or edits[version - 1].undo(text) is not None
            if follows and (version == len(edits) or edits[version].apply(text) is not None):
                yield version

    def _try(self, version: int, text: str | None, source: int | None) -> None:
        """Keep the candidate through this text, if it explains something that the edits do not."""
        known = WholeText(text)
        for candidate in self._candidates:
            if version in candidate.texts and known.fits(candidate.texts[version]):
                candidate.sources.add(source)
                return
        if len(self._candidates) >= _MOST_CANDIDATES:
            return
        candidate = Candidate({version: text}, set(), {source})
        for later in range(version, len(self._edits)):
            _extend(candidate, later, self._edits[later])
        for earlier in reversed(range(version)):
            if text is None or (text := self._edits[earlier].undo(text)) is None:
                break
            candidate.texts[earlier] = text
        costs = list(map(candidate.cost, self.events))
        if any(own < others[0] for own, others in zip(costs, self._costs, strict=True)):
            self._candidates.append(candidate)
            for own, others in zip(costs, self._costs, strict=True):
                others.append(own)


def _change_cost(earlier: int, later: int, had_chance: HadChance) -> float:
    """Of two equal chances the first wins, since a formatter's second run changes nothing."""
    cost = _LIKELY_CHANGE if had_chance(earlier, later) else _UNLIKELY_CHANGE
    return cost + _TIE_BREAK * _TIE_BREAK * earlier


def _clause(event: FileEvent) -> str:
    if event.is_unseen_change:
        return f"call {event.call} changed it in a way that the log does not show"
    if event.edit:
        return f"the edit in call {event.call} does not fit the text that we have"
    return f"nothing else gives the text that it had in call {event.call}"


def _extend(candidate: Candidate, version: int, edit: TextEdit) -> None:
    """Add the next version. Where the edit does not fit, the text stays as it was."""
    text = candidate.texts[version]
    if text is None or (edited := edit.apply(text)) is None:
        candidate.misfits.add(version)
        edited = text
    candidate.texts[version + 1] = edited


def _or_changed(totals: Sequence[float], cost: float) -> list[float]:
    """Each candidate's total, or that of changing to it from the cheapest if that is less."""
    changed = min(totals) + cost
    return [min(total, changed + _TIE_BREAK * number) for number, total in enumerate(totals)]


def _added(totals: Sequence[float], costs: Sequence[float]) -> list[float]:
    return [total + cost for total, cost in zip(totals, costs, strict=True)]
