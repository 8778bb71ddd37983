"""Divides a session into turns: a prompt, and all that the agent then did and said."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from grepglass.search.logs.session import Message, Speaker
from grepglass.search.sessions.calls import AuditedCall


@dataclass(slots=True)
class Turn:
    """Nothing changes it once `turns_of` has given it."""

    start: int
    """The number of its first call, or of the next turn's if it has none."""
    calls: list[AuditedCall] = field(default_factory=list)
    words: list[tuple[int, Message]] = field(default_factory=list)
    """What the agents said, each with the number of the call that came next."""

    @property
    def stop(self) -> int:
        """The files as the turn left them are those before this call."""
        return self.start + len(self.calls)

    @property
    def is_finished(self) -> bool:
        """Whether the main agent had the last word. If not, it was stopped or is still at work."""
        return any(before == self.stop and not said.subagent for before, said in self.words[-1:])


def turns_of(events: Iterable[object]) -> list[Turn]:
    turns = [Turn(1)]
    for event in events:
        turn = turns[-1]
        if isinstance(event, AuditedCall):
            turn.calls.append(event)
        elif isinstance(event, Message) and event.speaker is Speaker.AGENT:
            turn.words.append((turn.stop, event))
        elif isinstance(event, Message) and not event.subagent:
            turns.append(Turn(turn.stop))
    return turns
