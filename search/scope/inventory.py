"""Everything that a call asks about, with no scope rule applied: the ledger's universe."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from enum import Flag, auto
from functools import cached_property
from itertools import filterfalse
from typing import Any

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Cause
from grepglass.search.scope.area import VCS_FOLDERS, Area, Exclusion, Links
from grepglass.search.scope.roots import Roots, ancestors, is_under
from grepglass.search.scope.rules import FileTypes, ScopeRules, first_exclusion
from grepglass.search.scope.walk import BROKEN_LINK, NOT_A_FILE, FolderListing, walk

_VCS_ENDINGS = tuple(f"/{name}" for name in VCS_FOLDERS)


class EntryKinds(Flag):
    """What a listing holds."""

    FILES = auto()
    FOLDERS = auto()
    LINKS = auto()
    """Links as entries of their own, whatever they lead to."""
    ALL = FILES | FOLDERS | LINKS


class FileInventory:
    """Walks an area when its `entries` are first wanted, and judges only the paths asked about."""

    def __init__(
        self,
        roots: Roots,
        area: Area,
        cancel: CancelToken,
        kinds: EntryKinds = EntryKinds.FILES,
        file_types: FileTypes | None = None,
        memo: dict[Hashable, Any] | None = None,
    ) -> None:
        """Surveys that are given one `memo` share their walks."""
        self._memo = {} if memo is None else memo
        self.roots, self.area, self.kinds = roots, area, kinds
        self.tops = {typed: roots.resolve(typed, area.cwd) for typed in area.paths or (".",)}
        self.skipped: Counter[str] = roots.left_out(self.tops.values())
        self.folders: set[str] = set()
        self._cancel, self._file_types = cancel, file_types or {}
        self._judges: dict[str, ScopeRules] = {}
        self._named = frozenset(self.tops.values())
        self._unfollowed: set[str] = set()

    @cached_property
    def entries(self) -> list[str]:
        """The absolute paths that pass the call's filters, in walk order."""
        found: list[str] = []
        for top in dict.fromkeys(self.tops.values()):
            if os.path.isdir(top):
                found += self._under(top, self._judge(top))
            elif os.path.isfile(top) and self.passes_extra_filters(top):
                found.append(top)
        return self._once_each(found) if self._unfollowed or len(self._named) > 1 else found

    def exclusion_of(self, path: str) -> Exclusion | None:
        """Why one of the `entries` is out of scope, or None if it is in."""
        if path in self._named and self.area.scope.named_paths:
            return None
        judge = self._only_judge or self._judge(self._top_of(path))
        verdict = judge.exclusion_of(path, path in self.folders)
        return (
            first_exclusion(verdict, Exclusion(Cause.SYMLINK))
            if path in self._unfollowed
            else verdict
        )

    def in_scope(self) -> list[str]:
        return [path for path in self.cancellable(self.entries) if not self.exclusion_of(path)]

    def passes_extra_filters(self, path: str) -> bool:
        area = self.area
        if not (area.only or area.accepts):
            return True
        top = area.cwd if path in self._named else self._top_of(path)
        return self._judge(top).passes_extra_filters(path)

    def apply_extra_filters(self, paths: Iterable[str]) -> Iterable[str]:
        if self._only_judge and (endings := self._only_judge.endings):
            return [path for path in paths if path.endswith(endings)]
        return filter(self.passes_extra_filters, paths)

    def covers(self, path: str) -> bool:
        """Whether `path` is under one of the searched paths, whatever the filters say."""
        return any(is_under(path, top) for top in self._named)

    def asks_about(self, path: str) -> bool:
        """Whether a path that it `covers` passes the call's filters."""
        top = self._top_of(path)
        judge, between = self._judge(top), [up for up in ancestors(path) if is_under(up, top)]
        depth = self.area.max_depth
        if depth is not None and len(between) > depth:
            return False
        return all(map(judge.enters, between[:-1])) and judge.asks_about(path, os.path.isdir(path))

    def is_named(self, path: str) -> bool:
        return path in self._named

    def cancellable(self, paths: list[str]) -> Iterator[str]:
        """`paths`, for a slow loop that a cancellation should end."""
        for start in range(0, len(paths), 256):
            self._cancel.check()
            yield from paths[start : start + 256]

    @cached_property
    def _only_judge(self) -> ScopeRules | None:
        return self._judge(*self._named) if len(self._named) == 1 else None

    def _judge(self, top: str) -> ScopeRules:
        if top not in self._judges:
            self._judges[top] = ScopeRules(self.roots, self.area, top, self._file_types)
        return self._judges[top]

    def _top_of(self, path: str) -> str:
        if len(self._named) == 1:
            return next(iter(self._named))
        return next((up for up in (path, *ancestors(path)) if up in self._named), self.area.cwd)

    def _under(self, top: str, judge: ScopeRules) -> list[str]:
        found: list[str] = []
        entered: set[str] = set()
        stack = [self._stretches(top, judge, self.area.max_depth)]
        while stack:
            for stretch, link in stack[-1]:
                found += stretch
                if link and (inner := self._behind(link, top, judge, entered)):
                    stack.append(inner)
                    break
                if link and self._is_linked_file(link, judge):
                    found.append(link)
            else:
                stack.pop()
        if endings := judge.endings:
            return [path for path in found if path.endswith(endings)]
        if judge.filters:
            return [p for p in self.cancellable(found) if judge.asks_about(p, p in self.folders)]
        return found

    def _stretches(
        self, folder: str, judge: ScopeRules, max_depth: int | None, *, is_unfollowed: bool = False
    ) -> Iterator[tuple[list[str], str | None]]:
        """The wanted entries, in runs that each end at a link that is still to be resolved."""
        listing, metadata = self._walk(folder, judge, max_depth)
        if is_unfollowed:
            self._unfollowed.update(listing.entries)
        stops = {} if EntryKinds.LINKS in self.kinds else listing.links
        start = 0
        for link, place in [*stops.items(), (None, len(listing.entries))]:
            stretch, start = listing.entries[start:place], place + 1
            if EntryKinds.FILES not in self.kinds:
                stretch = [p for p in stretch if p in listing.folders or p in listing.links]
            yield [p for p in stretch if p not in metadata] if metadata else stretch, link

    def _walk(
        self, folder: str, judge: ScopeRules, max_depth: int | None
    ) -> tuple[FolderListing, set[str]]:
        """Also gives those of the entries that are version-control metadata, out of scope."""
        with_folders = EntryKinds.FOLDERS in self.kinds

        def is_skipped(path: str) -> bool:
            # A rule may name the folder itself or, as `.git/*` does, all that is in it.
            return bool(judge.exclusion_of(path, True) or judge.excludes_contents(path))

        def enters(path: str) -> bool:
            if path.endswith(_VCS_ENDINGS) and skips.setdefault(path, is_skipped(path)):
                return False
            return judge.enters(path)

        key = ("walks", folder, max_depth, with_folders, self.area.cwd, self.area.globs)
        earlier: list[tuple[dict[str, bool], FolderListing]] = self._memo.setdefault(key, [])
        alike = (
            done for done in earlier if all(is_skipped(p) == was for p, was in done[0].items())
        )
        skips, listing = next(alike, ({}, None))
        if listing is None:
            listing = walk(folder, enters, self._cancel, max_depth, with_folders=with_folders)
            earlier.append((skips, listing))
        self.folders |= listing.folders
        self.skipped += listing.skipped
        self.skipped += Counter(NOT_A_FILE for path in listing.special if judge.asks_about(path))
        # A worktree or a submodule has a file in place of its .git folder.
        names = {f"{inner}/.git" for inner in (folder, *listing.folders)}
        pointers = set(filter(judge.exclusion_of, names.intersection(listing.entries)))
        return listing, pointers | {path for path in skips if skips[path] and with_folders}

    def _is_linked_file(self, link: str, judge: ScopeRules) -> bool:
        if EntryKinds.FILES not in self.kinds or not self.roots.contains(link):
            return False
        if not os.path.exists(link) and judge.asks_about(link):
            self.skipped[BROKEN_LINK] += 1
        if self.area.scope.links is Links.NONE:
            self._unfollowed.add(link)
        return os.path.isfile(link)

    def _behind(
        self, link: str, top: str, judge: ScopeRules, entered: set[str]
    ) -> Iterator[tuple[list[str], str | None]] | None:
        """The entries of the folder that `link` leads to, if they are worth a walk."""
        follows, real = self.area.scope.links is Links.ALL, os.path.realpath(link)
        if not os.path.isdir(real) or not self.roots.contains(real) or not judge.enters(link):
            return None
        if follows:
            seen = any(os.path.realpath(up) == real for up in ancestors(link) if is_under(up, top))
        else:
            seen = real in entered or is_under(real, os.path.realpath(top))
        depth = self.area.max_depth
        left = None if depth is None else depth - link.count("/") + top.rstrip("/").count("/")
        if seen or left == 0:
            return None
        entered.add(real)
        return self._stretches(link, judge, left, is_unfollowed=not follows)

    def _once_each(self, paths: list[str]) -> list[str]:
        """Drop repeats, and unfollowed links to files that are counted already."""
        paths = list(dict.fromkeys(paths)) if len(self._named) > 1 else paths
        real_tops = {os.path.realpath(top): top for top in self._named}
        names = {}
        for link in sorted(self._unfollowed.intersection(paths)):
            real = os.path.realpath(link)
            aliases = (real_tops[up] + real[len(up) :] for up in ancestors(real) if up in real_tops)
            names[link] = {real, *aliases}
        counted = set().union(*names.values()).intersection(paths) - self._unfollowed
        repeats = set()
        for link, own in names.items():
            if not own.isdisjoint(counted):
                repeats.add(link)
            counted |= own
        return list(filterfalse(repeats.__contains__, paths)) if repeats else paths
