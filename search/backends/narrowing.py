"""Answers a pattern that narrows an earlier one, as each further letter of a word does.

Only two kinds of file can match it: those that matched before, and those that have changed since.
"""

import re
import time
from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse
from typing import TYPE_CHECKING, NamedTuple

from grepglass.search.backends.matcher import (
    MANY_FILES,
    CountsOnDemand,
    MatchCounts,
    Matcher,
    Pattern,
    TextCounts,
)
from grepglass.search.backends.runner import Runner
from grepglass.search.scope import stamps, text
from grepglass.search.scope.inventory import FileInventory

if TYPE_CHECKING:
    from grepglass.search.backends.change_times import ChangeCheck

_SEARCHES_KEPT = 12
"""Enough to delete most of a word and type it another way."""
_LARGEST_SHARE = 0.5
"""Past this share of the files, naming each to the backend costs more than its own walk."""

_PLAIN_TEXT = re.compile(r"[\w ,:;=/@%'\"-]*")
"""Characters that stand for themselves in every dialect."""
_ONE_CHARACTER_EACH = re.compile(r"[\w ,:;=/@%'\".-]*")
_OPEN_END = re.compile(r"(\$|\\(?![bBdDsSwW])\w*)\Z")
"""An ending whose meaning another character could change, as in `\\x4`, or `$` in basic syntax."""


def narrows(new: Pattern, old: Pattern) -> bool:
    """Whether every line that matches `new` is sure to match `old`."""
    if new.ignore_case > old.ignore_case or (new.literal, new.basic) != (old.literal, old.basic):
        return False
    if any(each.flags or each.multiline or "\n" in each.text for each in (new, old)):
        return False
    if new.literal or _PLAIN_TEXT.fullmatch(new.text):
        return old.text in new.text
    if not new.text.startswith(old.text):
        return False
    added = new.text.removeprefix(old.text)
    return not added or bool(
        _ONE_CHARACTER_EACH.fullmatch(added) and not _OPEN_END.search(old.text)
    )


@dataclass(frozen=True, eq=False)
class _SearchedFiles:
    """Which of some files matched. Any change to one since then has a ctime of `mark` or later."""

    files: Sequence[str]
    matching: Collection[str]
    mark: int

    @property
    def is_mostly_unmatched(self) -> bool:
        return _are_few(self.matching, self)


class _PastSearch(NamedTuple):
    pattern: Pattern
    in_scope: _SearchedFiles
    unread: _SearchedFiles
    cut_short: Collection[str]
    """The files that the backend gave up on partway."""


class NarrowingSearch:
    """One call's two counts, each made from an earlier call's where that is quicker.

    What a call learns is kept only while no name and no ignore rule changes in the area.
    """

    def __init__(
        self, matcher: Matcher, pattern: Pattern, inventory: FileInventory, runner: Runner
    ) -> None:
        self._matcher, self._pattern = matcher, pattern
        self._inventory, self._runner = inventory, runner
        self._key = "past searches", matcher
        self._started = time.time_ns()
        self._newest_change = 0
        """The latest ctime that this call has seen."""
        self._newest_in_scope = 0
        """The latest that it had seen before it read the files in scope."""
        self._found = MatchCounts({})
        self._files_in_scope: Sequence[str] | None = None
        self._checks: dict[_SearchedFiles, ChangeCheck] = {}

    @property
    def is_likely_quick(self) -> bool:
        """Whether an earlier search seems to leave only a few files to read."""
        earlier = self._last_known
        return earlier is not None and len(earlier.in_scope.matching) < MANY_FILES

    def count_area(self) -> MatchCounts:
        """Count as `Matcher.count_area` does."""
        if self._runner.memo is None and (likely := self._last_known):
            # The files' times are read while we check the folders, and search what is in scope.
            for searched in (likely.in_scope, likely.unread):
                if searched.is_mostly_unmatched:
                    self._check(searched)
        self._found = self._narrowed_area() or self._whole_area(self._runner)
        return self._found

    def count_unread(self, files: Sequence[str]) -> TextCounts:
        """Count as `Matcher.count_unread` does, and keep both counts for later calls."""
        matcher, pattern, runner = self._matcher, self._pattern, self._runner.unlogged()
        if not files:
            counts = TextCounts({}, unreadable=0)
        elif (suspects := self._unread_suspects(files)) is None:
            counts = matcher.count_unread(pattern, files, self._inventory, runner)
        else:
            counts = matcher.count_matching(pattern, suspects, runner)
        # A result from a memo may be older than this call, so its mark would be wrong.
        is_sound = runner.memo is None and not (counts.unreadable or self._found.stderr)
        if is_sound and len(self._inventory.entries) >= MANY_FILES:
            self._keep(files, counts.matching)
        return counts

    def _whole_area(self, runner: Runner) -> MatchCounts:
        return self._matcher.count_area(self._pattern, self._inventory, runner)

    def _narrowed_area(self) -> MatchCounts | None:
        earlier, runner = self._earlier, self._runner
        if not (earlier and self._matcher.counts_as_it_walks):
            return None
        if not earlier.in_scope.is_mostly_unmatched:
            return None
        changed = self._changed(earlier.in_scope)
        self._newest_in_scope = self._newest_change
        suspects = list(dict.fromkeys([*earlier.in_scope.matching, *changed]))
        if not _are_few(suspects, earlier.in_scope):
            return None
        own_runner = runner.unlogged()
        matching, unreadable = self._matcher.count_matching(self._pattern, suspects, own_runner)
        if unreadable or _may_be_binary(matching, changed, earlier):
            return None
        note = f"# Only the files that matched {earlier.pattern.text!r}, or have changed"
        runner.log.extend([note, *own_runner.log[:1]])
        self._files_in_scope = earlier.in_scope.files
        counts = CountsOnDemand(matching, lambda: self._whole_area(own_runner).counts)
        return MatchCounts(counts, matching=matching, unread=lambda: earlier.unread.files)

    def _unread_suspects(self, files: Sequence[str]) -> list[str] | None:
        """Those of the unread files that may match, or None if it is quicker to search them all."""
        before = self._earlier and self._earlier.unread
        if not (before and before.is_mostly_unmatched):
            return None
        suspects = {*before.matching, *self._changed(before)}
        if files != before.files:
            suspects = suspects.intersection(files) | set(files).difference(before.files)
        return sorted(suspects) if _are_few(suspects, before) else None

    def _changed(self, searched: _SearchedFiles) -> list[str]:
        files, newest = self._runner.remembered(searched, lambda: self._check(searched).finish())
        self._newest_change = max(self._newest_change, newest)
        return files

    def _check(self, searched: _SearchedFiles) -> "ChangeCheck":
        from grepglass.search.backends.change_times import ChangeCheck

        if searched not in self._checks:
            self._checks[searched] = ChangeCheck(searched.files, searched.mark, self._runner)
        return self._checks[searched]

    def _mark(self, newest_change: int) -> int:
        return stamps.mark_for(max(newest_change, self._inventory.newest_change), self._started)

    def _keep(self, unread: Sequence[str], unread_matching: Collection[str]) -> None:
        found, inventory, files = self._found, self._inventory, self._files_in_scope
        if files is None:
            # A binary file is unread, but the backend would read it if it turned into text.
            excluded = set(unread).difference(inventory.in_scope(unread))
            files = list(filterfalse(excluded.__contains__, inventory.entries))
        in_scope = _searched(files, found.nonzero, self._mark(self._newest_in_scope))
        hidden = _searched(unread, unread_matching, self._mark(self._newest_change))
        self._past_searches.append(_PastSearch(self._pattern, in_scope, hidden, found.partial))

    @cached_property
    def _earlier(self) -> _PastSearch | None:
        """The past search that leaves the fewest files to search. Among equals, the latest."""
        return self._narrowest(self._past_searches) if self._last_known else None

    @cached_property
    def _last_known(self) -> _PastSearch | None:
        """The same, without the cost of checking that the tree is as it was."""
        return self._narrowest(self._inventory.last_cached(self._key) or ())

    def _narrowest(self, searches: Iterable[_PastSearch]) -> _PastSearch | None:
        wider = (past for past in reversed(list(searches)) if narrows(self._pattern, past.pattern))
        return min(wider, key=_matching_files, default=None)

    @cached_property
    def _past_searches(self) -> deque[_PastSearch]:
        empty: deque[_PastSearch] = deque(maxlen=_SEARCHES_KEPT)
        return self._inventory.cached(self._key, lambda: empty, self._started)


def _searched(files: Sequence[str], matching: Collection[str], mark: int) -> _SearchedFiles:
    """If too many files match to be of use, all are taken to match, which costs no memory."""
    every = _SearchedFiles(files, files, mark)
    return replace(every, matching=list(matching)) if _are_few(matching, every) else every


def _matching_files(search: _PastSearch) -> int:
    return len(search.in_scope.matching) + len(search.unread.matching)


def _are_few(files: Sized, searched: _SearchedFiles) -> bool:
    """Whether these are so few of the searched files that it pays to search them by name."""
    return len(files) <= _LARGEST_SHARE * len(searched.files)


def _may_be_binary(matching: Mapping[str, int], changed: list[str], earlier: _PastSearch) -> bool:
    """Whether a match is in a file that the backend's own search may not read to its end."""
    rewritten = set(filter(matching.__contains__, changed))
    return (
        any(path in matching for path in earlier.cut_short)
        or any(text.first_nul(path) is not None for path in rewritten)
        or bool(rewritten and not rewritten.isdisjoint(earlier.unread.files))
    )
