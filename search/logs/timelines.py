"""Rewrites a timeline, in which compactions and clearings refer to earlier events."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from grepglass.search.logs.session import (
    Attachment,
    Clearing,
    Compaction,
    Event,
    LoggedCall,
    Message,
)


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
            cleared, restored = follow(event.cleared), follow(event.restored)
            timeline += convert(replace(event, cleared=cleared, restored=restored))
        else:
            converted[id(event)] = others = convert(event)
            timeline += others
    return timeline


def still_held(events: Iterable[Event]) -> list[Event]:
    """Give the messages, calls and attachments that an agent has after these events of its own."""
    held: dict[int, Event] = {}
    for event in events:
        if isinstance(event, Compaction):
            kept = set(map(id, event.kept))
            held = {key: each for key, each in held.items() if key in kept}
        elif isinstance(event, Clearing) and not event.replies_only:
            for each in event.cleared:
                held.pop(id(each), None)
            held.update((id(each), each) for each in event.restored)
        elif isinstance(event, Message | LoggedCall | Attachment):
            held[id(event)] = event
    return list(held.values())


def reusing(earlier: Iterable[Event], events: Iterable[Event]) -> list[Event]:
    """Give the events, with the earlier timeline's own object for each that has not changed."""
    strands: defaultdict[object, deque[Event]] = defaultdict(deque)
    for event in earlier:
        strands[type(event), event.subagent].append(event)

    def reused(event: Event) -> tuple[Event]:
        strand = strands.get((type(event), event.subagent))
        old = strand.popleft() if strand else None
        is_same = old == event and _references(old) == _references(event)
        return (old,) if old and is_same else (event,)

    return relinked(events, reused if strands else lambda event: (event,))


def _references(event: Event | None) -> list[int]:
    if isinstance(event, Compaction):
        return [*map(id, event.kept)]
    return [*map(id, event.cleared + event.restored)] if isinstance(event, Clearing) else []
