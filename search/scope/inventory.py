"""Everything that a call asks about, before any scope rule applies. The ledger counts these."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import filterfalse, groupby
from typing import Any, TypeVar, cast

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Cause
from grepglass.search.scope import git, stamps
from grepglass.search.scope.area import Area, Exclusion
from grepglass.search.scope.area_walker import AreaWalker, leaves_out_the_same
from grepglass.search.scope.ignore import has_rules_outside_roots, rule_sources
from grepglass.search.scope.roots import Roots, ancestors, as_prefix, is_under
from grepglass.search.scope.rules import FileTypes, ScopeRules, first_exclusion
from grepglass.search.scope.stamps import WatchedPaths
from grepglass.search.scope.traversal import EntryKinds as EntryKinds, Traversal

T = TypeVar("T")

_PATHS_BETWEEN_CHECKS = 256
_SIZE_OF_AN_EMPTY_WALK = 2000
"""In paths. It keeps the cache from filling with thousands of small walks."""


class FileInventory:
    """The entries of one call's area, and the rule that puts each out of scope.

    The area is walked only when its `entries` are first wanted. An earlier call's walk is used
    again if no folder has changed since.
    """

    def __init__(
        self,
        roots: Roots,
        area: Area,
        cancel: CancelToken,
        kinds: EntryKinds = EntryKinds.FILES,
        file_types: FileTypes | None = None,
        memo: dict[Hashable, Any] | None = None,
    ) -> None:
        """Inventories that share a `memo` share their walks without checking for changes."""
        self.roots, self.area, self.kinds = roots, area, kinds
        self.tops = {typed: roots.resolve(typed, area.cwd) for typed in area.paths or (".",)}
        """The absolute path of each searched file or folder, by the way that it was typed."""
        self.skipped: Counter[str] = roots.left_out(self.tops.values())
        self.folders: set[str] = set()
        """The folders that were met. Like `skipped`, it is filled in when the area is walked."""
        self._cancel, self._file_types = cancel, file_types or {}
        self._memo = {} if memo is None else memo
        self._rules: dict[str, ScopeRules] = {}
        self._named = frozenset(self.tops.values())
        self._unfollowed: set[str] = set()

    @cached_property
    def entries(self) -> list[str]:
        """The absolute paths that pass the call's filters, in walk order. Do not change it."""
        return self._traversal.entries

    @property
    def has_been_walked(self) -> bool:
        """Whether a walk of this area is at hand, though it may have to be brought up to date."""
        return self.roots.traversals.get(self._cache_key) is not None

    @property
    def is_unchanged_since_last_call(self) -> bool:
        """Whether an earlier walk still holds. Only then is more work likely worth keeping."""
        earlier = self._earlier_traversal
        return earlier is not None and earlier is self._traversal

    @cached_property
    def newest_change(self) -> int:
        """The latest ctime that the walk saw."""
        return self._traversal.watched.newest_change

    def behind_links(self) -> list[str]:
        """The entries that only an unfollowed link leads to, each by its shortest route."""
        return list(self._traversal.unfollowed.values())

    def counted_as(self, path: str) -> str:
        """The entry that stands for this file, which links may give several paths."""
        real = self.roots.real_path(path)
        candidates = [path, self._traversal.unfollowed.get(real, path)]
        for top in self._named:
            if is_under(real, real_top := self.roots.real_path(top)):
                candidates.append(top + real[len(real_top) :])
        if len(set(candidates)) == 1:
            return path
        return next(filter(self.entries.__contains__, candidates), path)

    def exclusion_of(self, path: str) -> Exclusion | None:
        """Why one of the `entries` is out of scope, or None if it is in scope."""
        if path in self._named and self.area.scope.named_paths:
            return None
        rules = self._only_rules or self._rules_for(self._top_of(path))
        exclusion = rules.exclusion_of(path, path in self.folders)
        if path in self._unfollowed:
            return first_exclusion(exclusion, Exclusion(Cause.SYMLINK))
        return exclusion

    def by_exclusion(self, paths: Sequence[str]) -> Iterator[tuple[Exclusion | None, list[str]]]:
        """Split entries into runs that have one exclusion, keeping their order."""
        for folder, run in self.by_skipped_folder(paths):
            if folder and self._only_rules and self._only_rules.decides_for_all(folder, run):
                yield self._only_rules.exclusion_of(folder, True), run
            else:
                for exclusion, alike in groupby(self.cancellable(run), self.exclusion_of):
                    yield exclusion, list(alike)

    def by_skipped_folder(self, paths: Sequence[str]) -> Iterator[tuple[str | None, list[str]]]:
        """Split entries into runs that lie under one out-of-scope folder, or under none.

        Most hidden files are in a few large folders, which are best dealt with whole.
        """
        rules, start = self._only_rules, 0
        if rules is None:
            yield None, list(paths)
            return
        while start < len(paths):
            self._cancel.check()
            parent = paths[start].rpartition("/")[0]
            if folder := rules.skipped_folder_around(parent):
                stop = _end_of_run(paths, start, as_prefix(folder))
            else:
                stop = start + 1
                while stop < len(paths) and paths[stop].rpartition("/")[0] == parent:
                    stop += 1
            yield folder, list(paths[start:stop])
            start = stop

    def in_scope(self, paths: Sequence[str] | None = None) -> list[str]:
        """Those of the `entries`, or of these entries, that no rule excludes."""
        if paths is None:
            return list(self.cached("in scope", lambda: self.in_scope(self.entries)))
        runs = self.by_skipped_folder(paths)
        candidates = [path for skipped_folder, run in runs if not skipped_folder for path in run]
        return list(filterfalse(self.exclusion_of, self.cancellable(candidates)))

    @cached_property
    def has_mount_in_scope(self) -> bool:
        """Whether a program's own walk would miss something, by taking a mount for a link."""
        for mount in filterfalse(self.is_named, filter(self.covers, self.roots.mounts)):
            if not self._rules_for(self._top_of(mount)).exclusion_of(mount, os.path.isdir(mount)):
                return True
        return False

    @cached_property
    def has_rules_outside_roots(self) -> bool:
        """Whether the sandbox keeps a program from an ignore file. Asking this walks the area."""
        return has_rules_outside_roots(self.roots, self.area.scope, self._starts, self._dot_entries)

    def cached(self, key: Hashable, work: Callable[[], T], started: int | None = None) -> T:
        """Do `work`, unless an earlier call did, and no name or ignore rule has changed since.

        If the result will rest on a search that has begun already, `started` says when.
        """
        if self.area.scope.max_size is not None:
            return work()  # A file can grow past the limit while its folder stays the same.
        traversal, key = self._traversal, (key, git.global_ignore_file())
        if key in traversal.derived:
            watched, result = traversal.derived[key]
            if watched.are_unchanged():
                return cast(T, result)
        watched = WatchedPaths(started)
        for path in rule_sources(self.roots, self.area.scope, self._starts, self._dot_entries):
            watched.add(path)
        result = work()
        traversal.derived[key] = watched, result
        return result

    def last_cached(self, key: Hashable) -> Any:
        """What `cached` last kept under this key, if anything. It may be out of date."""
        derived = self._earlier_traversal.derived if self._earlier_traversal else {}
        return derived.get((key, git.global_ignore_file()), (None, None))[1]

    def hint(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do `work`, unless an earlier call did. It may be out of date, so no count may use it."""
        earlier = self._earlier_traversal
        if earlier and key in earlier.hints:
            return cast(T, earlier.hints[key])
        result = self._traversal.hints[key] = work()
        return result

    def passes_extra_filters(self, path: str) -> bool:
        """Whether the path passes the filters that no backend has a flag for."""
        area = self.area
        if not (area.only or area.accepts):
            return True
        top = area.cwd if path in self._named else self._top_of(path)
        return self._rules_for(top).passes_extra_filters(path)

    def apply_extra_filters(self, paths: Iterable[str]) -> Iterable[str]:
        if self._only_rules and (endings := self._only_rules.endings):
            return [path for path in paths if path.endswith(endings)]
        return filter(self.passes_extra_filters, paths)

    @property
    def searched_paths(self) -> list[str]:
        """The absolute paths that the call was given."""
        return list(self.tops.values())

    def covers(self, path: str) -> bool:
        """Whether `path` is under one of the searched paths, whatever the filters say."""
        return any(is_under(path, top) for top in self._named)

    def asks_about(self, path: str) -> bool:
        """Whether a path that the inventory `covers` passes the call's filters."""
        top = self._top_of(path)
        rules, between = self._rules_for(top), [up for up in ancestors(path) if is_under(up, top)]
        depth = self.area.max_depth
        if depth is not None and len(between) > depth:
            return False
        return all(map(rules.enters, between[:-1])) and rules.asks_about(path, os.path.isdir(path))

    def is_named(self, path: str) -> bool:
        """Whether the call gives this very path."""
        return path in self._named

    def cancellable(self, paths: list[str]) -> Iterator[str]:
        """Iterate over `paths` in a slow loop, raising `Cancelled` if the call is cancelled."""
        for start in range(0, len(paths), _PATHS_BETWEEN_CHECKS):
            self._cancel.check()
            yield from paths[start : start + _PATHS_BETWEEN_CHECKS]

    @cached_property
    def _traversal(self) -> Traversal:
        # An arbitrary filter may look at a file's size or age, which no folder's stamp shows.
        traversal = self._walk() if self.area.accepts else self._current_traversal()
        self.folders |= traversal.folders
        self.skipped += traversal.skipped
        self._unfollowed = set(traversal.unfollowed.values())
        return traversal

    @property
    def _starts(self) -> list[str]:
        """The paths at and above which ignore files count."""
        return [self.area.cwd, *self._named]

    @property
    def _dot_entries(self) -> list[str]:
        return [*self._traversal.dotfiles, *(path for _, path in self._traversal.metadata)]

    @cached_property
    def _cache_key(self) -> Hashable:
        roots = self.roots
        tops = tuple((top, roots.real_path(top)) for top in self.tops.values())
        return self.area, self.kinds, tops, roots.folders, frozenset(roots.mounts)

    @cached_property
    def _earlier_traversal(self) -> Traversal | None:
        return self.roots.traversals.get(self._cache_key)

    def _current_traversal(self) -> Traversal:
        roots, key = self.roots, self._cache_key
        traversal: Traversal | None = self._memo.get(key)
        if traversal is None:
            traversal = self._earlier_traversal
            if traversal is None or not self._is_current(traversal):
                traversal = self._walk()
            self._memo[key] = traversal
            size = len(traversal.entries) + len(traversal.folders) + _SIZE_OF_AN_EMPTY_WALK
            roots.traversals.put(key, traversal, size)
        return traversal

    def _is_current(self, traversal: Traversal) -> bool:
        """Whether another walk would certainly find the same."""
        stamp_now = self._memo.setdefault("stamps", cache(stamps.stamp_of))
        is_unchanged = traversal.watched.are_unchanged(stamp_now)
        return is_unchanged and leaves_out_the_same(traversal, self._rules_for)

    def _walk(self) -> Traversal:
        walker = AreaWalker(self.roots, self.area, self.kinds, self._rules_for, self._cancel)
        return walker.traverse(self.tops.values(), self.passes_extra_filters)

    @cached_property
    def _only_rules(self) -> ScopeRules | None:
        """The rules of the searched path, where there is only one."""
        return self._rules_for(*self._named) if len(self._named) == 1 else None

    def _rules_for(self, top: str) -> ScopeRules:
        if top not in self._rules:
            self._rules[top] = ScopeRules(self.roots, self.area, top, self._file_types)
        return self._rules[top]

    def _top_of(self, path: str) -> str:
        if len(self._named) == 1:
            return next(iter(self._named))
        return next((up for up in (path, *ancestors(path)) if up in self._named), self.area.cwd)


def _end_of_run(paths: Sequence[str], start: int, prefix: str) -> int:
    """Where the run of paths with this prefix, which begins at `start`, ends."""
    for index in range(start, len(paths)):
        if not paths[index].startswith(prefix):
            return index
    return len(paths)
