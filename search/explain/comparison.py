"""Makes one search or read under many profiles."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses.registry import built_in_profiles, profile_names
from grepglass.search.harnesses.translation import Values, translate
from grepglass.search.model import Call, Cause, Reply
from grepglass.search.pipeline.order import path_key
from grepglass.search.pipeline.tool import ToolKind


@dataclass(frozen=True, slots=True)
class ProfileReply:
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
class FileVisibility:
    """How much of one file's results one profile shows."""

    shown: int = 0
    hidden: int = 0
    cause: Cause | None = None
    """The first cause, if anything is hidden."""


def compared_profiles(*, with_variants: bool = False) -> list[str]:
    """The default profile, each harness's main profiles, and the user's own profiles."""
    variants = {profile.name for profile in built_in_profiles() if not profile.is_main}
    return [name for name in profile_names() if with_variants or name not in variants]


def compare(
    engine: Engine,
    kind: ToolKind,
    values: Values,
    profiles: Iterable[str] | None = None,
    cancel: CancelToken | None = None,
) -> Iterator[ProfileReply]:
    """Make the request in each profile's own words. By default, the main profiles'."""
    ask = partial(_ask_profile, engine.assuming_unchanged(), kind, values, cancel or CancelToken())
    return map(ask, compared_profiles() if profiles is None else profiles)


def _ask_profile(
    engine: Engine, kind: ToolKind, values: Values, cancel: CancelToken, name: str
) -> ProfileReply:
    try:
        engine = engine.using(name)
        call, lost = translate(engine.profile, kind, values, engine.roots.cwd)
    except GrepglassError as error:
        return ProfileReply(name, None, None, (error.message,))
    notes = [f"has no {role} argument" for role in lost]
    if tool := engine.profile.tool_for(call):
        if tool.kind is not kind:
            notes.append("through its shell")
        if not tool.offered:
            notes.append(f"{tool.name} is off by default")
    return ProfileReply(engine.profile.name, call, engine.call(call, cancel=cancel), tuple(notes))


def visibility_by_file(entries: Iterable[ProfileReply]) -> dict[str, Mapping[str, FileVisibility]]:
    """For each file, what each profile shows of it. Files that they show unequally come first.

    A profile is left out of a file's row if the file has no result in its dialect.
    """
    grid: dict[str, dict[str, FileVisibility]] = {}
    replies = {entry.profile: entry.reply for entry in entries if entry.reply}
    for profile, reply in replies.items():
        for path, visibility in _visibility_in(reply).items():
            grid.setdefault(path, {})[profile] = visibility

    def disagreements_first(path: str) -> tuple[bool, str]:
        views = {(own.shown > 0, own.hidden > 0) for own in grid[path].values()}
        is_alike = len(views) == 1 and len(grid[path]) == len(replies)
        return is_alike or not any(is_shown for is_shown, _ in views), path_key(path)

    return {path: grid[path] for path in sorted(grid, key=disagreements_first)}


def _visibility_in(reply: Reply) -> dict[str, FileVisibility]:
    files: dict[str, FileVisibility] = {}
    for row in reply.results:
        files[row.path] = FileVisibility(files.get(row.path, FileVisibility()).shown + 1)
    for group in reply.groups or ():
        for path, count in group.files().items():
            known = files.get(path) or FileVisibility()
            files[path] = FileVisibility(
                known.shown, known.hidden + count, known.cause or group.cause
            )
    return files
