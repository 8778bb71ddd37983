"""Claude Code's logs: one JSONL file a session, and one for each subagent."""

import re
from collections.abc import Iterable, Iterator

from grepglass.search.logs.builder import PendingCall, SessionBuilder
from grepglass.search.logs.edit_arguments import edits_to
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    joined_text,
    moment,
    names,
    string,
    table,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat, ToolNames
from grepglass.search.logs.session import SkipReason, VariantHint
from grepglass.search.logs.spills import NAME, named_path, spill_under

_BOOKKEEPING = re.compile(
    "api-request(?:-blob|-route)?|queue-operation|last-prompt|tools-used|cost-state|atis-latch"
    "|file-history-snapshot|summary|system|progress|permission-mode|agent-name|pr-link"
)
_BOOKKEEPING_LINE = re.compile(rf'\{{"type": ?"(?:{_BOOKKEEPING.pattern})"')
_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle"}
_NOT_TYPED = (
    "<local-command-",
    "<command-name>",
    "<bash-",
    "<system-reminder>",
    "<task-notification>",
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SPILL_NOTICE = re.compile(r"Full output saved to: (.+)")
_EXIT_CODE = re.compile(r"Exit code (\d{1,3})\b")
_SEARCH_TOOLS = ("Grep", "Glob")


class ClaudeCodeLog(LogFormat):
    harness = "claude-code"
    tools = ToolNames(
        edits={
            "Edit": "file_path",
            "MultiEdit": "file_path",
            "Write": "file_path",
            "NotebookEdit": "notebook_path",
        },
        renamed={"View": "Read", "GrepTool": "Grep", "GlobTool": "Glob"},
        renamed_arguments={"Grep": {"include": "glob"}},
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".claude", "CLAUDE_CONFIG_DIR").glob("projects/*/*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        return any(
            string(record, "type") in ("user", "assistant")
            and "content" in table(record, "message")
            for record in file.head
        )

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        reader = _Reader(file, draft)
        for record in draft.records(file, _BOOKKEEPING_LINE):
            reader.add(record)
        if draft.parent:
            draft.role = string((file.parent / f"{file.stem}.meta.json").first, "agentType")
        draft.variant = _variant(draft)

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterator[LogFile]:
        folder = file.parent / file.stem / "subagents"
        draft.watch(folder)
        for depth in range(3):
            yield from folder.glob("*/" * depth + "agent-*.jsonl")
        # Before 2.1, the subagents of all a project's sessions lay beside them.
        if any(call.tool == "Task" for call in draft.calls.values()):
            yield from file.parent.glob("agent-*.jsonl")


class _Reader:
    def __init__(self, file: LogFile, draft: SessionBuilder) -> None:
        self._file = file
        self._draft = draft
        self._turns: set[str] = set()

    def add(self, record: Record) -> None:
        draft, kind = self._draft, string(record, "type")
        if kind in ("assistant", "user"):
            self._add_turn(kind, record)
        elif kind == "attachment":
            self._add_attachment(record)
        elif kind == "api-request-shape":
            # A side request, such as one for a title, is offered no tools.
            draft.tools = draft.tools or names(table(record, "shape"), "tools")
        elif kind in _TITLES:
            draft.title = string(record, _TITLES[kind])
        elif not _BOOKKEEPING.fullmatch(kind):
            draft.skip(SkipReason.UNKNOWN)

    def _add_turn(self, kind: str, record: Record) -> None:
        draft, uuid = self._draft, string(record, "uuid")
        if not self._turns:
            self._identify(record)
        elif uuid and uuid in self._turns:
            return
        self._turns.add(uuid)
        draft.working_folder = string(record, "cwd")
        draft.current_branch = string(record, "gitBranch")
        # In 1.0, subagents wrote into their parent's file.
        draft.subagent = "subagent" if record.get("isSidechain") and not draft.parent else None
        message, time = table(record, "message"), moment(record, "timestamp")
        content = message.get("content")
        if type(content) is str:
            content = [{"type": "text", "text": content}]
        if type(content) is not list:
            draft.skip(SkipReason.MALFORMED)
        elif kind == "assistant":
            if not draft.model and message.get("model") != "<synthetic>":
                draft.model = string(record, "requestedModel") or string(message, "model")
            self._add_assistant(content, time)
        else:
            self._add_user(content, record, time)

    def _identify(self, record: Record) -> None:
        draft, stem, session = self._draft, self._file.stem, string(record, "sessionId")
        if record.get("isSidechain") and (agent := string(record, "agentId")):
            draft.id, draft.parent = f"agent-{agent}", session
        else:
            # A resumed session opens with copies of records that keep the old session's id.
            draft.id = stem if _UUID.fullmatch(stem) else session or stem
        draft.cwd = string(record, "cwd")
        draft.version = string(record, "version")
        draft.branch = string(record, "gitBranch")
        draft.started = moment(record, "timestamp")

    def _add_assistant(self, content: list[object], time: float | None) -> None:
        for part in content:
            if type(part) is not dict:
                self._draft.skip(SkipReason.MALFORMED)
            elif part.get("type") == "tool_use":
                self._draft.call(string(part, "id"), string(part, "name"), part.get("input"), time)
            else:
                self._draft.words(string(part, "text"), time)

    def _add_user(self, content: list[object], record: Record, time: float | None) -> None:
        draft = self._draft
        for part in content:
            if type(part) is not dict:
                draft.skip(SkipReason.MALFORMED)
            elif part.get("type") == "tool_result":
                text, failed = joined_text(part.get("content", "")), part.get("is_error") is True
                if call := draft.answer(string(part, "tool_use_id"), text, failed):
                    self._add_details(call, table(record, "toolUseResult"))
            elif not (record.get("isMeta") or record.get("isCompactSummary")):
                text = string(part, "text")
                if not text.startswith(_NOT_TYPED):
                    draft.prompt(text, time)

    def _add_details(self, call: PendingCall, details: Record) -> None:
        text = call.text or ""
        if call.tool == "Read":
            file = table(details, "file")
            call.total = integer(file, "totalLines")
            call.truncated = flag(file, "truncatedByTokenCap")
        elif call.tool in _SEARCH_TOOLS:
            call.total = integer(details, "totalLines", "totalFiles", "totalMatches")
            call.truncated = True if "appliedLimit" in details else flag(details, "truncated")
            if details.get("countIsComplete") is False:
                call.total = None
        elif path := string(details, "filePath"):
            _add_edit_details(call, path, details)
        elif call.is_error and (code := _EXIT_CODE.match(text)):
            call.exit_code = int(code[1])
        elif details.get("exitMeaning") == "no_match":
            call.exit_code = 1
        if text.startswith("<persisted-output>"):
            path, tail = named_path(text, _SPILL_NOTICE), rf"{NAME}/tool-results/{NAME}"
            call.spill, call.truncated = spill_under(self._project_folder(), path, tail), True

    def _add_attachment(self, record: Record) -> None:
        attachment = table(record, "attachment")
        kind = attachment.get("type")
        if kind == "read_truncation_notice":
            if call := self._draft.calls.get(string(attachment, "toolUseID")):
                call.notice = string(attachment, "banner") or None
        elif kind == "queued_command":
            text = joined_text(attachment.get("prompt")) or ""
            if not text.startswith(_NOT_TYPED):
                self._draft.prompt(text, moment(record, "timestamp"))

    def _project_folder(self) -> LogFile:
        folder = self._file.parent
        return folder.parent.parent if folder.path.name == "subagents" else folder


def _add_edit_details(call: PendingCall, path: str, details: Record) -> None:
    """Note the file as it was, and the edit as it was made, which the user may have amended."""
    # An empty original may stand for a file that was too large to log.
    if original := string(details, "originalFile") or string(details, "originalFileContents"):
        call.originals = {path: original}
    if call.tool in ("Edit", "Write") and not details.keys().isdisjoint(("newString", "content")):
        call.edits = edits_to(path, details)


def _variant(draft: SessionBuilder) -> VariantHint | None:
    if draft.tools and "Grep" not in draft.tools:
        return VariantHint(("claude-code.shell-search",), "the model was offered no Grep tool")
    searched = (call.tool in _SEARCH_TOOLS and not call.is_error for call in draft.calls.values())
    if draft.tools or any(searched):
        return VariantHint(("claude-code",), "the model had the Grep and Glob tools")
    return None


LOG_FORMAT = ClaudeCodeLog()
