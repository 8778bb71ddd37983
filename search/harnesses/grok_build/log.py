"""Grok Build's sessions: a folder with the model's history and the screen's stream of updates."""

import re
from collections.abc import Iterable, Iterator

from grepglass.search.logs.builder import PendingCall, SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    joined_text,
    moment,
    string,
    table,
    tables,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat, ToolNames
from grepglass.search.logs.session import SkipReason
from grepglass.search.logs.spills import NAME, named_path, spill_under

_HISTORY = "chat_history.jsonl"
_QUERY = re.compile(r"\s*<user_query>\n?(.*)</user_query>", re.DOTALL)
_WORKSPACE = re.compile(r"^Workspace Path: (.+)", re.MULTILINE)
_SPILL_NOTICE = re.compile(r"full output at: ([^\]\n]+)\]")
_EXIT_CODE = re.compile(r"exit: (-?\d{1,9})\b")
_LATER_UPDATE_LINE = re.compile(r'.{0,200}?"update":\{"sessionUpdate":"(?!tool_call")')
_OTHER_EVENT_LINE = re.compile(r'\{"ts":"[^"]*","type":"(?!tool_completed")')


class GrokBuildLog(LogFormat):
    harness = "grok-build"
    tools = ToolNames(
        edits={"search_replace": "file_path", "write": "file_path"},
        renamed={"run_terminal_cmd": "run_terminal_command"},
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".grok", "GROK_HOME").glob(f"sessions/*/*/{_HISTORY}")

    def recognises(self, file: LogFile) -> bool:
        return _is_history(file) or _is_updates(file) or _is_summary(file)

    def log_for(self, file: LogFile) -> LogFile:
        history = file.parent / _HISTORY
        return history if history.is_file() and not _is_history(file) else file

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        folder = file.parent
        _identify(draft, folder)
        if "sessionUpdate" in file.opening and _is_updates(file):
            _add_updates(draft, file)
            return
        for record in draft.records(file):
            _add_history(draft, record, folder)
        if not draft.head_only:
            _add_outcomes(draft, folder)

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterator[LogFile]:
        links = file.parent / "subagents"
        draft.watch(links)
        for link in links.children():
            for project in _projects(file.parent):
                if (history := project / link.path.name / _HISTORY).is_file():
                    yield history
                    break


def _is_history(file: LogFile) -> bool:
    return any(
        record.get("type") in ("user", "assistant")
        and not record.keys().isdisjoint(("prompt_index", "model_id", "tool_calls"))
        for record in file.head
    )


def _is_updates(file: LogFile) -> bool:
    return any("sessionUpdate" in table(record, "params", "update") for record in file.head)


def _is_summary(file: LogFile) -> bool:
    return "chat_format_version" in file.first and (file.parent / _HISTORY).is_file()


def _projects(session: LogFile) -> Iterator[LogFile]:
    """The session's own project first. A subagent in a worktree is filed under another."""
    yield session.parent
    yield from session.parent.parent.children()


def _identify(draft: SessionBuilder, folder: LogFile) -> None:
    summary = (folder / "summary.json").first
    draft.id = string(table(summary, "info"), "id") or draft.id
    draft.cwd = string(table(summary, "info"), "cwd")
    draft.title = string(summary, "generated_title") or string(summary, "session_summary")
    draft.model = string(summary, "current_model_id")
    draft.commit = string(summary, "head_commit")
    draft.branch = string(summary, "head_branch")
    draft.started = moment(summary, "created_at")
    if string(summary, "session_kind").startswith("subagent"):
        draft.role = string(summary, "agent_name")
        draft.parent = _parent_of(folder)


def _parent_of(folder: LogFile) -> str:
    name = folder.path.name
    for project in _projects(folder):
        # Ids grow with time, so the parent is usually the one just before.
        latest_first = project.children()[::-1]
        for session in sorted(latest_first, key=lambda other: other.path.name > name):
            if (link := session / "subagents" / name / "meta.json").is_file():
                return string(link.first, "parent_session_id")
    return ""


def _add_history(draft: SessionBuilder, record: Record, folder: LogFile) -> None:
    kind, text = record.get("type"), joined_text(record.get("content"))
    if kind == "tool_result":
        if call := draft.answer(string(record, "tool_call_id"), text):
            _add_details(call, folder)
    elif kind == "assistant":
        draft.words(text, None)
        for request in tables(record, "tool_calls"):
            draft.call(
                string(request, "id"), string(request, "name"), request.get("arguments"), None
            )
    elif kind == "user" and text:
        query = _QUERY.match(text)
        if query or "prompt_index" in record:
            draft.prompt(query[1].strip() if query else text, None)
        elif not draft.cwd and (workspace := _WORKSPACE.search(text)):
            draft.cwd = workspace[1]
    elif kind not in ("system", "reasoning", "user"):
        draft.skip(SkipReason.UNKNOWN)


def _add_details(call: PendingCall, folder: LogFile) -> None:
    if call.tool.startswith("run_terminal") and (code := _EXIT_CODE.match(call.text or "")):
        call.exit_code = int(code[1])
        if path := named_path(call.text, _SPILL_NOTICE):
            call.spill, call.truncated = spill_under(folder, path, rf"terminal/{NAME}\.log"), True


def _add_outcomes(draft: SessionBuilder, folder: LogFile) -> None:
    """Add the times and failures that the history lacks, and the calls that compaction took."""
    updates = folder / "updates.jsonl"
    starts = {
        string(update, "toolCallId"): _time_of(record)
        for record in _sound(updates, _LATER_UPDATE_LINE)
        if (update := table(record, "params", "update")).get("sessionUpdate") == "tool_call"
    }
    # The newest call may reach the stream before the history, so only the first tells.
    if starts and next(iter(starts)) not in draft.calls:
        sent, draft.events, draft.calls = draft.calls, [], {}
        _add_updates(draft, updates)
        for call in draft.calls.values():
            if call.id in sent and sent[call.id].text is not None:
                call.text = sent[call.id].text
    for call in draft.calls.values():
        call.time = starts.get(call.id)
    for event in _sound(folder / "events.jsonl", _OTHER_EVENT_LINE):
        completed = draft.calls.get(string(event, "tool_call_id"))
        if completed and event.get("type") == "tool_completed":
            completed.is_error = event.get("outcome") == "error"


def _sound(file: LogFile, ignore: re.Pattern[str]) -> Iterator[Record]:
    return (record for record in file.records(ignore) if not isinstance(record, SkipReason))


def _time_of(update: Record) -> float | None:
    exact = moment(table(update, "params", "_meta"), "agentTimestampMs")
    return exact or moment(update, "timestamp")


def _add_updates(draft: SessionBuilder, file: LogFile) -> None:
    for record in draft.records(file):
        params, update = table(record, "params"), table(record, "params", "update")
        kind, call_id = update.get("sessionUpdate"), string(update, "toolCallId")
        time = _time_of(record)
        draft.id = draft.id or string(params, "sessionId")
        if kind == "tool_call":
            draft.call(call_id, string(update, "title"), update.get("rawInput"), time)
        elif kind == "tool_call_update" and update.get("status") in ("completed", "failed"):
            text = _sent_text(table(update, "rawOutput"))
            if text is not None and (
                call := draft.answer(call_id, text, update["status"] == "failed")
            ):
                _add_details(call, file.parent)
        elif kind == "user_message_chunk":
            draft.prompt(string(table(update, "content"), "text"), time)
        elif kind == "agent_message_chunk":
            draft.words(string(table(update, "content"), "text"), time)


def _sent_text(output: Record) -> str | None:
    """The model's text in an update, whose own `content` is what the screen showed."""
    match output:
        case {"output_for_prompt": str(text)}:
            return text
        case {"Content": {"content": str(text)}} | {"FileContent": {"content": str(text)}}:
            return text
        case {"stdout": list(values)} if all(type(v) is int and 0 <= v < 256 for v in values):
            return bytes(values).decode(errors="replace")
    errors = [value for key, value in output.items() if key != "type"]
    return errors[0] if len(errors) == 1 and type(errors[0]) is str else None


LOG_FORMAT = GrokBuildLog()
