"""Rewrites a timeline, in which compactions and clearings refer to earlier events."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from grepglass.search.logs.session import Clearing, Compaction, Event


def relinked(events: Iterable[Event], convert: Callable[[Event], Sequence[Event]]) -> list[Event]:
    """Put what `convert` gives in place of each event, and of each reference to that event.

    A reference to an event that is not among `events` is dropped.
    """
    converted: dict[int, Sequence[Event]] = {}

    def follow(references: Iterable[Event]) -> tuple[Event, ...]:
        return tuple(new for old in references for new in converted.get(id(old), ()))

    timeline: list[Event] = []
    for event in events:
        if isinstance(event, Compaction):
            timeline += convert(replace(event, kept=follow(event.kept)))
        elif isinstance(event, Clearing):
            timeline += convert(replace(event, cleared=follow(event.cleared)))
        else:
            converted[id(event)] = others = convert(event)
            timeline += others
    return timeline
