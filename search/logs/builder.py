"""Collects a session while its log is being read, and pairs calls with their replies."""

import copy
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from grepglass.search.logs.fields import Record
from grepglass.search.logs.files import HEAD_RECORDS, LogFile
from grepglass.search.logs.records import parse_value
from grepglass.search.logs.session import (
    Attachment,
    AttachmentKind,
    Clearing,
    Compaction,
    Event,
    Gap,
    LoggedCall,
    Message,
    ShellName,
    SkipReason,
    Speaker,
    Stamp,
    Usage,
    VariantHint,
    stamp_of,
)
from grepglass.search.logs.timelines import relinked, still_held
from grepglass.search.logs.titles import title_from
from grepglass.search.logs.tool_names import ToolNames
from grepglass.search.pipeline.tool import ToolKind

MAX_NESTING = 64
"""The most levels in a call's arguments, which later code walks by recursion."""

_LOSSES = (SkipReason.BROKEN, SkipReason.TOO_LARGE, SkipReason.TOO_DEEP, SkipReason.UNREADABLE)
_LOST_RECORD = Gap("A record of the log cannot be read, and it may have held a reply.")


@dataclass(slots=True)
class _EarlyReply:
    """A reply with no call before it. It stands as an attachment until its call is logged."""

    attachment: Attachment
    is_error: bool | None
    call: LoggedCall | None = None


class _KnownRequest(NamedTuple):
    usage: Usage
    position: int
    replies_before: int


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
        self.behaviour: dict[ToolKind, Mapping[str, Any]] = {}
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
        """The list only grows, so a reader may keep positions in it."""
        self.calls: dict[str, LoggedCall] = {}
        """The latest call with each id."""
        self.skipped: Counter[SkipReason] = Counter()
        self.stamps: dict[Path, Stamp] = {}
        self._prompt_title = ""
        self._subagent_names: dict[str, str] = {}
        self._subagent_roles: Counter[str] = Counter()
        # Calls of one turn that share an id, or have none, are answered in order.
        self._waiting: dict[str, deque[LoggedCall]] = {}
        self._early_replies: dict[str, _EarlyReply] = {}
        self._requests: dict[tuple[str | None, object], _KnownRequest] = {}
        self._replies = 0
        self._gone: set[int] = set()
        """The ids of the events that have left their agent's context."""
        self._replacements: dict[int, Sequence[Event]] = {}

    @property
    def display_title(self) -> str:
        """The session's own title, or else the start of its first prompt."""
        return (self.title and title_from(self.title)) or self._prompt_title

    def watch(self, file: LogFile) -> None:
        """Note the state of a file or folder that the session grows in. Call it before reading."""
        if not self.head_only:
            for path in file.changing_paths():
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
            if self.head_only and (self._prompt_title or (self.title and self.calls)):
                return

    def skip(self, reason: SkipReason) -> None:
        """Count a record that was left out."""
        self.skipped[reason] += 1
        if reason in _LOSSES and self.events[-1:] != [_LOST_RECORD]:
            self.events.append(replace(_LOST_RECORD))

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

    @property
    def subagent_ids(self) -> Iterable[str]:
        """The subagents that have been given names."""
        return self._subagent_names.keys()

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

    def add_attachment(
        self, kind: AttachmentKind, text: str | None, time: float | None, source: str = ""
    ) -> None:
        """Add text that reached the model, and is neither a prompt nor a reply."""
        if text and not text.isspace():
            self.events.append(Attachment(kind, text, source, time, self.subagent))

    def add_note(self, text: str | None, time: float | None) -> None:
        """Add what the harness or a hook told the model."""
        self.add_attachment(AttachmentKind.NOTE, text, time)

    def add_gap(self, reason: str, time: float | None) -> None:
        self.events.append(Gap(reason, time, self.subagent))

    def add_request(
        self, request_id: object, time: float | None, sent: int = 0, received: int | None = None
    ) -> None:
        """Note a request to the model, with its tokens if they are known yet.

        The first mention of an id gives the request its place, and the largest counts are kept.
        A request with no id is always a new one.
        """
        key, usage = (self.subagent, request_id), Usage(sent, received, time, self.subagent)
        known = self._requests.get(key) if request_id else None
        if known is None or self._reuses_an_id(usage, known):
            self._requests[key] = _KnownRequest(usage, len(self.events), self._replies)
            self.events.append(usage)
        elif sent > known.usage.input_tokens or (received or 0) > (known.usage.output_tokens or 0):
            received = max(received or 0, known.usage.output_tokens or 0) or None
            sent = max(sent, known.usage.input_tokens)
            self.events[known.position] = usage = Usage(
                sent, received, known.usage.time, self.subagent
            )
            self._requests[key] = known._replace(usage=usage)

    def _reuses_an_id(self, usage: Usage, known: _KnownRequest) -> bool:
        """Whether this is a new request under a known id.

        Some providers give every answer the same id. A request is new if a tool has replied since
        the known one, and the size of the input differs.
        """
        sizes = {usage.input_tokens, known.usage.input_tokens} - {0}
        return len(sizes) > 1 and self._replies > known.replies_before

    def content(self, start: int = 0, end: int | None = None) -> list[Event]:
        """Give the messages, calls and attachments in a range that the current agent still has."""
        return [
            event
            for event in self.events[start:end]
            if event.subagent == self.subagent
            and isinstance(event, Message | LoggedCall | Attachment)
            and id(event) not in self._gone
        ]

    def compact(self, time: float | None, kept: Iterable[Event] = (), summary: str = "") -> None:
        """Note that the agent lost everything but `kept`, and got a summary in its place."""
        compaction = Compaction(tuple(kept), time, self.subagent)
        self._gone |= {*map(id, self.content())} - {*map(id, compaction.kept)}
        self.events.append(compaction)
        self.add_attachment(AttachmentKind.SUMMARY, summary, time)

    def clear(
        self, events: Iterable[Event], time: float | None, *, replies_only: bool = False
    ) -> None:
        """Note that some events left the agent's context."""
        if cleared := tuple(events):
            self.events.append(Clearing(cleared, replies_only, time, self.subagent))
            self._gone.update(() if replies_only else map(id, cleared))

    def return_to(self, position: int, time: float | None) -> None:
        """Note that the agent's context is again what it was after that many events."""
        if position == len(self.events):
            return
        then = still_held(e for e in self.events[:position] if e.subagent == self.subagent)
        ids_then = set(map(id, then))
        cleared = tuple(event for event in self.content() if id(event) not in ids_then)
        restored = tuple(event for event in then if id(event) in self._gone)
        if cleared or restored:
            self.events.append(Clearing(cleared, False, time, self.subagent, restored))
            self._gone = self._gone.union(map(id, cleared)) - ids_then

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
        if isinstance(args, dict) and is_too_deep(args.values()):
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
        if (early := self._early_replies.get(call_id)) and early.call is None:
            early.call, call.text, call.is_error = call, early.attachment.text, early.is_error
            self.replace_event(early.attachment, ())
            self.skipped[SkipReason.UNPAIRED] -= 1
        return call

    def add_reply(
        self, call_id: str, text: str | None, is_error: bool | None = None
    ) -> LoggedCall | None:
        """Give a call its reply, and return the call.

        A second reply to the same call is ignored, because the first is what the model was sent.
        """
        waiting = self._waiting.get(call_id)
        call = waiting.popleft() if waiting else self.calls.get(call_id)
        if text is None:
            self.skip(SkipReason.UNPAIRED if call is None else SkipReason.MALFORMED)
            return None
        if call is None:
            self._add_early_reply(call_id, text, is_error)
            return None
        early = self._early_replies.get(call_id)
        if early and early.call is call and call.text != text:
            # The call has a reply of its own, so the early one answered a call that is lost.
            del self._early_replies[call_id], self._replacements[id(early.attachment)]
            self.skip(SkipReason.UNPAIRED)
        elif call.text is not None:
            return None
        call.text, call.is_error = text, is_error
        self._replies += 1
        return call

    def _add_early_reply(self, call_id: str, text: str, is_error: bool | None) -> None:
        attachment = Attachment(AttachmentKind.LATE_OUTPUT, text, subagent=self.subagent)
        self._early_replies[call_id] = _EarlyReply(attachment, is_error)
        self.events.append(attachment)
        self.skip(SkipReason.UNPAIRED)

    def replace_event(self, event: Event, others: Sequence[Event]) -> None:
        """Put `others` in place of an event in every snapshot, as for a script's commands."""
        self._replacements[id(event)] = others

    def snapshot(self) -> "SessionBuilder":
        """Give a copy that can be finished and handed out, while this builder reads on."""
        other = copy.copy(self)
        other.assumptions, other.skipped = self.assumptions.copy(), +self.skipped
        other.stamps, other.behaviour = self.stamps.copy(), self.behaviour.copy()
        other._subagent_names = self._subagent_names.copy()
        other._subagent_roles = self._subagent_roles.copy()
        other.events = relinked(self.events, self._copies_of)
        other.calls = {e.id: e for e in other.events if isinstance(e, LoggedCall)}
        return other

    def _copies_of(self, event: Event) -> Sequence[Event]:
        if (others := self._replacements.get(id(event))) is not None:
            return [each.copy() if type(each) is LoggedCall else each for each in others]
        if type(event) is LoggedCall:
            return (event.copy(),)
        return () if type(event) is Usage and not event.input_tokens else (event,)


def is_too_deep(values: Iterable[object]) -> bool:
    """Whether a call's arguments are nested further than later code can walk."""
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
