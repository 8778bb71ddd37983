"""Reads the records of a Claude Code log, or of its `stream-json` output, into a session."""

import re

from grepglass.search.harnesses.claude_code.log_folders import FolderTracker
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.edit_arguments import edits_from
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    joined_text,
    mapping,
    names,
    string,
    strings,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.session import LoggedCall, SkipReason
from grepglass.search.logs.spills import NAME, spill_path_in, spill_under

BOOKKEEPING = (
    *("api-request", "api-request-blob", "api-request-route", "atis-latch", "cost-state"),
    *("agent-color", "agent-name", "agent-setting", "mode", "permission-mode", "pr-link", "tag"),
    *("attribution-snapshot", "file-history-delta", "file-history-snapshot", "last-prompt"),
    *("queue-operation", "relocated", "summary", "tools-used", "worktree-state"),
    *("auth_status", "rate_limit_event", "result", "stream_event"),
    *("tool_progress", "tool_use_summary"),
)
"""The types of record that hold no prompt, call or reply. The last six occur only in streams."""

_TURNS = ("assistant", "user")
_TITLE_FIELDS = {"custom-title": "customTitle", "ai-title": "aiTitle"}
# These arrive as user messages, but the harness wrote them.
_NOT_PROMPTS = (
    "<local-command-",
    "<command-name>",
    "<bash-",
    "<system-reminder>",
    "<task-notification>",
)
_SLASH_COMMAND = re.compile(r"<command-(?:name|args)>(.*?)</command-", re.DOTALL)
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
        self._seen_turns: set[str] = set()

    def add(self, record: Record) -> None:
        builder, kind = self._builder, string(record, "type")
        if kind in _TURNS:
            self._add_own_turn(record)
        elif kind == "progress":
            self._add_progress(record)
        elif kind == "attachment":
            self._add_attachment(record)
        elif kind == "system":
            if record.get("subtype") == "init" and not self._is_identified:
                self._identify_stream(record)
        elif kind == "api-request-shape":
            # A side request, such as one for a title, is offered no tools.
            builder.tools = builder.tools or names(mapping(record, "shape"), "tools")
        elif kind in _TITLE_FIELDS:
            builder.title = string(record, _TITLE_FIELDS[kind])
        elif kind not in BOOKKEEPING:
            builder.skip(SkipReason.UNKNOWN)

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
        if task := string(record, "parent_tool_use_id"):
            builder.subagent = self._name_subagent(task, task)
        elif record.get("isSidechain") and not builder.parent:
            # In 1.0, subagents wrote into their parent's file.
            builder.subagent = "subagent"
        self._add_turn(record)

    def _add_progress(self, record: Record) -> None:
        """Add a subagent's turn, which 2.1 copies into its parent's `progress` records."""
        data, task = mapping(record, "data"), string(record, "parentToolUseID")
        turn = mapping(data, "message")
        if turn.get("type") in _TURNS:
            agent = string(data, "agentId")
            self._note_place(record)
            self._builder.subagent = self._name_subagent(f"agent-{agent}" if agent else task, task)
            self._add_turn({"timestamp": record.get("timestamp"), **turn})

    def _note_place(self, record: Record) -> None:
        self._folders.note_record(record)
        self._builder.current_branch = string(record, "gitBranch")

    def _name_subagent(self, subagent_id: str, task_id: str) -> str:
        task = self._builder.calls.get(task_id)
        role = task.argument("subagent_type") if task else ""
        return self._builder.name_subagent(subagent_id, role)

    def _add_turn(self, turn: Record) -> None:
        """Add a turn unless it was added before. The next records are the main agent's again."""
        builder, uuid = self._builder, string(turn, "uuid")
        message, time = mapping(turn, "message"), timestamp(turn, "timestamp")
        content = message.get("content")
        if type(content) is str:
            content = [{"type": "text", "text": content}]
        if uuid and uuid in self._seen_turns:
            pass
        elif type(content) is not list:
            builder.skip(SkipReason.MALFORMED)
        elif turn["type"] == "assistant":
            if not builder.model and message.get("model") != "<synthetic>":
                builder.model = string(turn, "requestedModel") or string(message, "model")
            self._add_assistant(content, time)
        else:
            self._add_user(content, turn, time)
        self._seen_turns.add(uuid)
        builder.subagent = None

    def _add_assistant(self, content: list[object], time: float | None) -> None:
        builder = self._builder
        for part in content:
            if type(part) is not dict:
                builder.skip(SkipReason.MALFORMED)
            elif part.get("type") != "tool_use":
                builder.add_words(string(part, "text"), time)
            elif not self._is_echoed_call(part):
                builder.add_call(string(part, "id"), string(part, "name"), part.get("input"), time)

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
            elif not any(map(turn.get, ("isMeta", "isCompactSummary", "isSynthetic"))):
                self._folders.note_prompt(turn)
                builder.add_prompt(_typed_prompt(string(part, "text")), time)

    def _add_result(self, result: Record, turn: Record) -> None:
        text, failed = joined_text(result.get("content", "")), result.get("is_error") is True
        call = self._builder.add_reply(string(result, "tool_use_id"), text, failed)
        if call is None:
            return
        add_details(call, mapping(turn, "toolUseResult") or mapping(turn, "tool_use_result"))
        if text and text.startswith("<persisted-output>"):
            path, tail = spill_path_in(text, _SPILL_NOTICE), rf"{NAME}/tool-results/{NAME}"
            call.spill, call.truncated = spill_under(self._project_folder(), path, tail), True
        self._folders.note_reply(call)

    def _add_attachment(self, record: Record) -> None:
        attachment = mapping(record, "attachment")
        kind = attachment.get("type")
        if kind == "read_truncation_notice":
            if call := self._builder.calls.get(string(attachment, "toolUseID")):
                call.notice = string(attachment, "banner") or None
        elif kind == "file" and not attachment.get("truncated"):
            file = mapping(attachment, "content", "file")
            is_whole = file.get("startLine") == 1 and file.get("numLines") == file.get("totalLines")
            if is_whole and (text := string(file, "content")):
                self._builder.next_originals[string(file, "filePath")] = text
        elif kind == "queued_command":
            prompt = _typed_prompt(joined_text(attachment.get("prompt")) or "")
            self._builder.add_prompt(prompt, timestamp(record, "timestamp"))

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


def _typed_prompt(text: str) -> str:
    """Give what the user typed: a slash command without its tags, and nothing for a notice."""
    if text.startswith("<command-message>"):
        return " ".join(_SLASH_COMMAND.findall(text)).strip()
    return "" if text.startswith(_NOT_PROMPTS) else text
