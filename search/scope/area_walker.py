"""Walks an area, and what lies behind its links, so that each file is counted once."""

import heapq
import os
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.scope.area import VCS_FOLDERS, Area, Links
from grepglass.search.scope.roots import Roots, ancestors
from grepglass.search.scope.rules import ScopeRules
from grepglass.search.scope.traversal import EntryKinds, Traversal
from grepglass.search.scope.walk import (
    BROKEN_LINK,
    LINK_OUTSIDE_ROOTS,
    NOT_A_FILE,
    UNREADABLE,
    FolderListing,
    walk,
)

_VCS_ENDINGS = tuple(f"/{name}" for name in VCS_FOLDERS)


class _Route(NamedTuple):
    """A way to a file or folder. Routes sort shortest first."""

    depth: int
    length: int
    path: str
    real: str
    top: str


def _route(path: str, real: str, top: str) -> _Route:
    return _Route(path.count("/"), len(path), path, real, top)


class AreaWalker:
    """Makes one `Traversal`.

    It first walks what the tool itself would. Links that the tool does not follow are put
    aside, and are then walked in order of length, so that the shortest route is credited.
    """

    def __init__(
        self,
        roots: Roots,
        area: Area,
        kinds: EntryKinds,
        rules_for: Callable[[str], ScopeRules],
        cancel: CancelToken,
    ) -> None:
        self._roots, self._area, self._kinds = roots, area, kinds
        self._rules_for, self._cancel = rules_for, cancel
        self._found, self._real_path = Traversal(), cache(roots.real_path)
        self._skipped: dict[str, str] = {}
        """Why each entry could not be searched, by real path, since several routes may meet it."""
        self._unfollowed_folders: list[_Route] = []
        """A heap of the links to folders that are still to be walked."""
        self._unfollowed_entries: list[_Route] = []
        self._reached: list[tuple[_Route, list[str]]] = []
        """The entries that the tool reaches, under the route that each walk started from."""

    def traverse(self, tops: Iterable[str], wants_file: Callable[[str], bool]) -> Traversal:
        """Walk the searched paths. One that is a file is an entry if `wants_file` accepts it."""
        found, real_tops = self._found, set()
        tops = list(dict.fromkeys(tops))
        for top in tops:
            found.watched.add(top)
            route = _route(top, self._real_path(top), top)
            if os.path.isdir(top):
                real_tops.add(route.real)
                found.entries += self._reachable_entries(route)
            elif os.path.isfile(top) and wants_file(top):
                self._reached.append((route, [top]))
                found.entries.append(top)
        if len(tops) > 1:
            found.entries = list(dict.fromkeys(found.entries))
        self._walk_unfollowed_folders(real_tops)
        found.unfollowed = self._shortest_routes()
        found.entries += found.unfollowed.values()
        found.skipped.update(self._skipped.values())
        return found

    def _reachable_entries(self, start: _Route) -> list[str]:
        """The entries that the tool finds from here, through the links that it follows.

        The recursion is shallow, because the system resolves at most 40 links in a path.
        """
        listing, follows = self._walk(start), self._area.scope.links
        entries = self._wanted_entries(listing, start.top)
        self._reached.append((start, entries))
        behind: dict[str, list[str]] = {}
        for link, is_folder in self._usable_links(listing, start):
            if follows is Links.NONE or (is_folder and follows is Links.FILES):
                self._put_aside(link, is_folder)
            elif not is_folder:
                self._reached.append((link, [link.path]))
                behind[link.path] = [link.path]
            elif not self._is_loop(link):
                behind[link.path] = self._reachable_entries(link)
        if not behind:
            return entries
        # What a link leads to takes the link's place in the order of the walk.
        wanted, in_order = set(entries), []
        for path in listing.entries:
            if path in wanted:
                in_order.append(path)
            in_order += behind.get(path, ())
        return in_order

    def _put_aside(self, link: _Route, is_folder: bool) -> None:
        if is_folder:
            heapq.heappush(self._unfollowed_folders, link)
        else:
            self._unfollowed_entries.append(link)

    def _walk_unfollowed_folders(self, real_tops: set[str]) -> None:
        walked: dict[str, _Route] = {}
        links_taken: set[str] = set()
        while self._unfollowed_folders:
            link = heapq.heappop(self._unfollowed_folders)
            if self._rules_for(link.top).filters_depend_on_route:
                # The filters may pass a file by this route alone, so every link is taken once.
                folder, name = os.path.split(link.path)
                real_link = os.path.join(self._real_path(folder), name)
                if real_link in links_taken or self._is_loop(link):
                    continue
                links_taken.add(real_link)
            elif _is_covered(link, real_tops, walked):
                continue
            walked[link.real] = link
            listing = self._walk(link)
            self._unfollowed_entries += (
                _route(path, _real_path_under(link, path), link.top)
                for path in self._wanted_entries(listing, link.top)
            )
            for inner, is_folder in self._usable_links(listing, link):
                self._put_aside(inner, is_folder)

    def _shortest_routes(self) -> dict[str, str]:
        """One route to each file that the tool does not reach in some other way."""
        if not self._unfollowed_entries:
            return {}
        reached = set(chain.from_iterable(_real_paths(*walked) for walked in self._reached))
        routes: dict[str, str] = {}
        for route in sorted(self._unfollowed_entries):
            if route.real not in reached:
                routes.setdefault(route.real, route.path)
        return routes

    def _walk(self, start: _Route) -> FolderListing:
        found, rules = self._found, self._rules_for(start.top)

        def enters(folder: str) -> bool:
            if folder.endswith(_VCS_ENDINGS) and self._note_metadata(folder, start.top):
                return False
            return rules.enters(folder)

        listing = walk(
            start.path,
            enters,
            self._cancel,
            self._depth_left(start),
            with_folders=EntryKinds.FOLDERS in self._kinds,
            cache=self._roots.folder_cache,
            watched=found.watched,
            mounts=self._roots.mounts,
        )
        found.dotfiles += listing.dotfiles
        found.folders |= listing.folders
        for path in listing.unreadable_folders:
            self._skipped[_real_path_under(start, path)] = UNREADABLE
        for path in filter(rules.asks_about, listing.special):
            self._skipped[_real_path_under(start, path)] = NOT_A_FILE
        return listing

    def _wanted_entries(self, listing: FolderListing, top: str) -> list[str]:
        """The entries of the wanted kinds that pass the call's filters."""
        entries, unwanted = listing.entries, set()
        if EntryKinds.FILES not in self._kinds:
            links = set(listing.links)
            entries = [path for path in entries if path in listing.folders or path in links]
        if EntryKinds.LINKS not in self._kinds:
            unwanted.update(listing.links)
        # A worktree or a submodule has a file in place of its .git folder.
        pointers = (path for path in listing.dotfiles if path.endswith("/.git"))
        unwanted.update(path for path in pointers if self._note_metadata(path, top))
        if EntryKinds.FOLDERS in self._kinds:
            decisions = self._found.metadata.items()
            unwanted.update(path for (_, path), is_left_out in decisions if is_left_out)
        if unwanted:
            entries = [path for path in entries if path not in unwanted]
        return self._rules_for(top).apply_filters(entries, listing.folders, self._cancel)

    def _note_metadata(self, path: str, top: str) -> bool:
        """Record whether this version-control entry is left out, and say so."""
        is_left_out = self._found.metadata[top, path] = _is_left_out(path, self._rules_for(top))
        return is_left_out

    def _usable_links(self, listing: FolderListing, start: _Route) -> list[tuple[_Route, bool]]:
        """The links that lead to something wanted, and whether each leads to a folder.

        Links that are broken or leave the roots are counted as skipped.
        """
        found, rules, usable = self._found, self._rules_for(start.top), []
        wants_linked_files = EntryKinds.FILES in self._kinds and EntryKinds.LINKS not in self._kinds
        for path in listing.links:
            self._cancel.check()
            own_place = _real_path_under(start, path)
            found.watched.add(own_place)
            link = _route(path, self._real_path(own_place), start.top)
            found.watched.add(link.real)
            if is_folder := os.path.isdir(path):
                is_wanted = rules.enters(path) and self._depth_left(link) != 0
            else:
                is_wanted = wants_linked_files and rules.asks_about(path)
            if not is_wanted:
                continue
            if not self._roots.covers(link.real):
                self._skipped[own_place] = LINK_OUTSIDE_ROOTS
            elif is_folder or os.path.isfile(path):
                usable.append((link, is_folder))
            elif not os.path.exists(path):
                self._skipped[own_place] = BROKEN_LINK
        return usable

    def _depth_left(self, route: _Route) -> int | None:
        if (limit := self._area.max_depth) is None or route.path == route.top:
            return limit
        return limit - (route.depth - route.top.rstrip("/").count("/"))

    def _is_loop(self, link: _Route) -> bool:
        """Whether the link leads to a folder that its own route has passed through."""
        folder = link.path
        while folder != link.top:
            folder = os.path.dirname(folder)
            if self._real_path(folder) == link.real:
                return True
        return False


def leaves_out_the_same(traversal: Traversal, rules_for: Callable[[str], ScopeRules]) -> bool:
    """Whether the rules still decide as they did on each version-control entry."""
    return all(
        _is_left_out(path, rules_for(top)) == was_left_out
        for (top, path), was_left_out in traversal.metadata.items()
    )


def _is_left_out(path: str, rules: ScopeRules) -> bool:
    """Version-control metadata that is out of scope is not counted as hidden."""
    if not os.path.isdir(path):
        return bool(rules.exclusion_of(path))
    # A rule may name the folder itself or, as `.git/*` does, all that is in it.
    return bool(rules.exclusion_of(path, True) or rules.excludes_contents(path))


def _is_covered(link: _Route, real_tops: set[str], walked: dict[str, _Route]) -> bool:
    """Whether the link's folder was searched itself, or was walked by a route that is no longer."""
    for folder in (link.real, *ancestors(link.real)):
        if folder in real_tops:
            return True
        if earlier := walked.get(folder):
            other = _route(earlier.path + link.real[len(folder) :], link.real, link.top)
            if other <= link:
                return True
    return False


def _real_path_under(start: _Route, path: str) -> str:
    return start.real + path[len(start.path) :]


def _real_paths(start: _Route, entries: list[str]) -> list[str]:
    if start.real == start.path:
        return entries
    return [_real_path_under(start, path) for path in entries]
