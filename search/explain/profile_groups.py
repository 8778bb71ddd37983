"""Groups the profiles that see the same thing."""

from collections.abc import Hashable, Sequence
from string import ascii_letters
from typing import NamedTuple

from more_itertools import map_reduce

from grepglass.search.explain.comparison import ProfileReply
from grepglass.search.model import Reply

_LETTERS = ascii_letters.swapcase()


class ProfileGroup(NamedTuple):
    """Profiles that show the same results, and hide as many for the same causes."""

    letter: str
    members: Sequence[ProfileReply]

    @property
    def reply(self) -> Reply | None:
        """The first member's reply, whose counts are those of every member."""
        return self.members[0].reply


def group_alike(entries: Sequence[ProfileReply]) -> list[ProfileGroup]:
    """Return the groups, with those that are shown the most first."""
    alike = sorted(map_reduce(entries, _what_is_seen).values(), key=_most_shown_first)
    return [
        ProfileGroup(_LETTERS[index % len(_LETTERS)], members)
        for index, members in enumerate(alike)
    ]


def _what_is_seen(entry: ProfileReply) -> Hashable:
    if not (reply := entry.reply):
        return None
    shown = frozenset((row.path, row.line, row.clipped) for row in reply.results)
    hidden = None if reply.hidden is None else frozenset(reply.hidden.items())
    failure = reply.error and reply.error.kind
    return reply.unit, reply.shown, shown, hidden, reply.total_is_exact, failure


def _most_shown_first(members: Sequence[ProfileReply]) -> int:
    reply = members[0].reply
    return -reply.shown if reply else 1
