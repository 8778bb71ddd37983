"""What an agent had of a line, and of a file."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from grepglass.search.sessions.context.showings import Showing
from grepglass.search.sessions.context.stays import Stay
from grepglass.search.sessions.replay.hidden_lines import HiddenLine
from grepglass.search.sessions.shown import LineRange, merged


class Seen(StrEnum):
    """The states of a line, best first."""

    IN_CONTEXT = "in-context"
    """The main agent was shown it or wrote it, and still has it."""
    FORGOTTEN = "forgotten"
    """It had the line, until a compaction or a clearing of old replies."""
    SUBAGENT = "subagent"
    """Only a subagent had it."""
    UNKNOWN = "unknown"
    """Something that we cannot read may have held it."""
    NEVER = "never"
    """Nothing in the log holds it."""

    @property
    def was_shown(self) -> bool:
        """Whether we know that it reached some model."""
        return self not in (Seen.UNKNOWN, Seen.NEVER)

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Seen.IN_CONTEXT: "in context",
    Seen.FORGOTTEN: "forgotten",
    Seen.SUBAGENT: "seen only by a subagent",
    Seen.UNKNOWN: "not known",
    Seen.NEVER: "never seen",
}
RANKS = {seen: rank for rank, seen in enumerate(Seen)}


def reservations(states: Sequence[Seen]) -> Iterator[str]:
    """The sentences that must follow a count of the states that were shown."""
    if count := states.count(Seen.FORGOTTEN):
        yield f"It had since forgotten {count:,} of those."
    if count := states.count(Seen.SUBAGENT):
        yield f"Only a subagent saw {count:,} of those."
    if count := states.count(Seen.UNKNOWN):
        yield f"For {count:,} more, the log does not tell."


class LineState(NamedTuple):
    seen: Seen
    written: bool = False
    call: int | None = None
    """The first call that gave it this state. It is None if it came by another route."""
    forgotten_at: int | None = None
    """For a forgotten line, the first call that was made without it."""

    @property
    def is_own(self) -> bool:
        """Whether the agent wrote the line, and still has it."""
        return self.written and self.seen is Seen.IN_CONTEXT

    @property
    def label(self) -> str:
        return "written by it" if self.is_own else self.seen.label


class HiddenMatch(NamedTuple):
    """One of the agent's own searches matched a line, and its reply left the line out."""

    call: int
    hidden: HiddenLine


@dataclass(frozen=True)
class FileStates:
    """One version of a file at one moment, with the state of each of its lines."""

    path: str
    lines: Sequence[LineState]
    """Line 1 is at index 0."""
    showings: Sequence[Showing]
    """In the order in which they entered a context."""
    doubts: Sequence[Stay]
    """The entries that may have held the lines which are `unknown`."""
    doubt: str
    """Why any line is `unknown`, as a sentence."""
    hidden: Mapping[int, HiddenMatch]
    """By line. It has only lines that no model was shown by any route."""
    is_whole: bool
    """False if the file's text is not known, so that `lines` end with the last that was shown."""
    rest: LineState
    """The state of any line past `lines`."""

    def at(self, line: int) -> LineState:
        return self.lines[line - 1] if 0 < line <= len(self.lines) else self.rest

    @cached_property
    def counts(self) -> Mapping[Seen, int]:
        """How many lines have each state."""
        counts = dict.fromkeys(Seen, 0)
        for state, count in Counter(self.lines).items():
            counts[state.seen] += count
        return counts

    @cached_property
    def state(self) -> LineState:
        """The best of its lines' states. It is `written` if the agent wrote any of them."""
        states = set(self.lines) or {self.rest}
        best = min(states, key=lambda s: (RANKS[s.seen], -(s.forgotten_at or 0), s.call or 0))
        return best._replace(written=any(state.written for state in states))

    @cached_property
    def ranges(self) -> Sequence[LineRange]:
        """The lines that reached any model."""
        return merged((span.first, span.last) for each in self.showings for span in each.spans)
