"""Compares a replayed reply with the logged one, over the whole of each line.

Equal texts settle it. Otherwise the results are compared, since the wording around them changes
between a harness's versions. A reply that can be compared in neither way is never taken to agree.
"""

import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import dropwhile

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Reply, Row
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.tool import ParsedReply, Tool, ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.replay.lines import LineChecker
from grepglass.search.sessions.replay.reconcile import Reconciled, fails_in_silence
from grepglass.search.sessions.replay.wording import repeats_a_line, states_otherwise, wording_in
from grepglass.search.sessions.trees.logged_lines import is_masked, shows_line
from grepglass.search.shell.output_parser import comparable_lines, output_without_other_work
from grepglass.search.words import ESCAPE_CODES

_COMPLAINT = re.compile(
    r"^[a-z]+: (?:can(?:'t|not) \w+ )?"
    r"['‘]?(.+?)['’]?(?: for reading)?: (?:.*: )?(No such file or directory|Is a directory).*",
    re.MULTILINE,
)
_PADDED_COUNT = re.compile(r"^[ \t]*((?:\d+ +)*\d+)(?= |$)", re.MULTILINE)
_LEADING_DOT = re.compile(r"^\.//?", re.MULTILINE)
_COUNTS = re.compile(r"\b(?:wc|uniq)\b")
_COUNT_LINE = re.compile(r"[^:]+:\d+")
_CONTEXT_MARK = re.compile(r"(?:^|-)(\d{1,12})-")
_SAYS_MISSING = re.compile(r"(?i)no such file|does not exist|not found")
_WORDS_OF_A_FAILURE = 2
_FIXED_ORDERS = (Order.PATH, Order.CODE_POINT, Order.LOCALE)


class Agreement(Enum):
    """How far two replies to one call agree."""

    SAME = auto()
    REORDERED = auto()
    """The same lines came in another order."""
    OTHER_SURVIVORS = auto()
    """The same search was cut, and another order left other results above the cut."""
    CUT_ELSEWHERE = auto()
    """Everything that the log shows is in the files, but it shows more or less than replay."""
    OTHER_FAILURE = auto()
    OTHER_RESULTS = auto()
    OTHER_TEXT = auto()
    """The results, if any can be parsed, are the same, but other lines are not."""


@dataclass(frozen=True, slots=True)
class ReplyComparison:
    """How far two replies agree, and the results and lines that only one of them has."""

    agreement: Agreement
    only_in_log: tuple[Row, ...] = ()
    only_in_replay: tuple[Row, ...] = ()
    lines_only_in_log: int = 0
    lines_only_in_replay: int = 0


@dataclass(frozen=True, slots=True)
class Comparer:
    """Compares the replies to one call."""

    audited: AuditedCall
    tool: Tool | None
    folders: Sequence[LogFolder]
    """The session's folder, as the log and as the replay spell it."""
    checker: LineChecker

    def compare(self, fresh: Reply, joined: Reconciled) -> ReplyComparison:
        if self.audited.text == fresh.text:
            return ReplyComparison(Agreement.SAME)
        logged, replayed = self._lines_of(self.audited.text), self._lines_of(fresh.text)
        return self._compare_lines(logged, replayed, fresh, joined)

    def compare_among_other_work(
        self, fresh: Reply, joined: Reconciled, dialect: ShellDialect
    ) -> ReplyComparison:
        """For a line that was replayed without its other work. Raises if we cannot tell."""
        audited, replayed = self.audited, self._lines_of(fresh.text)
        output = self._output_in(audited.text)
        own = output_without_other_work(audited.command, output, dialect)
        if own is not None and not audited.parsed.says_capped:
            return self._compare_lines(self._cleaned(own), replayed, fresh, joined)
        # A search may have found more than replay does, but a read's lines are all or nothing.
        is_quoted = "\n".join(["", *replayed, ""]) in "\n".join(["", *self._cleaned(output), ""])
        if is_quoted and audited.kind is ToolKind.READ and fresh.rows and not fresh.error:
            return ReplyComparison(Agreement.SAME)
        message = "its output cannot be told apart from that of the line's other work"
        raise GrepglassError(ErrorKind.NOT_REPLAYED, message)

    def compare_reworded(self, fresh: Reply) -> ReplyComparison:
        """For a reply that a script may have changed. Raises unless the script left it alone."""
        if self._lines_of(self.audited.text) == self._lines_of(fresh.text):
            return ReplyComparison(Agreement.SAME)
        message = "a script or the harness changed its output, so it cannot be compared"
        raise GrepglassError(ErrorKind.NOT_REPLAYED, message)

    def _compare_lines(
        self, logged: list[str], replayed: list[str], fresh: Reply, joined: Reconciled
    ) -> ReplyComparison:
        logged = _unmasked(logged, replayed) if is_masked(self.audited.text) else logged
        if logged == replayed:
            return ReplyComparison(Agreement.SAME)
        lost, added = Counter(logged) - Counter(replayed), Counter(replayed) - Counter(logged)
        if not (lost or added) and self._has_no_fixed_order(fresh):
            return ReplyComparison(Agreement.REORDERED)
        rows_lost = tuple(dict.fromkeys(joined.gone + joined.only_in_log))
        rows_added = _without_blank_end(joined.only_in_replay)
        agreement = self._by_results(fresh, joined, rows_added)
        is_agreed = agreement in (Agreement.SAME, Agreement.OTHER_SURVIVORS)
        has_true_rows = is_agreed or agreement is Agreement.CUT_ELSEWHERE
        if (has_true_rows and not self._accounts_for(lost, added, agreement)) or (
            is_agreed and self._says_otherwise(logged, replayed, fresh, agreement)
        ):
            agreement = Agreement.OTHER_TEXT
        return ReplyComparison(agreement, rows_lost, rows_added, lost.total(), added.total())

    def _lines_of(self, text: str) -> list[str]:
        return self._cleaned(self._output_in(text))

    def _output_in(self, text: str) -> str:
        """A reply without the wrapper that a harness puts round a command's output."""
        output = self.tool.unwrap(text) if self.tool and self.tool.unwrap else None
        return output.head + (output.tail or "") if output else text

    def _cleaned(self, text: str) -> list[str]:
        """The lines of an output, less what depends on the machine."""
        if self.audited.command:
            text = ESCAPE_CODES.sub("", text)
            if "irectory" in text:  # GNU's and Apple's programs complain in other words.
                text = _COMPLAINT.sub(r"\1: \2", text)
            if _COUNTS.search(self.audited.command):  # They also pad their counts differently.
                text = _PADDED_COUNT.sub(lambda counts: " ".join(counts[1].split()), text)
        for folder in self.folders:
            text = folder.without_folder(text)
        if self.audited.kind is ToolKind.GREP:  # Apple's grep puts this before a path.
            text = _LEADING_DOT.sub("", text)
        lines = [line.rstrip() for line in text.rstrip().split("\n")]
        if self.audited.command:
            lines = comparable_lines(self.audited.command, lines)
        return list(dropwhile(operator.not_, lines))

    def _has_no_fixed_order(self, fresh: Reply) -> bool:
        """Whether the lines may come in any order. Only a read with no error is always in order."""
        return self.audited.kind is not ToolKind.READ or fresh.error is not None

    @property
    def _order_can_vary(self) -> bool:
        tool, rows = self.tool, self.audited.rows or ()
        if tool and tool.lists_files_by_time and not any(row.line for row in rows):
            return True
        order = tool and tool.behaviour.order
        is_unsorted = bool(self.audited.command) or order not in _FIXED_ORDERS
        return is_unsorted and self.audited.kind is not ToolKind.READ

    def _by_results(self, fresh: Reply, joined: Reconciled, added: Sequence[Row]) -> Agreement:
        audited, reading = self.audited, self.audited.parsed
        if not audited.rows and (reading.failed or (fresh.error and not fails_in_silence(fresh))):
            return Agreement.SAME if self._fail_alike(fresh) else Agreement.OTHER_FAILURE
        if audited.rows is None:
            return Agreement.OTHER_TEXT
        if not (joined.gone or joined.only_in_log or added) or self._parse_alike(fresh):
            return Agreement.SAME
        if joined.gone:
            return Agreement.OTHER_RESULTS
        logged_count = sum(not row.context for row in audited.rows)
        was_cut = reading.says_capped or reading.fills_cap or logged_count >= fresh.shown
        if not was_cut:
            return Agreement.OTHER_RESULTS
        if fresh.capped and joined.only_in_log and self._order_can_vary:
            return Agreement.OTHER_SURVIVORS
        return Agreement.CUT_ELSEWHERE

    def _parse_alike(self, fresh: Reply) -> bool:
        """Whether a tool's two texts give the same rows, though those are not replay's own."""
        if self.audited.command or not self.audited.rows:
            return False
        local = self.folders[-1]
        replayed = [(local.shown(r.path), r.line, r.text) for r in self._parsed(fresh).rows or ()]
        return replayed == [(row.path, row.line, row.text) for row in self.audited.rows]

    def _parsed(self, fresh: Reply) -> ParsedReply:
        """Replay's text, read as the log's was."""
        tool, folder = self.tool, self.folders[-1].path
        if not (tool and tool.parse_reply):
            return ParsedReply(None)
        parsed = tool.parse_reply(fresh.call.args, fresh.text, folder, tool.behaviour)
        return parsed or ParsedReply(None)

    def _says_otherwise(
        self, logged: list[str], replayed: list[str], fresh: Reply, agreement: Agreement
    ) -> bool:
        """Whether replies with the same results differ in a total, a header or a repeated line."""
        audited, rows = self.audited, self.audited.rows or ()
        if audited.parsed.failed and not rows:
            return False
        if len({audited.parsed.says_total, self._parsed(fresh).says_total} - {None}) > 1:
            return True
        if agreement is Agreement.SAME and repeats_a_line(logged, replayed):
            return True
        if agreement is not Agreement.SAME and _has_a_repeat(rows) and not audited.command:
            return True
        lost, added = set(logged).difference(replayed), set(replayed).difference(logged)
        # A command's output has no wording, and `_accounts_for` has placed each of its lines.
        return not audited.command and states_otherwise(
            wording_in(lost, rows), wording_in(added, fresh.rows)
        )

    def _fail_alike(self, fresh: Reply) -> bool:
        if not (self.audited.parsed.failed and fresh.error and not fresh.rows):
            return False
        texts = ["\n".join(self._lines_of(text)) for text in (self.audited.text, fresh.text)]
        if all(map(_SAYS_MISSING.search, texts)):
            return True
        words = [re.findall("[A-Za-z]+", re.sub("</?\\w+>", "", text)) for text in texts]
        return words[0][:_WORDS_OF_A_FAILURE] == words[1][:_WORDS_OF_A_FAILURE]

    def _accounts_for(
        self, lost: Iterable[str], added: Iterable[str], agreement: Agreement
    ) -> bool:
        """Whether the lines that only one reply has are wording, or results already compared."""
        rows = self.audited.rows or ()
        if self.audited.parsed.failed and not rows:
            return True
        if not self.audited.command:
            # A row holds a file's name, and not the count that is printed after it.
            is_counted = self.audited.kind is ToolKind.GREP and not any(row.line for row in rows)
            names = {row.path for row in rows} if agreement is not Agreement.SAME else set()
            counts = [line for line in added if _COUNT_LINE.fullmatch(line)] if is_counted else ()
            return all(names and line.rpartition(":")[0] not in names for line in counts)
        if agreement is Agreement.SAME and not self.audited.parsed.says_capped:
            return False
        printed = {form for row in rows for form in _printed_forms(row)}
        return all(self._is_result(line, printed) for line in lost)

    def _is_result(self, line: str, printed: set[str]) -> bool:
        """Whether a command's line is one of the results, or is context that the file has."""
        bare = line.strip().removeprefix("./")
        if bare in ("", "--") or bare in printed or bare.partition("\t")[2].strip() in printed:
            return True
        tails = (bare[place + 1 :].strip() for place, mark in enumerate(bare[:300]) if mark in ":/")
        if not printed.isdisjoint(tails):
            return True
        only_file = next(iter(self.audited.request.paths), "")
        return any(
            self.checker.is_in_file(
                self.audited.name_of(bare[: mark.start()] or only_file),
                int(mark[1]),
                bare[mark.end() :],
            )
            for mark in _CONTEXT_MARK.finditer(bare)
        )


def _unmasked(logged: Sequence[str], replayed: Sequence[str]) -> list[str]:
    """The logged lines, with replay's own in place of each that differs only where it is masked."""
    spare = list((Counter(replayed) - Counter(logged)).elements())
    lines = list(logged)
    for place in (place for place, line in enumerate(logged) if is_masked(line)):
        if match := next((own for own in spare if shows_line(logged[place], own)), None):
            lines[place] = match
            spare.remove(match)
    return lines


def _has_a_repeat(rows: Sequence[Row]) -> bool:
    """Whether a place is listed twice. Rows with text but no number cannot be told apart."""
    results = (row for row in rows if not row.context)
    places = [(row.path, row.line) for row in results if row.line or not row.text]
    return len(set(places)) < len(places)


def _printed_forms(row: Row) -> Iterable[str]:
    """How a line that prints the row can end."""
    if row.line is None and not row.text:
        return (row.path.rpartition("/")[2],)
    return row.text.strip(), f"{row.line}:{row.text}".strip()


def _without_blank_end(rows: Sequence[Row]) -> tuple[Row, ...]:
    """A harness may trim the blank lines that end a read."""
    stop = len(rows)
    while stop and rows[stop - 1].line and not rows[stop - 1].text.strip():
        stop -= 1
    return tuple(rows[:stop])
