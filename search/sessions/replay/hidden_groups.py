"""Recounts what a call hid against its logged reply, which may not be the replayed one."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Cause, HiddenGroup, Row, Rule
from grepglass.search.pipeline.tool import ParsedReply

NOT_LOGGED = Rule("found in replay, but not in the logged reply")

_LOGGED_CUT = Rule("the end of the logged reply")

RowKey = tuple[str, int | None]


def key_of(row: Row) -> RowKey:
    return row.path, row.line


def recounted_groups(
    groups: Sequence[HiddenGroup],
    logged: ParsedReply,
    shown_in_log: Mapping[HiddenGroup, set[RowKey]],
    unlogged: Sequence[Row],
    wrapper: str = "",
) -> tuple[HiddenGroup, ...]:
    """Replay's groups, less what the log shows, plus what replay shows and the log lacks."""
    stores = {(g.cause, g.rule): _AmendedRows((), g, shown_in_log.get(g, set())) for g in groups}
    if unlogged:
        place = _group_for_unlogged(logged, [*shown_in_log, *groups], bool(shown_in_log))
        if wrapper:
            caps = [rule for cause, rule in stores if cause is Cause.CAP]
            place = _blame_shared_with(wrapper, *((Cause.CAP, caps[0]) if caps else place))
            stores = {_blame_shared_with(wrapper, *key): rows for key, rows in stores.items()}
        stores = {place: _AmendedRows((), None, set())} | stores
        stores[place] = replace(stores[place], added=unlogged)
    recounted = (
        HiddenGroup(cause, store.count, rule, store) for (cause, rule), store in stores.items()
    )
    return tuple(group for group in recounted if group.count)


def _blame_shared_with(wrapper: str, cause: Cause, rule: Rule | None) -> tuple[Cause, Rule | None]:
    """A wrapper may act before a cap or after it, so we cannot tell which one hid a row."""
    if cause is Cause.CAP:
        return Cause.WRAPPER, Rule(f"{wrapper} or {rule or 'a cap'}")
    return (Cause.WRAPPER, Rule(wrapper)) if rule == NOT_LOGGED else (cause, rule)


def _group_for_unlogged(
    logged: ParsedReply, groups: Sequence[HiddenGroup], is_reordered: bool
) -> tuple[Cause, Rule | None]:
    was_cut = logged.says_capped or logged.fills_cap
    cap = next((group for group in groups if group.cause is Cause.CAP), None)
    if cap and (was_cut or is_reordered):
        return cap.cause, cap.rule
    if was_cut:
        return Cause.CAP, _LOGGED_CUT
    return Cause.ERROR, None if logged.failed else NOT_LOGGED


@dataclass(frozen=True, slots=True)
class _AmendedRows:
    """The rows of one of replay's groups, with some added in front and some removed."""

    added: Sequence[Row]
    group: HiddenGroup | None
    removed: set[RowKey]

    @property
    def count(self) -> int:
        return len(self.added) + (self.group.count - len(self.removed) if self.group else 0)

    def rows(self, offset: int, cancel: CancelToken) -> Iterator[Row]:
        yield from self.added[offset:]
        if not self.group:
            return
        skipped, offset = self._skip_whole_files(self.group, max(0, offset - len(self.added)))
        rows = self.group.rows(skipped, cancel=cancel)
        yield from islice((row for row in rows if key_of(row) not in self.removed), offset, None)

    def holds(self, path: str, line: int | None, cancel: CancelToken) -> bool:
        if line is None:
            return path in self.files()
        if any(row.path == path and row.line in (line, None) for row in self.added):
            return True
        is_removed = not self.removed.isdisjoint({(path, line), (path, None)})
        return not is_removed and self.group is not None and self.group.holds(path, line, cancel)

    def files(self) -> Mapping[str, int]:
        counts = Counter(row.path for row in self.added)
        counts.update(self.group.files() if self.group else {})
        return counts - Counter(path for path, _ in self.removed)

    def _skip_whole_files(self, group: HiddenGroup, offset: int) -> tuple[int, int]:
        """How many of the group's own rows counts alone can skip, and what is left of `offset`."""
        if not self.removed:
            return offset, 0
        skipped, removed = 0, Counter(path for path, _ in self.removed)
        for path, count in group.files().items():
            if count - removed[path] > offset:
                break
            skipped, offset = skipped + count, offset - count + removed[path]
        return skipped, offset
