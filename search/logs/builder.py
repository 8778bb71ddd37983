"""Collects a session while its log is being read, and pairs calls with their replies."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from grepglass.search.logs.fields import Record
from grepglass.search.logs.files import HEAD_RECORDS, LogFile
from grepglass.search.logs.records import parse_value
from grepglass.search.logs.session import (
    Event,
    LoggedCall,
    Message,
    ShellName,
    SkipReason,
    Speaker,
    Stamp,
    VariantHint,
    stamp_of,
)
from grepglass.search.logs.store import write_ahead_log
from grepglass.search.logs.titles import title_from
from grepglass.search.logs.tool_names import ToolNames

MAX_NESTING = 64
"""The most levels in a call's arguments, which later code walks by recursion."""


class SessionBuilder:
    """Holds what a reader has learned so far. Most attributes become the `Session`'s own.

    An empty string stands for a fact that the log has not given. With `head_only`, reading stops
    at the first prompt, which is enough to list the session.
    """

    def __init__(self, session_id: str = "", *, head_only: bool = False) -> None:
        self.head_only = head_only
        self.id = session_id
        self.harness = ""
        """The harness that ran the session, if the log's format does not settle that."""
        self.tool_names = ToolNames()
        self.parent = ""
        self.role = ""
        """The kind of subagent that this session is."""
        self.is_secondhand = False
        self.is_continuation = False
        self.cwd = ""
        self.title = ""
        self.version = ""
        self.model = ""
        self.commit = ""
        self.branch = ""
        self.shell: ShellName | None = None
        self.started: float | None = None
        self.updated: float | None = None
        self.tools: tuple[str, ...] = ()
        self.roots: tuple[str, ...] = ()
        self.prefix = ""
        self.variant: VariantHint | None = None
        self.assumptions: list[str] = []

        self.working_folder = ""
        """The folder of the next calls, if that is no longer `cwd`."""
        self.current_branch = ""
        """The branch of the next calls, if that is no longer `branch`."""
        self.subagent: str | None = None
        """The subagent that makes the next calls, in a log that several agents share."""
        self.next_originals: dict[str, str] = {}
        """The whole text of files as the log gives it between calls. The next call takes it."""

        self.events: list[Event] = []
        self.calls: dict[str, LoggedCall] = {}
        """The latest call with each id."""
        self.skipped: Counter[SkipReason] = Counter()
        self.stamps: dict[Path, Stamp] = {}
        self._prompt_title = ""
        self._subagent_names: dict[str, str] = {}
        self._subagent_roles: Counter[str] = Counter()
        # Calls of one turn that share an id, or have none, are answered in order.
        self._waiting: dict[str, deque[LoggedCall]] = {}

    @property
    def display_title(self) -> str:
        """The session's own title, or else the start of its first prompt."""
        return title_from(self.title) or self._prompt_title

    def watch(self, file: LogFile) -> None:
        """Note the state of a file or folder that the session grows in. Call it before reading."""
        if not self.head_only:
            for path in (file.disk_path, write_ahead_log(file.disk_path)):
                self.stamps.setdefault(path, stamp_of(path))

    def records(self, file: LogFile, ignore: re.Pattern[str] | None = None) -> Iterator[Record]:
        """Watch a file and yield its valid records. The others are counted as skipped."""
        self.watch(file)
        return self.keep_valid(file.records(ignore))

    def keep_valid(self, records: Iterable[Record | SkipReason]) -> Iterator[Record]:
        """Yield the valid records, and count the others as skipped."""
        for record in islice(records, HEAD_RECORDS) if self.head_only else records:
            if isinstance(record, SkipReason):
                self.skip(record)
                continue
            yield record
            if self.head_only and self._prompt_title:
                return

    def skip(self, reason: SkipReason) -> None:
        """Count a record that was left out."""
        self.skipped[reason] += 1

    def assume(self, sentence: str) -> None:
        """Tell the user, once, of something that the log lacks and how we make up for it."""
        if sentence not in self.assumptions:
            self.assumptions.append(sentence)

    def name_subagent(self, subagent_id: str, role: str) -> str:
        """Give a subagent a name that is unique in the session, and the same one ever after."""
        if subagent_id not in self._subagent_names:
            role = role or "subagent"
            self._subagent_roles[role] += 1
            count = self._subagent_roles[role]
            self._subagent_names[subagent_id] = role if count == 1 else f"{role} #{count}"
        return self._subagent_names[subagent_id]

    def add_prompt(self, text: str | None, time: float | None) -> None:
        """Add what the user wrote."""
        if text and not text.isspace():
            if not self._prompt_title and not self.subagent:
                self._prompt_title = title_from(text)
            self.events.append(Message(Speaker.USER, text, time, self.subagent))

    def add_words(self, text: str | None, time: float | None) -> None:
        """Add what the agent wrote."""
        if text and not text.isspace():
            self.events.append(Message(Speaker.AGENT, text, time, self.subagent))

    def add_call(
        self, call_id: str, tool: str, args: object, time: float | None
    ) -> LoggedCall | None:
        """Add a call and return it, or count it as skipped if it is malformed.

        `args` is an object, text that may hold one, or None if the arguments were not logged.
        """
        if type(args) is str and type(parsed := parse_value(args)) is dict:
            args = parsed
        if not tool or not (args is None or isinstance(args, dict | str)):
            self.skip(SkipReason.MALFORMED)
            return None
        if isinstance(args, dict) and _is_too_deep(args.values()):
            self.skip(SkipReason.TOO_DEEP)
            return None
        call = LoggedCall(
            call_id,
            tool,
            {} if args is None else args,
            replay=() if args is None else self.tool_names.calls_to_replay(tool, args),
            time=time,
            cwd=self.working_folder or self.cwd or None,
            subagent=self.subagent,
            branch=self.current_branch or self.branch or None,
            originals=self.next_originals,
        )
        self.next_originals = {}
        earlier = self.calls.get(call_id)
        if earlier and earlier.text is None and earlier.time == time:
            self._waiting.setdefault(call_id, deque([earlier])).append(call)
        else:
            self._waiting.pop(call_id, None)
        self.calls[call_id] = call
        self.events.append(call)
        return call

    def add_reply(
        self, call_id: str, text: str | None, is_error: bool | None = None
    ) -> LoggedCall | None:
        """Give a call its reply, and return the call.

        A second reply to the same call is ignored, because the first is what the model was sent.
        """
        waiting = self._waiting.get(call_id)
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
