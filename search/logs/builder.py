"""A session while it is being read. Readers add to it, and it pairs calls with results."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from grepglass.search.logs.edits import FileEdit
from grepglass.search.logs.fields import Record
from grepglass.search.logs.files import HEAD_RECORDS, LogFile
from grepglass.search.logs.records import parse_value
from grepglass.search.logs.session import (
    Arguments,
    Message,
    ShellName,
    SkipReason,
    Speaker,
    Spill,
    Stamp,
    VariantHint,
    stamp_of,
)
from grepglass.search.logs.store import write_ahead_log
from grepglass.search.model import Call, Row

MAX_NESTING = 64
"""Levels in a call's arguments, which later code walks by recursion."""
_TITLE_LENGTH = 100


@dataclass(slots=True)
class PendingCall:
    """A `LoggedCall` in the making. Where `replay` is None, the format works it out."""

    id: str
    tool: str
    args: Arguments
    time: float | None = None
    cwd: str = ""
    subagent: str | None = None
    text: str | None = None
    replay: tuple[Call, ...] | None = None
    is_error: bool | None = None
    exit_code: int | None = None
    notice: str | None = None
    total: int | None = None
    truncated: bool | None = None
    spill: Spill | None = None
    edits: tuple[FileEdit, ...] = ()
    originals: dict[str, str] = field(default_factory=dict)
    branch: str | None = None
    rows: tuple[Row, ...] | None = None
    is_reworded: bool = False


DraftEvent = Message | PendingCall


class SessionBuilder:
    """An empty string is a fact that the log has not given yet."""

    def __init__(self, session_id: str = "", *, head_only: bool = False) -> None:
        self.head_only = head_only
        self.id = session_id
        self.parent = ""
        self.role = ""
        """What kind of subagent this session is."""
        self.cwd = ""
        self.title = ""
        self.version = ""
        self.model = ""
        self.commit = ""
        self.branch = ""
        self.current_branch = ""
        """The branch of the next calls, if that is no longer `branch`."""
        self.shell: ShellName | None = None
        self.assumptions: list[str] = []
        self.started: float | None = None
        self.updated: float | None = None
        self.tools: tuple[str, ...] = ()
        self.roots: tuple[str, ...] = ()
        self.prefix = ""
        self.variant: VariantHint | None = None
        self.working_folder = ""
        """Where the next calls are made, if that is no longer `cwd`."""
        self.subagent: str | None = None
        """Who makes the next calls, in a log that several agents share."""
        self.events: list[DraftEvent] = []
        self.calls: dict[str, PendingCall] = {}
        """The latest call with each id."""
        self.skipped: Counter[SkipReason] = Counter()
        self.stamps: dict[Path, Stamp] = {}
        self._first_prompt = ""
        # Calls of one turn that share an id, or have none, are answered in order.
        self._namesakes: dict[str, deque[PendingCall]] = {}

    @property
    def heading(self) -> str:
        """The title, or else the start of the first prompt."""
        text = " ".join((self.title or self._first_prompt)[: _TITLE_LENGTH * 10].split())
        return text if len(text) <= _TITLE_LENGTH else text[: _TITLE_LENGTH - 1] + "…"

    def watch(self, file: LogFile) -> None:
        """Note the state of a file or folder that the session grows in, before reading it."""
        if not self.head_only:
            for path in (file.disk_path, write_ahead_log(file.disk_path)):
                self.stamps.setdefault(path, stamp_of(path))

    def records(self, file: LogFile, ignore: re.Pattern[str] | None = None) -> Iterator[Record]:
        """The sound records of a file; the others are counted."""
        self.watch(file)
        return self.sift(file.records(ignore))

    def sift(self, records: Iterable[Record | SkipReason]) -> Iterator[Record]:
        """Count the lost records, and when only the head is wanted, stop at the first prompt."""
        for record in islice(records, HEAD_RECORDS) if self.head_only else records:
            if isinstance(record, SkipReason):
                self.skipped[record] += 1
                continue
            yield record
            if self.head_only and self._first_prompt:
                return

    def skip(self, reason: SkipReason) -> None:
        self.skipped[reason] += 1

    def prompt(self, text: str | None, time: float | None) -> None:
        if text and not text.isspace():
            self._first_prompt = self._first_prompt or text
            self.events.append(Message(Speaker.USER, text, time, self.subagent))

    def words(self, text: str | None, time: float | None) -> None:
        if text and not text.isspace():
            self.events.append(Message(Speaker.AGENT, text, time, self.subagent))

    def call(self, call_id: str, tool: str, args: object, time: float | None) -> PendingCall | None:
        """Add a call. Its arguments are an object, or text, which is parsed if it holds one."""
        if type(args) is str and type(parsed := parse_value(args)) is dict:
            args = parsed
        if not tool or not (args is None or isinstance(args, dict | str)):
            self.skip(SkipReason.MALFORMED)
            return None
        if isinstance(args, dict) and _is_too_deep(args.values()):
            self.skip(SkipReason.TOO_DEEP)
            return None
        cwd = self.working_folder or self.cwd
        call = PendingCall(call_id, tool, {} if args is None else args, time, cwd, self.subagent)
        call.branch = self.current_branch or self.branch or None
        if args is None:
            call.replay = ()
        earlier = self.calls.get(call_id)
        if earlier and earlier.text is None and earlier.time == time:
            self._namesakes.setdefault(call_id, deque([earlier])).append(call)
        else:
            self._namesakes.pop(call_id, None)
        self.calls[call_id] = call
        self.events.append(call)
        return call

    def answer(
        self, call_id: str, text: str | None, is_error: bool | None = None
    ) -> PendingCall | None:
        """Give a call its reply, and return it. The first reply stands: it is the one sent."""
        waiting = self._namesakes.get(call_id)
        call = waiting.popleft() if waiting else self.calls.get(call_id)
        if call is None or text is None:
            self.skip(SkipReason.UNPAIRED if call is None else SkipReason.MALFORMED)
            return None
        if call.text is not None:
            return None
        call.text, call.is_error = text, is_error
        return call


def _is_too_deep(values: Iterable[object]) -> bool:
    for _ in range(MAX_NESTING):
        inner: list[object] = []
        for value in values:
            if type(value) is dict:
                inner += value.values()
            elif type(value) is list:
                inner += value
        if not inner:
            return False
        values = inner
    return True
