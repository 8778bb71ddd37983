"""Recognises the calls that a resumed, forked or copied log repeats from another."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grepglass.search.logs.session import LoggedCall, Message, Session, Speaker
from grepglass.search.masking import looks_random

_LONG_RUN = re.compile(r"[A-Za-z0-9]{12,}")


class CallMark(NamedTuple):
    """What a call shares with its copies."""

    identity: str
    prompt: str = ""
    """A hash of the prompt that it answered. It is empty if that is unknown or not needed."""
    time: float | None = None


class CountedCalls:
    """The calls of the sessions that a report has counted so far."""

    def __init__(self) -> None:
        self._prompts: dict[str, set[str]] = {}

    def add(self, marks: Sequence[CallMark]) -> tuple[int, ...]:
        """Count one more session, and give the numbers of its calls that were counted already."""
        copied = tuple(number for number, mark in enumerate(marks, 1) if self._has(mark))
        for mark in marks:
            self._prompts.setdefault(mark.identity, set()).add(mark.prompt)
        return copied

    def _has(self, mark: CallMark) -> bool:
        """A copy may start after the call's prompt, so only two known prompts tell calls apart."""
        prompts = self._prompts.get(mark.identity, ())
        return any(not (prompt and mark.prompt) or prompt == mark.prompt for prompt in prompts)


def marks_of(session: Session) -> Iterator[CallMark]:
    """Give a mark for each call, in order."""
    prompts: dict[str | None, str] = {}
    for event in session.timeline:
        if isinstance(event, Message) and event.speaker is Speaker.USER:
            prompts[event.subagent] = hash_of(event.text)
        elif isinstance(event, LoggedCall) and _has_unique_id(event):
            yield CallMark(hash_of((event.id, event.tool)), time=event.time)
        elif isinstance(event, LoggedCall):
            # Two runs of one task can make the same call under the same serial number.
            identity = (event.id, event.tool, event.args, _occasion(event, session))
            yield CallMark(hash_of(identity), prompts.get(event.subagent, ""), event.time)


def hash_of(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:20]


def _has_unique_id(call: LoggedCall) -> bool:
    return any(map(looks_random, _LONG_RUN.findall(call.id)))


def _occasion(call: LoggedCall, session: Session) -> object:
    """What tells one run's call from another's. Parallel runs often share a whole second."""
    if call.time and call.time % 1:
        return call.time
    return call.time or session.id, session.cwd, len(call.text or "")
