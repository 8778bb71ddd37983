"""The page of a change: a diff of the files on both sides of it, or else of what the log holds."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial

from grepglass.search.cancel import CancelToken
from grepglass.search.logs import ApplyPatch, FileEdit, InsertLines, ReplaceText, WriteFile
from grepglass.search.sessions import Audit, AuditedCall
from grepglass.search.words import counted
from grepglass.tui.drawing import GOOD, MUTED, plain
from grepglass.tui.panes.sessions.outline import OutlineLine, heading, paragraph
from grepglass.tui.panes.sessions.pages.code import CodeText, code_of, code_rows, then_coloured
from grepglass.tui.panes.sessions.pages.files import path_title
from grepglass.tui.panes.sessions.pages.page import Page, Place

_REMOVED = "$error"
_SIGNS = {"+": plain("+", f"bold {GOOD}"), "-": plain("−", f"bold {_REMOVED}"), " ": plain(" ")}
_BACKGROUNDS = {"+": f"on {GOOD} 13%", "-": f"on {_REMOVED} 13%", " ": ""}
_LINES_BETWEEN, _LINES_AT_THE_ENDS = 4, 40
_MOST_FILES = 20


class _Diff:
    """Collects the lines of a page, one file after another."""

    def __init__(self, width: int, before: int | None, wanted: Place | None = None) -> None:
        """`before` is the moment of the new side, and `wanted` a line of the old one to open at."""
        self._width, self._before, self._wanted = width, before, wanted
        self.lines: list[OutlineLine] = []
        self.focus: int | None = None
        """The index of the first change, or of the first from the wanted line on."""
        self.counts = {"+": 0, "-": 0, " ": 0}
        self.codes: list[tuple[CodeText, int]] = []
        self.code_of: Callable[[str, str], CodeText] = code_of

    def add_versions(self, path: str, old_text: str, new_text: str, *, is_whole: bool) -> None:
        """Only whole files have line numbers."""
        old, new = self.code_of(path, old_text), self.code_of(path, new_text)
        old_lines, new_lines = old.lines if old_text else [], new.lines if new_text else []
        digits = len(str(len(new_lines))) + 1 if is_whole else 0
        steps = SequenceMatcher(None, old_lines, new_lines).get_opcodes()
        changes = [step for step in steps if step[0] != "equal"]
        if changes:
            self.codes += [(old, changes[0][1]), (new, changes[0][3])]
        for step in steps:
            kind, old_start, old_stop, start, stop = step
            if kind != "equal":
                wanted = self._wanted
                if wanted and wanted.path == path and (line := wanted.line or 1) <= old_stop:
                    self._add("-", old, range(old_start, line - 1), digits)
                    old_start, self._wanted = max(old_start, line - 1), None
                    self.focus = len(self.lines)
                self._add("-", old, range(old_start, old_stop), digits)
                self._add("+", new, range(start, stop), digits)
                continue
            head = tail = _LINES_BETWEEN
            if step is steps[0]:
                head, tail = 0, _LINES_AT_THE_ENDS
            elif step is steps[-1]:
                head, tail = _LINES_AT_THE_ENDS, 0
            if stop - start > head + tail + 1:
                self._add(" ", new, range(start, start + head), digits)
                self.lines.append(heading("", counted(stop - start - head - tail, "line")))
                start = stop - tail
            self._add(" ", new, range(start, stop), digits)

    def add_logged(self, edit: FileEdit) -> None:
        match edit:
            case ReplaceText(path, old, new):
                self.add_versions(path, old, new, is_whole=False)
            case WriteFile(path, text) | InsertLines(path, _, text):
                self.add_versions(path, "", text, is_whole=False)
            case ApplyPatch(text):
                for line in CodeText("", text).lines:
                    is_change = line.startswith(("+", "-")) and not line.startswith(("+++", "---"))
                    sign = line[0] if is_change else " "
                    self._add(sign, CodeText("", line.removeprefix(sign)), range(1), 0)
            case _:
                self.lines += paragraph("The log does not say how it changed.", self._width, MUTED)

    def pages(
        self, paths: Sequence[str], note: Sequence[OutlineLine], footer: str, cancel: CancelToken
    ) -> Iterator[Page]:
        added, removed = self.counts["+"], self.counts["-"]
        state = plain(f"+{added:,}", GOOD) + " " + plain(f"−{removed:,}", _REMOVED)
        name = paths[0] if len(paths) == 1 else counted(len(paths), "file")
        title = path_title(name, self._width - state.cell_length)
        page = Page(title, state, self.lines, note, self.focus or 0, footer)
        return then_coloured(page, self.codes, cancel)

    def _add(self, sign: str, code: CodeText, indexes: range, digits: int) -> None:
        if indexes and sign != " " and self.focus is None:
            self.focus = len(self.lines)
        self.counts[sign] += len(indexes)
        for index in indexes:
            number = "" if sign == "-" or not digits else index + 1
            self.lines += code_rows(
                (f"{number:>{digits}}", MUTED),
                _SIGNS[sign],
                code.lines[index],
                partial(code.content, index),
                self._width,
                Place(code.path, index + 1, self._before) if number else None,
                _BACKGROUNDS[sign],
            )


def changed_paths(audit: Audit, call: AuditedCall) -> Sequence[str]:
    known = audit.tree.changed_by(call.number) if audit.tree else ()
    return known or [call.name_of(path) for path in call.logged.edited]


def logged_changes(call: AuditedCall, width: int) -> Sequence[OutlineLine]:
    """The diff of a call's edits as the log holds them, from the first line that changed."""
    diff = _Diff(width, None)
    diff.code_of = CodeText  # A text that a page has shown would bring its syntax colours.
    for edit in call.logged.edits:
        diff.add_logged(edit)
    return () if diff.focus is None else diff.lines[diff.focus :]


def call_diff_pages(
    audit: Audit,
    call: AuditedCall,
    note: Sequence[OutlineLine],
    width: int,
    cancel: CancelToken,
    wanted: Place | None = None,
) -> Iterator[Page]:
    """The files are compared only if replaying the call gives a change. The log is the fallback."""
    paths, diff = changed_paths(audit, call), _Diff(width, call.number + 1, wanted)
    footer = f"what call {call.number} changed"
    if not _add_files(diff, audit, paths, call.number, call.number + 1):
        footer += ", as logged"
        for edit in call.logged.edits:
            diff.add_logged(edit)
    return diff.pages(paths, note, footer, cancel)


def session_diff_pages(audit: Audit, path: str, width: int, cancel: CancelToken) -> Iterator[Page]:
    """All that the session did to one file."""
    diff, footer = _Diff(width, None), "from the start of the session to its end"
    if not _add_files(diff, audit, [path], 1, None):
        footer = "each edit, as logged"
        for call in audit.calls:
            if path in map(call.name_of, call.logged.edited):
                diff.lines.append(heading(f"call {call.number}"))
                for edit in call.logged.edits:
                    diff.add_logged(edit)
    return diff.pages([path], (), footer, cancel)


def _add_files(diff: _Diff, audit: Audit, paths: Sequence[str], old: int, new: int | None) -> bool:
    """Add the files that differ between two moments, and tell whether there are any."""
    if not (tree := audit.tree):
        return False
    for path in paths[:_MOST_FILES]:
        old_text, new_text = tree.text_of(path, old) or "", tree.text_of(path, new) or ""
        if old_text != new_text:
            diff.lines += [heading(path)] if len(paths) > 1 else []
            diff.add_versions(path, old_text, new_text, is_whole=True)
    if diff.lines and (more := paths[_MOST_FILES:]):
        diff.lines.append(heading("", f"and {counted(len(more), 'more file')}"))
    return bool(diff.lines)
