"""Recognises the calls that a resumed, forked or copied log repeats from another."""

import hashlib
import re
from collections.abc import Iterator

from grepglass.search.logs.session import LoggedCall, Message, Session
from grepglass.search.masking import looks_random

_LONG_RUN = re.compile(r"[A-Za-z0-9]{12,}")


def marks_of(session: Session) -> Iterator[str]:
    """Give each call a mark that only a copy of it shares."""
    prompt = next((event.text for event in session.timeline if isinstance(event, Message)), "")
    setting = hash_of((session.cwd, prompt))
    for call in session.calls:
        identity: tuple[object, ...] = (call.id, call.tool)
        if not _has_unique_id(call):
            # Two runs of one task can make the same call under the same serial number.
            identity += (call.args, len(call.text or ""), call.time or session.id, setting)
        yield hash_of(identity)


def hash_of(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:20]


def _has_unique_id(call: LoggedCall) -> bool:
    return any(map(looks_random, _LONG_RUN.findall(call.id)))
