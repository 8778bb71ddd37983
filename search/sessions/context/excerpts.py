"""Finds the lines that a text quotes, and the files that they may be from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from more_itertools import split_when

from grepglass.search.logs.edits import ApplyPatch, FileEdit, InsertLines, ReplaceText, WriteFile
from grepglass.search.logs.folders import is_windows_path
from grepglass.search.logs.records import parse_value
from grepglass.search.logs.session import Attachment, AttachmentKind
from grepglass.search.model import Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.alignment import bare_lines
from grepglass.search.sessions.context.entries import Entry, strings_in
from grepglass.search.sessions.context.loose_lines import LooseLines, Readings
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.shell.git_names import unquoted
from grepglass.search.words import ESCAPE_CODES

_PATH_WORD = re.compile(r"(?:[\w.@+~*/\\\[\]-]|(?<=/)\([\w.-]+\)(?=/))+")
"""A word that may be a path or a glob."""
_EXPANSION = re.compile(r"\{[\w.,/-]*,[\w.,/-]*\}|(?<=/)\$\{?\w+\}?|\?(?=[\w?]*\.)")
"""A part of a path that the shell fills in, as in `src/{a,b}.py` and `src/$name.py`."""

_QUOTED_GLOB = re.compile(r"""(['"=])[^\s'"]*\*[^\s'"]*""")
_FILE_HEADER = re.compile(r"(?:\+\+\+|---|\*\*\* (?:Add|Update) File:) ([^\t]+?)(?:\t.*)?")
_DIFF_PREFIX = re.compile(r"^\w/")
_HUNK_HEADER = re.compile(r"@@(?P<numbers> -\S+ \+\d+(?:,(?P<length>\d{1,9}))? @@)?(?P<heading>.*)")
_PATH_PREFIX = re.compile(
    r"(?:[\w./^~-]+:)??(?P<path>(?:[A-Z]:)?[^\s:]+?\.\w+|[^\W\d][\w ./-]{1,200}(?=:\d)|\./[^:]+)"
    r"(?:(?P<mark>[:-])(?P<number>\d{1,9})(?P=mark)|:(?!\d))(?P<text>.*)"
)
"""What grep prints before a line, with the revision that `git grep` may add."""
_MARGIN = re.compile(
    r"(?:[>❯E]\s+|L)?\d+(?:[\t→-]| *[:|│])|[-+<>!|│\ufeff]|E\s|\^?\w{7,40} .{0,80}?\d\)(?: |$)"
    r"|\d+ |(?:Output|Stdout): "
)
"""A line's number, a diff's mark, a test runner's arrow, `git blame`'s margin, or a label."""
_REVISION = re.compile(r'^[\w./^~-]+:(?=")')
_MOST_MARGINS = 3
_INLINE_CODE = re.compile(r"`([^`]{12,})`")


class Excerpt(NamedTuple):
    """Bare lines that are quoted from one file, in its order."""

    texts: list[str]
    first: int | None = None
    """The number of the first, if they are numbered."""
    is_sure: bool = True
    """Each of them was in the file. That does not hold for a diff, which mixes two versions."""
    last: int | None = None
    """For a passage, its last line. The texts are then only a part of it."""


@dataclass(slots=True)
class Quotations:
    """All that one entry may show of files."""

    by_path: dict[str, list[Excerpt]] = field(default_factory=dict)
    """The paths are from the session's folder."""
    by_word: dict[str, list[Excerpt]] = field(default_factory=dict)
    """The text names these files itself, from a folder that we do not know."""
    loose: LooseLines = field(default_factory=LooseLines)
    """The other lines. Each may be from any file that `words` names."""
    words: set[str] = field(default_factory=set)
    typed_words: frozenset[str] = frozenset()
    """Those of `words` that the call itself gave."""
    new_lines: set[str] = field(default_factory=set)
    """The lines that an edit adds."""


def quotations_in(entry: Entry, folder: LogFolder) -> Quotations:
    found, source, text = Quotations(), entry.source, entry.text
    if isinstance(source, AuditedCall):
        if entry.is_own:
            if source.logged.edits or source.kind:
                for edit in source.logged.edits:
                    _add_edit(edit, source, found)
                return found
        elif _add_rows(source, found):
            return found
        elif source.rows and not source.command:
            text = "\n".join(row.text for row in source.rows)  # Their numbers would hide a diff.
        found.typed_words = frozenset(_words_typed(source))
    elif isinstance(source, Attachment) and source.kind is AttachmentKind.FILE and source.source:
        found.typed_words = frozenset([folder.absolute(source.source)])
        found.words.update(found.typed_words)
        found.loose.lines += map(_readings, bare_lines(text))
        return found
    elif isinstance(source, Attachment):
        found.typed_words = frozenset(_words_in_command(source.source))
    found.words.update(found.typed_words)
    _add_text(text, found)
    return found


def _add_rows(call: AuditedCall, found: Quotations) -> bool:
    """Add the parsed rows of a reply, and tell whether they are all that it shows."""
    if not call.kind or (rows := call.rows) is None:
        return call.kind is not None and call.parsed.is_stub
    for path, own in groupby(rows, key=lambda row: row.path):
        if excerpts := list(_excerpts_of([row for row in own if not row.clipped])):
            found.by_path.setdefault(path, []).extend(excerpts)
    if call.command:
        return call.kind is not ToolKind.READ and len(rows) >= call.text.count("\n")
    return not any(map(_may_quote_others, found.by_path))


def _may_quote_others(path: str) -> bool:
    """Saved output may hold the lines of other files. A spill file is outside the project."""
    is_outside = path.startswith("/") or is_windows_path(path)
    return is_outside or path.endswith((".diff", ".patch", ".log", ".out"))


def _excerpts_of(rows: Sequence[Row]) -> Iterator[Excerpt]:
    def is_a_break(row: Row, following: Row) -> bool:
        return bool(row.end_line) or following.line != (row.line and row.line + 1)

    for run in split_when((row for row in rows if row.line or row.text), is_a_break):
        first = run[0]
        if first.end_line:
            yield Excerpt(bare_lines(first.text), first.line, last=first.end_line)
        else:
            yield Excerpt([row.text.strip().removeprefix("\ufeff") for row in run], first.line)


def _add_edit(edit: FileEdit, call: AuditedCall, found: Quotations) -> None:
    if isinstance(edit, ApplyPatch):
        _add_text(edit.text, found)
        found.new_lines.update(
            line[1:].strip() for line in edit.text.split("\n") if line[:1] == "+"
        )
    elif isinstance(edit, WriteFile | InsertLines | ReplaceText):
        is_replacement = isinstance(edit, ReplaceText)
        old, new = (edit.old, edit.new) if isinstance(edit, ReplaceText) else ("", edit.text)
        excerpts = found.by_path.setdefault(call.name_of(edit.path), [])
        excerpts.append(Excerpt(bare_lines(new), 1 if isinstance(edit, WriteFile) else None, False))
        excerpts += [Excerpt(bare_lines(old), is_sure=False)] if is_replacement else []
        found.new_lines.update(set(bare_lines(new)).difference(bare_lines(old) if old else ()))


def _words_typed(call: AuditedCall) -> Iterable[str]:
    if call.command:
        return _words_in_command(call.command)
    typed = "\n".join(strings_in(call.logged.args))
    return call.logged.edited or [word for word in _PATH_WORD.findall(typed) if "*" not in word]


def _words_in_command(line: str) -> list[str]:
    """The words that may be paths. A quoted glob is only a filter, so it is left out."""
    return _PATH_WORD.findall(_EXPANSION.sub("*", _QUOTED_GLOB.sub(" ", line)))


def _add_text(text: str, found: Quotations) -> None:
    """Sort the lines of any text into those of a diff, those with a path, and the rest."""
    placed = {text for own in found.by_path.values() for each in own for text in each.texts}
    quotes_others = any(map(_may_quote_others, found.by_path))
    for line in _outside_diffs(_lines_in(text), found):
        readings = _readings(line.strip())
        if quotes_others or placed.isdisjoint(readings) or not readings[-1]:
            _add_line(readings, found)


def _outside_diffs(lines: Iterable[str], found: Quotations) -> Iterator[str]:
    """Add the lines of any diffs to their files, and yield the others.

    Output is often cut, so no parser would take it. Where a hunk is not as long as its header
    says, the lines that follow may be from another file.
    """
    texts: list[str] | None = None
    due: int | None = None
    for earlier, line in pairwise(chain([""], lines)):
        if line.startswith(("+++ ", "*** ")) and (names := _files_headed(earlier, line)):
            texts, due = [], None
            for name in names:
                found.by_word.setdefault(name, []).append(Excerpt(texts, is_sure=False))
        elif texts is not None and not due and (hunk := _HUNK_HEADER.fullmatch(line)):
            due = int(hunk["length"] or 1) if hunk["numbers"] else None
            texts += filter(None, [hunk["heading"].strip()])
        elif texts is not None and line[:1] in ("-\\" if due == 0 else "+- \\*"):
            texts.append(line[1:].strip())
            due = due and due - (line[:1] in "+ ")
        else:
            texts = None
            yield line


def _files_headed(earlier: str, line: str) -> set[str]:
    """The files that a diff's header names: the new one, and the old one if it differs."""
    lines = (earlier, line) if earlier.startswith("--- ") else (line,)
    headers = filter(None, map(_FILE_HEADER.fullmatch, lines))
    return {_DIFF_PREFIX.sub("", unquoted(header[1])) for header in headers}


def _add_line(readings: Readings, found: Quotations) -> None:
    line = readings[-1]
    if '"' in line and "\\" in line:
        line = unquoted(_REVISION.sub("", line))
    if hit := (":" in line or "." in line) and _PATH_PREFIX.fullmatch(line):
        excerpts, text = found.by_word.setdefault(hit["path"], []), hit["text"].strip()
        if hit["number"]:
            excerpts.append(Excerpt([text], int(hit["number"])))
            found.words.add(hit["path"])
            if "." in hit["path"] and " " not in hit["path"]:  # Anything else may be no path.
                return
        elif not excerpts or excerpts[-1].first or not excerpts[-1].is_sure:
            excerpts.append(Excerpt([text]))
        else:
            excerpts[-1].texts.append(text)
    if "." in line or "/" in line:
        words = (word.rstrip(".") for word in _PATH_WORD.findall(line) if "*" not in word)
        found.words.update(word for word in words if "." in word or "/" in word)
    found.loose.lines.append(readings)
    if "`" in line:
        found.loose.lines += [(code.strip(),) for code in _INLINE_CODE.findall(line)]


def _lines_in(text: str) -> Iterator[str]:
    """Yield a text's lines, and also the lines inside any JSON strings that it holds."""
    inner = _strings_in_json(text)
    for line in ESCAPE_CODES.sub("", text).split("\n"):
        yield line.rstrip("\r")
        if not inner and "\\n" in line:
            yield from chain.from_iterable(map(_lines_in, _strings_in_json(line)))
    yield from chain.from_iterable(map(_lines_in, inner))


def _strings_in_json(text: str) -> list[str]:
    return list(strings_in(parse_value(text))) if text.startswith(("{", "[", '"')) else []


def _readings(line: str) -> Readings:
    readings = [line]
    while len(readings) <= _MOST_MARGINS and (margin := _MARGIN.match(line)):
        readings.append(line := line[margin.end() :].strip())
    return (*readings, "") if line.isdecimal() else tuple(readings)
