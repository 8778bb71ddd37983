"""Sorts what a session's replies cost by cause, and works out how much of it could be avoided.

A reply's cost is `carried`: its tokens, times the requests that it stayed in the context for.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from grepglass.search.masking import masked
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.file_roles import FileRole, role_of
from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.context.alignment import TELLING_LENGTH, LineAligner
from grepglass.search.sessions.context.entries import Entry
from grepglass.search.sessions.context.file_use import FileRead, FileUse
from grepglass.search.sessions.findings.finding import Fault, Severity
from grepglass.search.sessions.reports.team.counts import Counts

LARGE_FILE_LINES = 500
PART_LINES = 250
"""How much of a large file an agent is assumed to need around one place."""
KEPT_OUTPUT_LINES = 100

_LARGE_FILE_TOKENS = 10_000
"""A file of few lines can be large too, but reading it in parts does not help."""
_FLOOD_TOKENS = 5000
_NEARLY_ALL = 0.9
_LINE = re.compile(r"^[ \t]*(?:\d+[\t→:|]|[+-])?[ \t]*(.*)", re.MULTILINE)
"""It captures a line without its number, its mark in a patch, or its indentation."""
_PROGRAM = re.compile(
    r"(?:\s*(?:cd \S+ *(?:&&|;)|\w+=\S*))*\s*([\w./-]+(?: run)?(?: [a-z][a-z:-]*(?!\S))?)"
)
_PRINTS_WHAT_WAS_ASKED = ("git", "gh", "cat", "curl", "diff", "jq", "echo", "for")


class Drain(StrEnum):
    """A way in which tokens are spent. One reply can count under two."""

    LARGE_FILE = "large-file"
    AFTER_COMPACTION = "after-compaction"
    REPEAT = "repeat"
    SEVERAL_AGENTS = "several-agents"
    GENERATED_FILE = "generated-file"
    GENERATED_MATCHES = "generated-matches"
    FLOOD = "flood"
    WASTED = "wasted"

    @property
    def label(self) -> str:
        return _DRAIN_LABELS[self]


_DRAIN_LABELS = {
    Drain.LARGE_FILE: "whole reads of large files",
    Drain.AFTER_COMPACTION: "reads repeated after a compaction",
    Drain.REPEAT: "reads repeated while still in context",
    Drain.SEVERAL_AGENTS: "reads that another agent had made",
    Drain.GENERATED_FILE: "reads of generated files",
    Drain.GENERATED_MATCHES: "matches in generated files",
    Drain.FLOOD: "floods of output",
    Drain.WASTED: "wasted calls, with their requests",
}


@dataclass(frozen=True, slots=True)
class Expense(Counts):
    calls: int = 0
    tokens: int = 0
    carried: int = 0
    avoidable: int = 0
    """What the suggestion for this cause would save, less the further requests that it needs."""


@dataclass(frozen=True, slots=True)
class FileTally(Counts):
    """What was done with one file, and what its reads cost."""

    reads: int = 0
    edits: int = 0
    sessions: int = 0
    """The sessions that read it."""
    tokens: int = 0
    carried: int = 0
    repeats: int = 0
    """Reads that returned the text of the same agent's earlier reads."""
    whole_reads: int = 0
    cut: int = 0
    """Whole reads that the harness cut short or refused."""


class SessionExpenses:
    """The expenses of one session, less those of the calls that it `copied` from another."""

    def __init__(self, audit: Audit, copied: Collection[int]) -> None:
        self._audit, self._copied, self._context = audit, copied, audit.context
        self.files: dict[str, FileTally] = defaultdict(FileTally)
        self.drains: dict[Drain, dict[str, Expense]] = defaultdict(lambda: defaultdict(Expense))
        """By cause, and then by file, command or fault."""
        for file in audit.files_worked_on:
            self._add_file(file)
        for call in audit.calls:
            if call.number not in copied:
                self._add_call(call)

    def _add_file(self, file: FileUse) -> None:
        reads = [_Read(read) for read in file.reads]
        own = [read for read in reads if self._is_own(read)]
        edits = [number for number in file.edits if number not in self._copied]
        if own or edits:
            self.files[file.path] += FileTally(edits=len(edits), sessions=int(bool(own)))
        for read in own:
            call, (tokens, carried) = read.entry.call, read.cost
            repeat = _kind_of_repeat(read, reads[: reads.index(read)])
            is_whole = call is not None and not call.request.is_limited
            is_large = is_whole and (read.size > LARGE_FILE_LINES or tokens >= _LARGE_FILE_TOKENS)
            self.files[file.path] += FileTally(
                reads=1,
                tokens=tokens,
                carried=carried,
                repeats=int(repeat in (Drain.REPEAT, Drain.AFTER_COMPACTION)),
                whole_reads=int(is_whole),
                cut=int(is_whole and call is not None and call.says_capped),
            )
            if is_large:
                saving = self._saving_in_parts(read, file.edits)
                self.drains[Drain.LARGE_FILE][file.path] += Expense(1, tokens, carried, saving)
            if repeat:
                saving = 0 if is_large else carried
                self.drains[repeat][file.path] += Expense(1, tokens, carried, saving)
            if _is_generated(file.path):
                self.drains[Drain.GENERATED_FILE][file.path] += Expense(1, tokens, carried)

    def _is_own(self, read: "_Read") -> bool:
        if call := read.entry.call:
            return call.number not in self._copied
        return not self._copied or read.stay.entered > max(self._copied)

    def _saving_in_parts(self, read: "_Read", edits: Sequence[int]) -> int:
        """The tokens saved by reading only the parts edited later, less a search to find them."""
        call = read.entry.call
        if not call or read.size <= LARGE_FILE_LINES:
            return 0
        later = (Entry(self._audit.calls[n - 1], is_own=True) for n in edits if n > call.number)
        edited = {line for entry in later for line in _LINE.findall(entry.text)}
        places = (read.places[line] for line in edited & read.lines)
        parts = max(len({own[0] // PART_LINES for own in places if len(own) == 1}), 1)
        unread = max(1 - parts * PART_LINES / read.size, 0)
        carried = read.cost[1]
        return round(carried * unread) - (self._context.request_after(call) - read.cost[0])

    def _add_call(self, call: AuditedCall) -> None:
        tokens, carried, _ = self._context.cost_of(call)
        wasted = [f for f in self._audit.findings_of(call) if f.severity is Severity.WASTED]
        if wasted:
            whole = wasted[0].tokens_lost
            self.drains[Drain.WASTED][wasted[0].fault or ""] += Expense(1, tokens, whole, whole)
            if wasted[0].fault is Fault.READ_TOO_LARGE and len(call.paths) == 1:
                self._add_refusal(call)
        elif call.kind is not ToolKind.READ and tokens >= _FLOOD_TOKENS:
            expense = Expense(1, tokens, carried, self._saving_by_tail(call, tokens, carried))
            self.drains[Drain.FLOOD][_program_of(call)] += expense
        if call.kind is ToolKind.GREP:
            for path, share in _generated_matches(call).items():
                part = round(carried * share)
                expense = Expense(1, round(tokens * share), part, part * _obeys_ignore_file(call))
                self.drains[Drain.GENERATED_MATCHES][path] += expense

    def _add_refusal(self, call: AuditedCall) -> None:
        if not (call.request.is_limited or os.path.isabs(path := call.paths[0])):
            self.files[path] += FileTally(whole_reads=1, cut=1)

    def _saving_by_tail(self, call: AuditedCall, tokens: int, carried: int) -> int:
        """The tokens saved by keeping only the end of a build's output, less one more request."""
        if call.kind or not call.command or _program_of(call).split()[0] in _PRINTS_WHAT_WAS_ASKED:
            return 0
        tail = "\n".join(call.text.split("\n")[-KEPT_OUTPUT_LINES:])
        unread = round(carried * (1 - len(tail) / len(call.text)))
        return unread - (self._context.request_after(call) - tokens)


class _Read:
    """A read, with the text of its reply."""

    def __init__(self, read: FileRead) -> None:
        self.stay, self.entry, self.cost = read.stay, read.stay.entry, (read.tokens, read.carried)
        self.size = self.entry.text.count("\n") + 1

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each line stands."""
        return LineAligner(self._texts).places

    @cached_property
    def lines(self) -> set[str]:
        """Those that are too short to tell apart are left out."""
        return {line for line in set(self._texts) if len(line) >= TELLING_LENGTH}

    @cached_property
    def _texts(self) -> list[str]:
        return _LINE.findall(self.entry.text)


def _kind_of_repeat(read: _Read, earlier: Sequence[_Read]) -> Drain | None:
    """Whether earlier reads of the file had returned nearly all of this one's text, and to whom.

    This is about text that reads paid for twice. It is not about what the agent had, which only
    `SeenIndex` answers: reading lines that it wrote, or met in a search or a diff, repeats no read.
    """
    own = [each for each in earlier if each.entry.subagent == read.entry.subagent]
    kept = [each for each in own if not each.stay.forgotten_at(read.stay.entered - 1)]
    groups = {Drain.REPEAT: kept, Drain.AFTER_COMPACTION: own, Drain.SEVERAL_AGENTS: earlier}
    for drain, group in groups.items():
        if sum(each.size for each in group) >= read.size * _NEARLY_ALL and read.lines:
            new = read.lines.difference(*(each.lines for each in group))
            if len(new) <= len(read.lines) * (1 - _NEARLY_ALL):
                return drain
    return None


def _program_of(call: AuditedCall) -> str:
    """The program with its subcommand, such as `go test`, or else the tool."""
    program = _PROGRAM.match(masked(call.command))
    return program[1] if program else call.logged.tool


def _generated_matches(call: AuditedCall) -> dict[str, float]:
    """The share of a reply that each generated file took, if the search did not ask for it."""
    if any(_is_generated(f"{path}/") for path in call.paths):
        return {}
    sizes: Counter[str] = Counter()
    for row in call.rows or ():
        sizes[row.path] += len(row.text)
    return {
        path: size / len(call.text)
        for path, size in sizes.items()
        if size and _is_generated(path) and os.path.basename(path) not in call.typed
    }


def _obeys_ignore_file(call: AuditedCall) -> bool:
    if call.command:
        return any(command.program == "rg" for command in call.shell_commands)
    return call.tool is not None and ".ignore" in call.tool.behaviour.effective_scope.ignore_files


def _is_generated(path: str) -> bool:
    return role_of(path, b"") is FileRole.GENERATED
