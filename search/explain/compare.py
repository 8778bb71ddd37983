"""One search or read, under many profiles."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses.registry import profile_names
from grepglass.search.harnesses.translate import Values, translate
from grepglass.search.model import Call, Cause, Reply
from grepglass.search.tools.order import path_key
from grepglass.search.tools.tool import Kind


@dataclass(frozen=True, slots=True)
class Entry:
    """`call` and `reply` are None for a profile that cannot make the request; `notes` says why."""

    profile: str
    call: Call | None
    reply: Reply | None
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return (self.reply.to_json() if self.reply else {}) | {
            "profile": self.profile,
            "call": self.call and self.call.to_json(),
            "notes": list(self.notes),
        }


@dataclass(frozen=True, slots=True)
class Sight:
    """How much of one file's results one profile shows."""

    shown: int = 0
    hidden: int = 0
    cause: Cause | None = None
    """The first cause, if anything is hidden."""


def compare(
    engine: Engine,
    kind: Kind,
    values: Values,
    profiles: Iterable[str] | None = None,
    cancel: CancelToken | None = None,
) -> Iterator[Entry]:
    """Make the request in each profile's own words. With no `profiles`, in every one's."""
    shared = engine.assuming_unchanged()
    for name in profile_names() if profiles is None else profiles:
        try:
            other = shared.using(name)
            call, lost = translate(other.profile, kind, values, engine.roots.cwd)
        except GrepglassError as error:
            yield Entry(name, None, None, (error.message,))
            continue
        notes = [f"has no {role} argument" for role in lost]
        if tool := other.profile.tool_for(call):
            notes += ["through its shell"] * (tool.kind is not kind)
            notes += [f"{tool.name} is off by default"] * (not tool.offered)
        yield Entry(other.profile.name, call, other.call(call, cancel=cancel), tuple(notes))


def who_sees_what(entries: Iterable[Entry]) -> dict[str, Mapping[str, Sight]]:
    """For each file, each profile's sight of it. The files that they disagree on come first.

    A profile is left out of a file's row if the file has no result in its dialect.
    """
    grid: dict[str, dict[str, Sight]] = {}
    answered = 0
    for entry in entries:
        answered += entry.reply is not None
        for path, sight in (_sights(entry.reply) if entry.reply else {}).items():
            grid.setdefault(path, {})[entry.profile] = sight

    def interest(path: str) -> tuple[bool, str]:
        views = {(sight.shown > 0, sight.hidden > 0) for sight in grid[path].values()}
        return len(views) == 1 and len(grid[path]) == answered, path_key(path)

    return {path: grid[path] for path in sorted(grid, key=interest)}


def _sights(reply: Reply) -> dict[str, Sight]:
    sights: dict[str, Sight] = {}
    for row in reply.results:
        sights[row.path] = Sight(sights.get(row.path, Sight()).shown + 1)
    for group in reply.groups or ():
        for path, count in group.files().items():
            known = sights.get(path) or Sight()
            sights[path] = Sight(known.shown, known.hidden + count, known.cause or group.cause)
    return sights
