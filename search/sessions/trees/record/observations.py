"""What a log shows of one file at one moment. A text of None stands for an absent file."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol

from grepglass.search.model import Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.trees.logged_lines import Quoting, is_masked, shows_line
from grepglass.search.sessions.trees.record.text_edits import Hunks, split_lines
from grepglass.search.shell.pipes import EVERY_LINE
from grepglass.search.shell.program import program_of
from grepglass.search.shell.read_ranges import printed_ranges
from grepglass.search.shell.syntax.command import ParsedCommand

_LONGEST_TRUSTED_LINE = 400
"""Harnesses clip long lines, each in its own way."""
_USUAL_LIMITS = (10, 2000)
"""How many lines `head` and most read tools give unasked."""
_TRIMMED_LINES = 3
"""A harness may trim a few blank lines from the end of a reply."""
_NUMBER = re.compile(r"\d{1,9}")
_SAYS_MISSING = re.compile(r"(?i)no such file|file (?:does not exist|not found)")
_HAS_AN_EXTENSION = re.compile(r"[^/.]\.[A-Za-z]\w{0,5}\Z")
"""A listing may not tell a file from a folder."""
_CUT_MARK = re.compile(r"\s*(?:\.\.\.|…|\[|<)[^\n]{0,80}\b(?:truncated|omitted)\b.{0,120}")
"""A line by which some harness that we do not know says that it left text out."""
_SHA1_DIGITS = 40


class Observation(Protocol):
    """Evidence that a text can be tested against."""

    def fits(self, text: str | None) -> bool:
        """Whether the file could have had this text."""
        ...


@dataclass(frozen=True, slots=True)
class _LinesShown:
    """An observation that is slow to test. A growing session tests it on the same texts often."""

    _answers: dict[int, bool] = field(default_factory=dict, init=False, compare=False, repr=False)

    def fits(self, text: str | None) -> bool:
        if (key := hash(text)) not in self._answers:
            self._answers[key] = self._fits(text)
        return self._answers[key]

    def _fits(self, text: str | None) -> bool:
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class WholeText(_LinesShown):
    """All of a file, or its absence."""

    text: str | None

    def _fits(self, text: str | None) -> bool:
        if text is None or self.text is None:
            return text is self.text
        return text == self.text or _trimmed_lines(text) == _trimmed_lines(self.text)


@dataclass(frozen=True, slots=True)
class SomeLines(_LinesShown):
    """Numbered lines of a file. With no rows, it shows only that the file exists."""

    rows: Sequence[Row] = ()
    are_whole: bool = False
    """A search may print only part of a line, but a read does not."""
    reach_the_end: bool = False

    def _fits(self, text: str | None) -> bool:
        if text is None or not self.rows:
            return text is not None
        lines = _trimmed_lines(text)
        ends_alike = not self.reach_the_end or len(lines) <= (self.rows[-1].line or 0)
        return ends_alike and all(self._agreements(lines))

    def _agreements(self, lines: Sequence[str]) -> Iterator[bool]:
        """Whether each row is what the file has at its number."""
        quoting = Quoting.WHOLE if self.are_whole else Quoting.PART
        for row in self.rows:
            actual = lines[row.line - 1] if row.line and row.line <= len(lines) else ""
            yield shows_line(row.text, actual, quoting)


@dataclass(frozen=True, slots=True)
class DiffOutput:
    """`git diff` gave the first digits of the file's id, and how it differs from another blob."""

    blob: str
    base_blob: str
    hunks: Hunks

    def fits(self, text: str | None) -> bool:
        forms = () if text is None else {text, text.replace("\r\n", "\n")}
        ids = (blob_id(as_bytes(form), n) for form in forms for n in (_SHA1_DIGITS, 64))
        return any(name.startswith(self.blob) for name in ids)


@dataclass(frozen=True, slots=True)
class DifferentFrom:
    """`git status` listed the file as changed, so it was not the text that git had."""

    text: str | None

    def fits(self, text: str | None) -> bool:
        return text is not None and text != self.text


def observations_in_reply(call: AuditedCall) -> Iterator[tuple[str, Observation]]:
    """What a search or a read showed of each file, by the path that the log gives it."""
    reading, paths = call.parsed, call.request.paths
    is_read = call.kind is ToolKind.READ
    if is_read and reading.failed and len(paths) == 1 and _SAYS_MISSING.search(call.text):
        yield paths[0], WholeText(None)
    by_file: dict[str, list[Row]] = {}
    for row in reading.rows or ():
        if not row.folder:
            rows = by_file.setdefault(row.path, [])
            if row.line and not (row.end_line or row.clipped or is_masked(row.text)):
                rows.append(row)
    for path, rows in by_file.items():
        if rows and is_read:
            yield path, _read_lines(rows, call)
        elif rows or call.kind is ToolKind.GREP or _HAS_AN_EXTENSION.search(path):
            yield path, SomeLines(tuple(rows))


def as_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # JSON can spell half a character.
        return text.encode(errors="replace")


def blob_id(data: bytes, digits: int) -> str:
    """The id that git gives these bytes, in a repository whose ids have that many digits."""
    algorithm = "sha1" if digits == _SHA1_DIGITS else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest()


def _read_lines(rows: Sequence[Row], call: AuditedCall) -> Observation:
    """A read reached the file's end if neither a cap nor a number in the call stopped it."""
    if any(map(_may_stop_anywhere, call.shell_commands)):
        return SomeLines(rows)
    marks = (place for place, row in enumerate(rows) if _CUT_MARK.fullmatch(row.text))
    if call.command and (cut := next(marks, None)) is not None:
        return SomeLines(rows[:cut])
    last = rows[-1].line or 0
    limits = {*map(int, _NUMBER.findall(call.typed)), *_USUAL_LIMITS}
    met_a_limit = any(0 <= n - end <= _TRIMMED_LINES for n in limits for end in (last, len(rows)))
    is_cut = call.parsed.says_capped or call.parsed.fills_cap or call.logged.truncated
    reach_the_end = not (is_cut or met_a_limit)
    is_intact = all(len(row.text) <= _LONGEST_TRUSTED_LINE for row in rows)
    if reach_the_end and is_intact and len(rows) == last:
        return WholeText("".join(f"{row.text}\n" for row in rows))
    return SomeLines(rows, are_whole=True, reach_the_end=reach_the_end)


def _may_stop_anywhere(command: ParsedCommand) -> bool:
    """Whether a command has a limit that is not a range of lines, as `head -c` has."""
    ranges = printed_ranges([command])
    return ranges is None or (ranges == [EVERY_LINE] and program_of(command).sets_limit(command))


@lru_cache(maxsize=32)
def _trimmed_lines(text: str) -> Sequence[str]:
    """The lines, less what harnesses may drop: a byte-order mark, and spaces at the ends."""
    return list(map(str.rstrip, split_lines(text.removeprefix("\ufeff").rstrip())))
