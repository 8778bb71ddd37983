"""Joins a logged reply to its replay. The log decides what was shown; replay adds what was not."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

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
    Unit,
)
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.replay.hidden_groups import RowKey, key_of, recounted_groups
from grepglass.search.sessions.replay.lines import LineChecker
from grepglass.search.words import ESCAPE_CODES

PAGEABLE = (Cause.OFFSET, Cause.CAP)

_THE_LOG = Backend("the log")
_ROWS_READ_AT_ONCE = 20_000
_SHORTEST_QUOTE = 8
_START_OF_A_LINE = 30
_LINES_SPLIT_BY_A_CUT = 2
_NOT_PLAIN = re.compile(rf"{ESCAPE_CODES.pattern}|\\[ntr]|[^A-Za-z0-9]")
_NUMBERED_LINE = re.compile(r"^ +\d+: ", re.MULTILINE)
_ORDER_FLAGS = (FlagKind.ORDER_VARIES, FlagKind.STAND_IN)


@dataclass(frozen=True, slots=True)
class Reconciled:
    """A logged reply joined to its replay, and the results that only one of them has."""

    reply: Reply
    """Its text and rows are the log's, and its hidden groups are counted against those."""
    only_in_log: tuple[Row, ...] = ()
    """Logged results that replay does not show."""
    gone: tuple[Row, ...] = ()
    """Logged rows that no paging reaches in replay, or whose text there is another."""
    only_in_replay: tuple[Row, ...] = ()


class _Pair(NamedTuple):
    """A logged row, and what replay has in its place."""

    logged: Row
    replayed: Row | None
    """The row at the same place in replay, if it has the same text."""
    group: HiddenGroup | None
    """The group that hides that row in replay."""

    @property
    def merged(self) -> Row:
        """The row to show: replay's if there is one, since it knows where the match is."""
        if not self.replayed:
            return self.logged
        return replace(self.replayed, context=self.logged.context) if self.group else self.replayed


def logged_reply(audited: AuditedCall, call: Call) -> Reply:
    """What the log alone can say. The counts are unknown."""
    rows, reading = audited.rows or (), audited.parsed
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


def reconcile(
    audited: AuditedCall, fresh: Reply, checker: LineChecker, cancel: CancelToken
) -> Reconciled:
    """`fresh` is the replay's own reply."""
    logged = logged_reply(audited, fresh.call)
    if fresh.error and not fresh.rows and logged.rows:
        return Reconciled(logged, logged.results, logged.results)
    rows, wrapper = audited.rows, audited.logged.wrapper
    if rows is None:
        rows = (_left_by_a_wrapper if wrapper else _quoted_in)(audited.text, fresh)
        if fresh.results and not (rows or wrapper):
            return Reconciled(replace(logged, backend=fresh.backend, command=fresh.command))
    rows = checker.with_paths_as_on_disk(rows)
    if rows and rows[-1].line and not rows[-1].text and checker.is_past_the_end(rows[-1]):
        rows = rows[:-1]  # Some tools number the nothing that follows a file's last newline.
    rows += _split_by_the_cut(audited, fresh, rows)
    replayed = _ReplayedRows(fresh, rows, checker, cancel)
    pairs = [replayed.take_match_for(row) for row in rows]
    shown = tuple(pair.merged for pair in pairs)
    keys = {key_of(row) for row in shown if not row.context}
    unlogged = tuple(row for row in fresh.results if key_of(row) not in keys)
    groups = fresh.groups
    if groups is not None:
        groups = recounted_groups(groups, audited.parsed, replayed.taken, unlogged, wrapper)
    reply = replace(fresh, text=logged.text, rows=shown, groups=groups, spill=None)
    if Cause.WRAPPER in (reply.hidden or {}):
        reply = reply.as_estimate()
    if logged.error or not (audited.is_empty or fails_in_silence(fresh)):
        reply = replace(reply, error=logged.error and (fresh.error or logged.error))
    results = [pair for pair, row in zip(pairs, shown, strict=True) if not row.context]
    only_in_log = tuple(row for row, match, group in results if group or not match)
    if unlogged or only_in_log:
        reply = replace(reply, flags=tuple(_flags_for_the_log(audited, reply)))
    gone = [row for row, match, group in results if not match or not _is_pageable(group)]
    gone += [
        row
        for row, match, _ in pairs
        if row.context and not match and not checker.is_in_file(row.path, row.line or 0, row.text)
    ]
    return Reconciled(reply, only_in_log, tuple(gone), unlogged)


def fails_in_silence(reply: Reply) -> bool:
    return any(flag.kind is FlagKind.SILENT_FAILURE for flag in reply.flags)


def _is_pageable(group: HiddenGroup | None) -> bool:
    return group is None or group.cause in PAGEABLE


def _plain(text: str) -> str:
    """The letters and digits of a text, which outlast any harness's escaping."""
    return _NOT_PLAIN.sub("", text)


def _quoted_in(text: str, fresh: Reply) -> tuple[Row, ...]:
    """For a reply that cannot be parsed: the replayed rows whose words are in it."""
    if text == fresh.text:
        return fresh.rows
    plain = _plain(text)
    quotes = [_plain(row.text if row.line else os.path.basename(row.path)) for row in fresh.rows]
    if any(quotes) and all(quote in plain for quote in quotes):
        return fresh.rows
    quoted, follows_one = [], False
    for row, quote in zip(fresh.rows, quotes, strict=True):
        # A short line could be anywhere, so it counts only after one that is quoted.
        is_telling = len(quote) >= _SHORTEST_QUOTE or not row.line
        if follows_one := quote in plain and (is_telling or follows_one):
            quoted.append(row)
    return tuple(quoted)


def _left_by_a_wrapper(text: str, fresh: Reply) -> tuple[Row, ...]:
    """The plain command's rows that are in a wrapper's text, each as often as it is there.

    A wrapper may regroup rows, drop some of several equal ones, and clip long ones.
    """
    plain, taken = _plain(text), Counter[str]()
    has_numbers = bool(_NUMBERED_LINE.search(text))
    left: list[Row] = []
    is_left = True
    for row in fresh.rows:
        name = os.path.basename(row.path)
        number = str(row.line) if has_numbers and row.line else ""
        # A line with no letter or digit shares the fate of the one before it.
        if quote := number + _plain(row.text if row.line else name)[:_START_OF_A_LINE]:
            is_named = name in text or name not in fresh.text
            is_left = is_named and plain.count(quote) > taken[quote]
        if is_left:
            taken[quote] += 1
            left.append(row)
    return tuple(left)


def _split_by_the_cut(audited: AuditedCall, fresh: Reply, rows: Sequence[Row]) -> tuple[Row, ...]:
    """Recover the rows that a cut broke in the logged text, if replay is cut the same way."""
    if not audited.parsed.says_capped:
        return ()
    keys = set(map(key_of, rows))
    rest = [row for row in fresh.rows if key_of(row) not in keys]
    if len(rest) > _LINES_SPLIT_BY_A_CUT or not keys <= set(map(key_of, fresh.rows)):
        return ()
    plain = _plain(audited.text)
    return tuple(
        r for r in rest if r.line and (r.clipped or _plain(r.text)[:_SHORTEST_QUOTE] in plain)
    )


class _ReplayedRows:
    """Replay's rows, shown or hidden, in the files that the logged rows name."""

    def __init__(
        self, fresh: Reply, logged: Sequence[Row], checker: LineChecker, cancel: CancelToken
    ) -> None:
        self.taken: dict[HiddenGroup, set[RowKey]] = {}
        """The hidden rows that the log shows."""
        self._unit, self._checker = fresh.unit, checker
        self._by_key: dict[RowKey, list[tuple[Row, HiddenGroup | None]]] = {}
        self._by_text: dict[tuple[str, str], list[tuple[Row, HiddenGroup | None]]] = {}
        self._add(fresh.rows, None)
        paths = {row.path for row in logged if not row.context and key_of(row) not in self._by_key}
        for group in fresh.groups or () if paths else ():
            self._add(list(_rows_in(group, paths, cancel)), group)

    def take_match_for(self, row: Row) -> _Pair:
        """A logged row with no line number is matched by its text, each replayed row once."""
        if row.line is None and self._unit is Unit.LINE and key_of(row) not in self._by_key:
            alike = self._by_text.get((row.path, row.text.strip()))
            match, group = alike.pop(0) if alike else (None, None)
        else:
            # One command line can both read a line and match it.
            same = self._by_key.get(key_of(row), [])
            same = [each for each in same if each[0].context == row.context] or same
            match, group = same[0] if same else (None, None)
        if not (match and self._checker.reads_alike(row, match)):
            return _Pair(row, None, None)
        if group and not row.context:
            self.taken.setdefault(group, set()).add(key_of(match))
        return _Pair(row, match, group)

    def _add(self, rows: Sequence[Row], group: HiddenGroup | None) -> None:
        for row in rows:
            self._by_key.setdefault(key_of(row), []).append((row, group))
            self._by_text.setdefault((row.path, row.text.strip()), []).append((row, group))


def _rows_in(group: HiddenGroup, paths: set[str], cancel: CancelToken) -> Iterator[Row]:
    files = group.files()
    if paths.isdisjoint(files):
        return
    if group.count <= _ROWS_READ_AT_ONCE:
        yield from (row for row in group.rows(cancel=cancel) if row.path in paths)
        return
    offset = 0
    for path, count in files.items():
        if path in paths:
            yield from group.rows(offset, min(count, _ROWS_READ_AT_ONCE), cancel)
        offset += count


def _flags_for_the_log(audited: AuditedCall, reply: Reply) -> Iterator[Flag]:
    """Yield the flags that hold for the logged reply. Most of replay's are about its own."""
    if reply.capped and not audited.parsed.says_capped:
        yield Flag(FlagKind.SILENT_CAP, "capped with no notice")
    yield from (flag for flag in reply.flags if flag.kind in _ORDER_FLAGS)
