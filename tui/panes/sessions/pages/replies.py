"""The page of a search or a read: what the agent got, the line, and then what it did not get."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from textual.content import Content

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Cause, Row, Rule, cause_label
from grepglass.search.pipeline import ToolKind
from grepglass.search.sessions import Audit, AuditedCall, ReplaySummary
from grepglass.search.words import counted
from grepglass.tui.drawing import FAINT, HIDDEN, MUTED, PATH, excerpt, plain, rule
from grepglass.tui.marks import Mark
from grepglass.tui.panes.sessions.event_lines import output_of
from grepglass.tui.panes.sessions.outline import OutlineLine, fixed, paragraph
from grepglass.tui.panes.sessions.pages.code import CodeText, code_of, code_rows, then_coloured
from grepglass.tui.panes.sessions.pages.page import Page, Place
from grepglass.tui.panes.sessions.paths import short_path

_PAUSE_BEFORE_REPLAY = 0.4
"""Someone who is only passing a call should not have the repository copied for it."""
_LINES_PAST_A_READ = 60
_LONGEST_MATCH = 240
_NO_MARK = Content()


def rows_of(audit: Audit, call: AuditedCall) -> Sequence[Row] | None:
    """Give what a call showed, if that can be read as rows."""
    replay = audit.replays.get(call.number)
    return call.rows if call.rows is not None or not replay else replay.rows


def reply_pages(
    audit: Audit, call: AuditedCall, head: Page, width: int, cancel: CancelToken
) -> Iterator[Page]:
    """`head` has the title, the state and the note. The log alone decides what is above."""
    rows, replay = rows_of(audit, call) or (), audit.replays.get(call.number)
    is_read = call.kind is ToolKind.READ
    codes: list[tuple[CodeText, int]] = []
    got = [*(_read_lines(rows, call, codes, width) if is_read else _found_lines(rows, call, width))]
    if not rows:
        got += paragraph(output_of(call).strip() or "The reply was empty.", width, MUTED)
    below: list[OutlineLine] = []
    if replay and replay.verified:
        below += (
            _rest_of_file(audit, rows, call, width)
            if is_read
            else _hidden_lines(replay, call, width)
        )
    opens_on_divider = bool(below) and not (is_read and call.request.is_limited)
    below.insert(0, OutlineLine(partial(_divider, replay, has_more=bool(below))))

    def page_of(got: Sequence[OutlineLine]) -> Page:
        return replace(head, lines=[*got, *below], focus=len(got) if opens_on_divider else 0)

    yield from then_coloured(page_of(got), codes, cancel)
    if replay or not audit.has_tree:
        cancel.sleep(_PAUSE_BEFORE_REPLAY)
        opened = audit.open_call(call, cancel)
        if (
            rows and not is_read and len(opened.reply.rows) == len(rows)
        ):  # Its rows mark the matches.
            got = list(_found_lines(opened.reply.rows, call, width))
        yield replace(page_of(got), opened=opened)


def _divider(replay: ReplaySummary | None, width: int, *, has_more: bool) -> Content:
    if not (replay and replay.verified and replay.hidden is not None):
        return rule("what was hidden is not known", width, MUTED)
    if has_more or any(replay.hidden.values()):
        return rule("the agent sees nothing below", width)
    words = "nothing is hidden" if replay.hidden_is_exact else "nothing is known to be hidden"
    return rule(words, width, MUTED)


def _read_lines(
    rows: Sequence[Row], call: AuditedCall, codes: list[tuple[CodeText, int]], width: int
) -> Iterator[OutlineLine]:
    by_path = [(path, list(own)) for path, own in groupby(rows, lambda row: row.path)]
    for path, own in by_path:
        if len(by_path) > 1:
            yield OutlineLine(partial(_path_line, path, PATH))
        code = code_of(path, "".join(row.text.replace("\n", " ") + "\n" for row in own))
        codes.append((code, 0))
        for index, row in enumerate(own):
            gutter, content = (f"{row.line or '':>5}", MUTED), partial(code.content, index)
            place = Place(path, row.line, call.number)
            yield from code_rows(gutter, _NO_MARK, code.lines[index], content, width, place)


def _rest_of_file(
    audit: Audit, rows: Sequence[Row], call: AuditedCall, width: int
) -> Iterator[OutlineLine]:
    if not (rows and rows[-1].line and audit.tree):
        return
    path, last = rows[-1].path, rows[-1].line
    texts = code_of(path, audit.tree.text_of(path, call.number) or "").lines[last:]
    for number, text in enumerate(texts[:_LINES_PAST_A_READ], last + 1):
        content, place = partial(Content.styled, text, FAINT), Place(path, number, call.number)
        yield from code_rows((f"{number:>5}", MUTED), _NO_MARK, text, content, width, place)
    if more := texts[_LINES_PAST_A_READ:]:
        yield fixed(plain(f"       and {counted(len(more), 'more line')}", MUTED))


def _found_lines(
    rows: Sequence[Row], call: AuditedCall, width: int, *, are_hidden: bool = False
) -> Iterator[OutlineLine]:
    for path, own in groupby(rows, lambda row: row.path):
        for index, row in enumerate(own):
            place = None if row.folder else Place(path, row.line, call.number)
            if not (row.line or row.text):
                yield OutlineLine(partial(_path_line, path, FAINT if are_hidden else ""), place)
                continue
            if not index:
                yield OutlineLine(partial(_path_line, path, MUTED if are_hidden else PATH))
            yield from _match_lines(row, place, width, is_hidden=are_hidden)


def _hidden_lines(replay: ReplaySummary, call: AuditedCall, width: int) -> Iterator[OutlineLine]:
    groups: dict[tuple[Cause, Rule | None], list[Row]] = {}
    for path, lines in replay.hidden_lines.items():
        for line in lines:
            groups.setdefault((line.cause, line.rule), []).append(Row(path, line.line, line.text))
    for cause, count in (replay.hidden or {}).items():
        own = {rule: rows for (other, rule), rows in groups.items() if other is cause}
        for hiding_rule, rows in own.items():
            amount = f"{count if len(own) == 1 else len(rows):,}"
            amount = amount if replay.hidden_is_exact else f"about {amount}"
            words = f"{amount} {cause_label(cause, hiding_rule)}"
            yield from paragraph(words, width, f"bold {HIDDEN}")
            yield from _found_lines(rows, call, width, are_hidden=True)
        if more := count - sum(map(len, own.values())):
            yield fixed(plain(f" and {more:,} more {cause_label(cause, None)}", HIDDEN))


def _path_line(path: str, style: str, width: int) -> Content:
    return plain(f" {short_path(path, width - 2)}", style)


def _match_lines(
    row: Row, place: Place | None, width: int, *, is_hidden: bool
) -> Iterator[OutlineLine]:
    """Of a very long line, only the part around the match is shown."""
    style = FAINT if is_hidden else MUTED if row.context else ""
    line = excerpt(row.text, row.spans, _LONGEST_MATCH, style)
    line = line.truncate(_LONGEST_MATCH, ellipsis=True)
    gutter, mark = (f"{row.line or '':>5}", MUTED), Mark.HIDDEN.drawn if is_hidden else Content(" ")
    return code_rows(gutter, mark, line.plain, lambda: line, width, place)
