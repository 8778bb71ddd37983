"""Reads the records of a Claude Code log, or of its `stream-json` output, into a session."""

import re

from grepglass.search.harnesses.claude_code.log_attachments import AttachmentReader
from grepglass.search.harnesses.claude_code.log_folders import FolderTracker
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.chat import add_api_usage
from grepglass.search.logs.edit_arguments import edits_from
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    joined_text,
    mapping,
    mappings,
    names,
    string,
    strings,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.hooks import note_hook, note_unlogged_rewrite
from grepglass.search.logs.session import Event, LoggedCall, SkipReason
from grepglass.search.logs.spills import NAME, spill_path_in, spill_under

BOOKKEEPING = (
    *("api-request", "api-request-blob", "api-request-route", "atis-latch", "cost-state"),
    *("agent-color", "agent-name", "agent-setting", "mode", "permission-mode", "pr-link", "tag"),
    *("attribution-snapshot", "file-history-delta", "file-history-snapshot", "last-prompt"),
    *("bridge-session", "queue-operation", "relocated", "summary", "tools-used", "worktree-state"),
    *("auth_status", "rate_limit_event", "result", "stream_event"),
    *("tool_progress", "tool_use_summary"),
)
"""The types of record that hold no prompt, call or reply. The last six occur only in streams."""

_TURNS = ("assistant", "user")
_TITLE_FIELDS = {"custom-title": "customTitle", "ai-title": "aiTitle"}
_LOST_CALLS = "The log holds only some of a subagent's calls."
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SPILL_NOTICE = re.compile(r"Full output saved to: (.+)")
_EXIT_CODE = re.compile(r"Exit code (\d{1,3})\b")
_STREAM_ASSUMPTIONS = (
    "This is Claude Code's printed stream. It lacks the prompt, and the reminders that the model"
    " was sent beside a reply; each reply is taken to be as printed.",
    "The stream lacks each call's folder, which is worked out from the agent's plain `cd`s.",
)


class ClaudeCodeReader:
    """Adds one file's records to a builder, in order."""

    def __init__(self, file: LogFile, builder: SessionBuilder) -> None:
        self._file = file
        self._builder = builder
        self._is_identified = False
        self._folders = FolderTracker(file, builder)
        self._attachments = AttachmentReader(builder)
        self._spans: dict[str, tuple[int, int]] = {}
        """For each record's uuid, where its events start and end among the builder's."""
        self._last_compaction = 0
        self._chains: dict[str, str] = {}
        """For each record of a subagent that has no id, the uuid of that subagent's first."""
        self._early_details: dict[str, Record] = {}
        """What was logged beside each reply whose call has not come yet."""

    def add(self, record: Record) -> None:
        """Add a record, unless it was added before: a compaction may write history again."""
        uuid, start = string(record, "uuid"), len(self._builder.events)
        if uuid not in self._spans:
            self._add_new(record)
            if uuid:
                self._spans[uuid] = start, len(self._builder.events)

    def _add_new(self, record: Record) -> None:
        builder, kind = self._builder, string(record, "type")
        builder.subagent = self._agent_of(record)
        if kind in _TURNS:
            self._add_own_turn(record)
        elif kind == "progress":
            self._add_progress(record)
        elif kind == "attachment":
            self._attachments.add_record(record)
        elif kind == "system":
            self._add_system(record)
        elif kind == "api-request-shape":
            # A side request, such as one for a title, is offered no tools.
            builder.tools = builder.tools or names(mapping(record, "shape"), "tools")
        elif kind in _TITLE_FIELDS:
            builder.title = string(record, _TITLE_FIELDS[kind])
        elif kind not in BOOKKEEPING:
            builder.skip(SkipReason.UNKNOWN)

    def _agent_of(self, record: Record) -> str | None:
        """Name the subagent that a record belongs to, if it shares its parent's file."""
        if task := string(record, "parent_tool_use_id"):
            return self._name_subagent(task, task)
        agent = string(record, "agentId")
        if not record.get("isSidechain") or self._builder.parent:
            return None
        if agent and not self._is_identified:
            return None  # The file is this subagent's own.
        return self._builder.name_subagent(
            f"agent-{agent}" if agent else self._chain_of(record), ""
        )

    def _chain_of(self, record: Record) -> str:
        """In 1.0, subagents had no ids, but each wrote a chain of records of its own."""
        uuid, previous = string(record, "uuid"), string(record, "parentUuid")
        is_first = record.get("parentUuid", "") is None
        self._chains[uuid] = uuid if is_first else self._chains.get(previous, "")
        return self._chains[uuid]

    def _add_system(self, record: Record) -> None:
        builder, kind, time = self._builder, record.get("subtype"), timestamp(record, "timestamp")
        if kind == "init" and not self._is_identified:
            self._identify_stream(record)
        elif kind == "compact_boundary":
            builder.compact(time, self._preserved(mapping(record, "compactMetadata")))
            self._last_compaction = len(builder.events)
        elif kind == "microcompact_boundary":
            metadata = mapping(record, "microcompactMetadata")
            calls = map(builder.calls.get, strings(metadata, "compactedToolIds"))
            builder.clear(filter(None, calls), time, replies_only=True)
            builder.clear(self._events_of(strings(metadata, "clearedAttachmentUUIDs")), time)

    def _preserved(self, metadata: Record) -> list[Event]:
        """Give what a compaction kept, which is listed, or named by its first and last records."""
        if uuids := strings(mapping(metadata, "preservedMessages"), "uuids"):
            return self._events_of(uuids)
        segment = mapping(metadata, "preservedSegment")
        head, tail = (self._spans.get(string(segment, end)) for end in ("headUuid", "tailUuid"))
        return self._builder.content(head[0], tail[1]) if head and tail else []

    def _events_of(self, uuids: list[str]) -> list[Event]:
        spans = filter(None, map(self._spans.get, uuids))
        return [event for span in spans for event in self._builder.content(*span)]

    def _identify_stream(self, record: Record) -> None:
        builder = self._builder
        self._is_identified = builder.is_secondhand = True
        builder.id = string(record, "session_id") or self._file.stem
        builder.cwd = string(record, "cwd")
        builder.model = string(record, "model")
        builder.version = string(record, "claude_code_version")
        builder.tools = tuple(strings(record, "tools"))
        builder.assumptions += _STREAM_ASSUMPTIONS

    def _identify(self, record: Record) -> None:
        builder, stem, session = self._builder, self._file.stem, string(record, "sessionId")
        self._is_identified = True
        if record.get("isSidechain") and (agent := string(record, "agentId")):
            builder.id, builder.parent = f"agent-{agent}", session
        else:
            # A resumed session opens with copies of records that keep the old session's id.
            builder.id = stem if _UUID.fullmatch(stem) else session or stem
        builder.cwd = string(record, "cwd")
        builder.version = string(record, "version")
        builder.branch = string(record, "gitBranch")
        builder.started = timestamp(record, "timestamp")

    def _add_own_turn(self, record: Record) -> None:
        builder = self._builder
        if not self._is_identified:
            identify = self._identify_stream if "session_id" in record else self._identify
            identify(record)
        self._note_place(record)
        if record["type"] == "user" and not (builder.subagent or record.get("isMeta")):
            self._note_rewind(record)
        self._add_turn(record)

    def _note_rewind(self, prompt: Record) -> None:
        """Note a rewind: a prompt that follows an earlier record goes back to that point."""
        builder, parent = self._builder, self._spans.get(string(prompt, "parentUuid"))
        # A prompt may follow what a compaction kept, which lies before the summary in the file.
        is_earlier = parent and self._last_compaction <= parent[1] < len(builder.events)
        if parent and is_earlier and not _has_a_result(prompt):
            builder.return_to(parent[1], timestamp(prompt, "timestamp"))

    def _add_progress(self, record: Record) -> None:
        """Add a subagent's turn, which 2.1 copies into `progress` records, or note a hook."""
        data, task = mapping(record, "data"), string(record, "parentToolUseID")
        turn = mapping(data, "message")
        uuid = string(turn, "uuid")
        if data.get("hookEvent") == "PreToolUse" and (call := self._builder.calls.get(task)):
            note_hook(call, string(data, "command"))
        elif turn.get("type") in _TURNS and uuid not in self._spans:
            agent = string(data, "agentId")
            self._note_place(record)
            self._builder.subagent = self._name_subagent(f"agent-{agent}" if agent else task, task)
            self._add_turn({"timestamp": record.get("timestamp"), **turn})
            if uuid:
                self._spans[uuid] = 0, 0

    def _note_place(self, record: Record) -> None:
        self._folders.note_record(record)
        self._builder.current_branch = string(record, "gitBranch")

    def _name_subagent(self, subagent_id: str, task_id: str) -> str:
        task = self._builder.calls.get(task_id)
        role = task.argument("subagent_type") if task else ""
        return self._builder.name_subagent(subagent_id, role)

    def _add_turn(self, turn: Record) -> None:
        builder = self._builder
        message, time = mapping(turn, "message"), timestamp(turn, "timestamp")
        content = message.get("content")
        if type(content) is str:
            content = [{"type": "text", "text": content}]
        if type(content) is not list:
            builder.skip(SkipReason.MALFORMED)
        elif turn["type"] == "assistant":
            if not builder.model and message.get("model") != "<synthetic>":
                builder.model = string(turn, "requestedModel") or string(message, "model")
            add_api_usage(builder, mapping(message, "usage"), time, string(message, "id"))
            self._add_assistant(content, time)
        else:
            self._add_user(content, turn, time)

    def _add_assistant(self, content: list[object], time: float | None) -> None:
        builder = self._builder
        for part in content:
            if type(part) is not dict:
                builder.skip(SkipReason.MALFORMED)
            elif part.get("type") != "tool_use":
                builder.add_words(string(part, "text"), time)
            elif not self._is_echoed_call(part):
                call_id = string(part, "id")
                call = builder.add_call(call_id, string(part, "name"), part.get("input"), time)
                if call and call.text is not None:
                    self._add_details(call, self._early_details.pop(call_id, {}))

    def _is_echoed_call(self, request: Record) -> bool:
        """Whether a subagent's call was reported before, in a record with another uuid."""
        earlier = self._builder.calls.get(string(request, "id"))
        return bool(earlier and earlier.subagent and earlier.args == request.get("input"))

    def _add_user(self, content: list[object], turn: Record, time: float | None) -> None:
        builder = self._builder
        for part in content:
            if type(part) is not dict:
                builder.skip(SkipReason.MALFORMED)
            elif part.get("type") == "tool_result":
                self._add_result(part, turn)
            else:
                if not any(map(turn.get, ("isMeta", "isCompactSummary", "isSynthetic"))):
                    self._folders.note_prompt(turn)
                self._attachments.add_user_text(string(part, "text"), turn, time)

    def _add_result(self, result: Record, turn: Record) -> None:
        text, failed = joined_text(result.get("content", "")), result.get("is_error") is True
        call_id = string(result, "tool_use_id")
        details = mapping(turn, "toolUseResult") or mapping(turn, "tool_use_result")
        if call := self._builder.add_reply(call_id, text, failed):
            self._add_details(call, details)
            if "settings-hook" in strings(mapping(turn, "executedInput"), "sources"):
                note_unlogged_rewrite(self._builder, call)
        elif call_id not in self._builder.calls:
            self._early_details[call_id] = details

    def _add_details(self, call: LoggedCall, details: Record) -> None:
        add_details(call, details)
        if call.text and call.text.startswith("<persisted-output>"):
            path, tail = spill_path_in(call.text, _SPILL_NOTICE), rf"{NAME}/tool-results/{NAME}"
            call.spill, call.truncated = spill_under(self._project_folder(), path, tail), True
        if agent := string(details, "agentId"):
            self._note_subagent(call, f"agent-{agent}", integer(details, "totalToolUseCount"))
        self._folders.note_reply(call)

    def _note_subagent(self, call: LoggedCall, subagent_id: str, calls_made: int | None) -> None:
        """Note which subagent a call started, and whether this file lacks some of its calls."""
        builder, parent = self._builder, self._builder.subagent
        # A printed stream knows a subagent only by the call that started it.
        call.started_subagent = call.id if call.id in builder.subagent_ids else subagent_id
        if calls_made == 0 or (calls_made and call.started_subagent in builder.subagent_ids):
            builder.subagent = self._name_subagent(call.started_subagent, call.id)
            answered = [
                e for e in builder.content() if isinstance(e, LoggedCall) and e.text is not None
            ]
            if len(answered) < calls_made:
                builder.add_gap(_LOST_CALLS, call.time)
            builder.subagent = parent

    def _project_folder(self) -> LogFile:
        folder = self._file.parent
        return folder.parent.parent if folder.path.name == "subagents" else folder


def add_details(call: LoggedCall, details: Record) -> None:
    """Note what Claude Code logs about a call besides its reply: counts, status and edits."""
    if call.tool == "Read":
        file = mapping(details, "file")
        call.total = integer(file, "totalLines")
        call.truncated = flag(file, "truncatedByTokenCap")
    elif call.tool in ("Grep", "Glob"):
        call.total = integer(details, "totalLines", "totalFiles", "totalMatches")
        call.truncated = True if "appliedLimit" in details else flag(details, "truncated")
        if details.get("countIsComplete") is False:
            call.total = None
    elif path := string(details, "filePath"):
        _add_edit_details(call, path, details)
    elif call.is_error and (code := _EXIT_CODE.match(call.text or "")):
        call.exit_code = int(code[1])
    elif details.get("exitMeaning") == "no_match":
        call.exit_code = 1


def _add_edit_details(call: LoggedCall, path: str, details: Record) -> None:
    """Note the file as it was, and the edit as it was made, which the user may have amended."""
    # An empty original may stand for a file that was too large to log.
    if original := string(details, "originalFile") or string(details, "originalFileContents"):
        call.originals[path] = original
    if call.tool in ("Edit", "Write") and not details.keys().isdisjoint(("newString", "content")):
        call.edits = edits_from(details)


def _has_a_result(turn: Record) -> bool:
    parts = mappings(mapping(turn, "message"), "content")
    return any(part.get("type") == "tool_result" for part in parts)
