"""Rates by which groups of sessions are compared, since totals only follow their number."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from grepglass.search.sessions.reports.team.digest import SessionDigest

FEWEST_SESSIONS = 5
"""With fewer on either side, no difference is called real."""
_SHUFFLES = 1000
_CHANCE = 0.05


class Rate(NamedTuple):
    """One count over another, each summed over the sessions."""

    key: str
    label: str
    part: Callable[[SessionDigest], int]
    whole: Callable[[SessionDigest], int]
    scale: int = 1


RATES = (
    Rate("input_per_session", "input tokens a session", lambda s: s.input, lambda _: 1),
    Rate("input_per_request", "input tokens a request", lambda s: s.input, lambda s: s.requests),
    Rate(
        "tokens_per_session",
        "tokens of searches and reads a session",
        lambda s: s.verdict.tokens,
        lambda _: 1,
    ),
    Rate(
        "tokens_per_call",
        "tokens a search or read",
        lambda s: s.verdict.tokens,
        lambda s: s.verdict.searches_and_reads,
    ),
    Rate(
        "wasted_per_100_calls",
        "wasted in 100 searches and reads",
        lambda s: s.verdict.wasted,
        lambda s: s.verdict.searches_and_reads,
        100,
    ),
    Rate(
        "misled_per_100_sessions",
        "misled in 100 sessions",
        lambda s: s.verdict.misled,
        lambda _: 1,
        100,
    ),
)


class Direction(StrEnum):
    LOWER = "lower"
    HIGHER = "higher"
    UNCLEAR = "no clear change"
    TOO_FEW = "too few to tell"


@dataclass(frozen=True, slots=True)
class SplitSide:
    sessions: int
    rates: dict[str, float | None]


@dataclass(frozen=True, slots=True)
class Split:
    """The sessions that began before a moment, against those that began from then on."""

    time: float
    before: SplitSide
    after: SplitSide
    directions: dict[str, Direction]

    @property
    def has_enough(self) -> bool:
        return Direction.TOO_FEW not in self.directions.values()


def rates_of(sessions: Sequence[SessionDigest]) -> dict[str, float | None]:
    ratios = ((rate, _ratio(_counts(rate, sessions))) for rate in RATES)
    return {rate.key: ratio and round(ratio * rate.scale, 2) for rate, ratio in ratios}


def split_at(time: float, sessions: Sequence[SessionDigest]) -> Split:
    """A session with no time is on neither side."""
    before = [each for each in sessions if each.started is not None and each.started < time]
    after = [each for each in sessions if each.started is not None and each.started >= time]
    directions = {r.key: _direction(_counts(r, before), _counts(r, after)) for r in RATES}
    first, second = (SplitSide(len(side), rates_of(side)) for side in (before, after))
    return Split(time, first, second, directions)


def _counts(rate: Rate, sessions: Sequence[SessionDigest]) -> list[tuple[int, int]]:
    return [(rate.part(session), rate.whole(session)) for session in sessions]


def _ratio(counts: Sequence[tuple[int, int]]) -> float | None:
    whole = sum(whole for _, whole in counts)
    return sum(part for part, _ in counts) / whole if whole else None


def _direction(before: list[tuple[int, int]], after: list[tuple[int, int]]) -> Direction:
    """Say which way a rate moved, if a permutation test shows that it did."""
    if min(len(before), len(after)) < FEWEST_SESSIONS:
        return Direction.TOO_FEW

    def difference(counts: list[tuple[int, int]]) -> float:
        first, second = _ratio(counts[: len(before)]), _ratio(counts[len(before) :])
        return 0 if first is None or second is None else second - first

    both, chance = before + after, random.Random(0)
    found = difference(both)
    shuffled = (difference(chance.sample(both, len(both))) for _ in range(_SHUFFLES))
    if sum(abs(each) >= abs(found) for each in shuffled) > _CHANCE * _SHUFFLES:
        return Direction.UNCLEAR
    return Direction.HIGHER if found > 0 else Direction.LOWER
