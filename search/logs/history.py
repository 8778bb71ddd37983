"""The ways in which several harnesses rewrite a conversation's history."""

from collections.abc import Collection, Iterable

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.session import Attachment, Event, LoggedCall, Message, Speaker


def compact_to(
    builder: SessionBuilder,
    time: float | None,
    texts: Iterable[str],
    call_ids: Collection[str] = (),
) -> list[str]:
    """Note a compaction whose log lists the new history. Give the texts in it that are new."""
    content = builder.content()
    earlier = {each.text: each for each in content if isinstance(each, Message | Attachment)}
    kept: list[Event] = [e for e in content if isinstance(e, LoggedCall) and e.id in call_ids]
    new = []
    for text in texts:
        if text in earlier:
            kept.append(earlier[text])
        else:
            new.append(text)
    builder.compact(time, kept)
    return new


def compact_away(
    builder: SessionBuilder, time: float | None, removed: Iterable[Event], summary: str
) -> None:
    """Note a compaction whose log lists what it removed."""
    gone = set(map(id, removed))
    builder.compact(time, (each for each in builder.content() if id(each) not in gone), summary)


def prompts_in(builder: SessionBuilder) -> list[Event]:
    return [e for e in builder.content() if isinstance(e, Message) and e.speaker is Speaker.USER]


class Turns:
    """Remembers where each of the user's turns began, so that the last ones can be undone."""

    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self._starts: list[int] = []

    def begin(self) -> None:
        self._starts.append(len(self._builder.events))

    def undo(self, count: int, time: float | None) -> None:
        if count > 0 and (undone := self._starts[-count:]):
            del self._starts[-count:]
            self._builder.clear(self._builder.content(undone[0]), time)
