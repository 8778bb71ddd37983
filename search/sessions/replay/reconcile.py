"""Joins a logged reply to its replay. The log decides what was shown; replay adds what was not."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind
from grepglass.search.model import (
    Backend,
    Call,
    Cause,
    Failure,
    Flag,
    FlagKind,
    HiddenGroup,
    Reply,
    Row,
    Rule,
    Unit,
)
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall

PAGEABLE = (Cause.OFFSET, Cause.CAP)
NOT_LOGGED = Rule("found in replay, but not in the logged reply")

_LOGGED_CUT = Rule("the end of the logged reply")
_THE_LOG = Backend("the log")
_READ_IN_ONE_GO = 20_000
_TELLING_WIDTH = 60
_SHORTEST_QUOTE = 8
_NOT_PLAIN = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|\\[ntr]|[^A-Za-z0-9]")
_ORDER_FLAGS = (FlagKind.ORDER_VARIES, FlagKind.STAND_IN)

Key = tuple[str, int | None]


@dataclass(frozen=True, slots=True)
class Reconciled:
    reply: Reply
    only_in_log: tuple[Row, ...] = ()
    """Logged results that replay does not show."""
    gone: tuple[Row, ...] = ()
    """Logged results that no paging reaches today, or whose text is now another."""
    only_in_replay: tuple[Row, ...] = ()


def logged_reply(audited: AuditedCall, call: Call) -> Reply:
    """What the log alone can say. The counts are unknown."""
    rows, reading = audited.rows or (), audited.reading
    has_lines = any(row.line or row.text for row in rows)
    is_lines = has_lines or (not rows and audited.kind in (ToolKind.GREP, ToolKind.READ))
    return Reply(
        call,
        audited.variant.profile.name,
        audited.text,
        _THE_LOG,
        Unit.LINE if is_lines else Unit.FILE,
        rows,
        error=Failure(ErrorKind.BACKEND, audited.text.strip()) if reading.failed else None,
    )


def reconcile(audited: AuditedCall, fresh: Reply, cancel: CancelToken) -> Reconciled:
    logged = logged_reply(audited, fresh.call)
    if fresh.error and not fresh.rows and logged.rows:
        return Reconciled(logged, logged.results, logged.results)
    rows = audited.rows if audited.rows is not None else _quoted_in(audited.text, fresh)
    if audited.rows is None and fresh.results and not rows:
        return Reconciled(replace(logged, backend=fresh.backend, command=fresh.command))
    rows += _at_the_cut(audited, fresh, rows)
    pool = _Pool(fresh, rows, cancel)
    pairs = [(row, *pool.claim(row)) for row in rows]
    shown = tuple(_merged(row, twin, group) for row, twin, group in pairs)
    keys = {_key(row) for row in shown if not row.context}
    extra = tuple(row for row in fresh.results if _key(row) not in keys)
    results = [pair for pair, row in zip(pairs, shown, strict=True) if not row.context]
    groups = None if fresh.groups is None else _groups(audited, fresh, pool.taken, extra)
    reply = replace(fresh, text=logged.text, rows=shown, groups=groups, spill=None)
    if logged.error or not (audited.is_empty or _is_silent(fresh)):
        reply = replace(reply, error=logged.error and (fresh.error or logged.error))
    only_in_log = tuple(row for row, twin, group in results if group or not twin)
    if extra or only_in_log:
        reply = replace(reply, flags=tuple(_flags(audited, reply)))
    gone = (
        row
        for row, twin, group in results
        if not twin or not _reads_alike(row, twin) or (group and group.cause not in PAGEABLE)
    )
    return Reconciled(reply, only_in_log, tuple(gone), extra)


def _is_silent(reply: Reply) -> bool:
    return any(flag.kind is FlagKind.SILENT_FAILURE for flag in reply.flags)


def _key(row: Row) -> Key:
    return row.path, row.line


def _gist(row: Row) -> str:
    """Harnesses trim, clip and re-encode lines, so only the start of the plain part is compared."""
    return _NOT_PLAIN.sub("", row.text[: _TELLING_WIDTH * 4])[:_TELLING_WIDTH]


def _reads_alike(logged: Row, twin: Row) -> bool:
    if not logged.text or twin.clipped or twin.text.startswith("…"):
        return True
    return _gist(logged) in _gist(twin) or _gist(twin) in _gist(logged)


def _quoted_in(text: str, fresh: Reply) -> tuple[Row, ...]:
    """Where a reply cannot be read back: the replayed rows whose words are in it."""
    plain = _NOT_PLAIN.sub("", text)
    gists = [
        _gist(row) if row.line else _NOT_PLAIN.sub("", os.path.basename(row.path))
        for row in fresh.rows
    ]
    if text == fresh.text or (any(gists) and all(gist in plain for gist in gists)):
        return fresh.rows
    quoted, follows_one = [], False
    for row, gist in zip(fresh.rows, gists, strict=True):
        # A short line could be anywhere, so it counts only after one that is quoted.
        is_telling = len(gist) >= _SHORTEST_QUOTE or not row.line
        if follows_one := gist in plain and (is_telling or follows_one):
            quoted.append(row)
    return tuple(quoted)


def _at_the_cut(audited: AuditedCall, fresh: Reply, rows: Sequence[Row]) -> tuple[Row, ...]:
    """A line that a cut split cannot be read back, but replay knows it if it is cut alike."""
    keys = set(map(_key, rows))
    rest = [row for row in fresh.rows if _key(row) not in keys]
    if not (audited.reading.says_capped and len(rest) <= 2 and keys <= set(map(_key, fresh.rows))):
        return ()
    plain = _NOT_PLAIN.sub("", audited.text)
    return tuple(row for row in rest if row.line and (row.clipped or _gist(row) in plain))


def _merged(row: Row, twin: Row | None, group: HiddenGroup | None) -> Row:
    """Replay knows where the match is, and which lines were only context."""
    if not twin or not _reads_alike(row, twin):
        return row
    return replace(twin, context=row.context) if group else twin


class _Pool:
    """Today's rows, shown or hidden, in the files that the logged rows name."""

    def __init__(self, fresh: Reply, logged: Sequence[Row], cancel: CancelToken) -> None:
        self.taken: dict[HiddenGroup, set[Key]] = {}
        self._unit = fresh.unit
        self._by_key: dict[Key, tuple[Row, HiddenGroup | None]] = {}
        self._by_text: dict[tuple[str, str], list[tuple[Row, HiddenGroup | None]]] = {}
        self._add(fresh.rows, None)
        paths = {row.path for row in logged if not row.context and _key(row) not in self._by_key}
        for group in fresh.groups or () if paths else ():
            self._add(list(_rows_in(group, paths, cancel)), group)

    def claim(self, row: Row) -> tuple[Row | None, HiddenGroup | None]:
        """The row's twin, and the group that hides it in replay. Some rows have no number."""
        if row.line is None and self._unit is Unit.LINE and _key(row) not in self._by_key:
            alike = self._by_text.get((row.path, _gist(row)))
            twin, group = alike.pop(0) if alike else (None, None)
        else:
            twin, group = self._by_key.get(_key(row), (None, None))
        if twin and group and not row.context and _reads_alike(row, twin):
            self.taken.setdefault(group, set()).add(_key(twin))
        return twin, group

    def _add(self, rows: Sequence[Row], group: HiddenGroup | None) -> None:
        for row in rows:
            self._by_key.setdefault(_key(row), (row, group))
            self._by_text.setdefault((row.path, _gist(row)), []).append((row, group))


def _rows_in(group: HiddenGroup, paths: set[str], cancel: CancelToken) -> Iterator[Row]:
    files = group.files()
    if paths.isdisjoint(files):
        return
    if group.count <= _READ_IN_ONE_GO:
        yield from (row for row in group.rows(cancel=cancel) if row.path in paths)
        return
    offset = 0
    for path, count in files.items():
        if path in paths:
            yield from group.rows(offset, min(count, _READ_IN_ONE_GO), cancel)
        offset += count


def _groups(
    audited: AuditedCall, fresh: Reply, taken: Mapping[HiddenGroup, set[Key]], extra: Sequence[Row]
) -> tuple[HiddenGroup, ...]:
    """Replay's groups, less what the log shows, plus what replay shows and the log lacks."""
    stores = {(g.cause, g.rule): _Amended((), g, taken.get(g, set())) for g in fresh.groups or ()}
    if extra:
        place = _place_for_unlogged(audited, [*taken, *(fresh.groups or ())], bool(taken))
        stores = {place: _Amended((), None, set())} | stores
        stores[place] = replace(stores[place], extra=extra)
    groups = (
        HiddenGroup(cause, store.count, rule, store) for (cause, rule), store in stores.items()
    )
    return tuple(group for group in groups if group.count)


def _place_for_unlogged(
    audited: AuditedCall, groups: Sequence[HiddenGroup], is_reordered: bool
) -> tuple[Cause, Rule | None]:
    reading = audited.reading
    if reading.says_capped or reading.fills_cap or is_reordered:
        if cap := next((group for group in groups if group.cause is Cause.CAP), None):
            return cap.cause, cap.rule
        if reading.says_capped or reading.fills_cap:
            return Cause.CAP, _LOGGED_CUT
    return Cause.ERROR, None if reading.failed else NOT_LOGGED


def _flags(audited: AuditedCall, reply: Reply) -> Iterator[Flag]:
    """Replay's flags were about its own text."""
    if reply.capped and not audited.reading.says_capped:
        yield Flag(FlagKind.SILENT_CAP, "capped with no notice")
    yield from (flag for flag in reply.flags if flag.kind in _ORDER_FLAGS)


@dataclass(frozen=True, slots=True)
class _Amended:
    extra: Sequence[Row]
    group: HiddenGroup | None
    shown: set[Key]

    @property
    def count(self) -> int:
        return len(self.extra) + (self.group.count - len(self.shown) if self.group else 0)

    def rows(self, offset: int, cancel: CancelToken) -> Iterator[Row]:
        yield from self.extra[offset:]
        if not self.group:
            return
        # Whole files can be leapt over by their counts; only within one are rows compared.
        offset, leap = max(0, offset - len(self.extra)), 0
        shown = Counter(path for path, _ in self.shown)
        for path, count in self.group.files().items() if shown else ():
            if count - shown[path] > offset:
                break
            offset, leap = offset - count + shown[path], leap + count
        if not shown:
            offset, leap = 0, offset
        rows = (row for row in self.group.rows(leap, cancel=cancel) if _key(row) not in self.shown)
        yield from islice(rows, offset, None)

    def holds(self, path: str, line: int | None, cancel: CancelToken) -> bool:
        if line is None:
            return path in self.files()
        if any(row.path == path and row.line in (line, None) for row in self.extra):
            return True
        is_shown = not self.shown.isdisjoint({(path, line), (path, None)})
        return not is_shown and self.group is not None and self.group.holds(path, line, cancel)

    def files(self) -> Mapping[str, int]:
        counts = Counter(row.path for row in self.extra)
        counts.update(self.group.files() if self.group else {})
        return counts - Counter(path for path, _ in self.shown)
