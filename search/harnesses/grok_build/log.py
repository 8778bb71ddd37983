"""Grok Build's sessions: a folder with the model's history and the screen's stream of updates."""

import re
from collections.abc import Iterable, Iterator

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, joined_text, mapping, mappings, string, timestamp
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.session import Compaction, LoggedCall, SkipReason
from grepglass.search.logs.spills import NAME, spill_path_in, spill_under
from grepglass.search.logs.tool_names import ToolNames

_HISTORY = "chat_history.jsonl"
_QUERY = re.compile(r"\s*<user_query>\n?(.*)</user_query>", re.DOTALL)
_WORKSPACE = re.compile(r"^Workspace Path: (.+)", re.MULTILINE)
_SPILL_NOTICE = re.compile(r"full output at: ([^\]\n]+)\]")
_EXIT_CODE = re.compile(r"exit: (-?\d{1,9})\b")
_LATER_UPDATE_LINE = re.compile(r'.{0,200}?"update":\{"sessionUpdate":"(?!tool_call")')
_OTHER_EVENT_LINE = re.compile(r'\{"ts":"[^"]*","type":"(?!tool_completed")')


class GrokBuildLog(LogFormat):
    name = "grok-build"
    tools = ToolNames(
        editors=("search_replace", "write"),
        spawners=("spawn_subagent", "task"),
        renamed={"run_terminal_cmd": "run_terminal_command"},
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".grok", "GROK_HOME").glob(f"sessions/*/*/{_HISTORY}")

    def recognises(self, file: LogFile) -> bool:
        return _is_history(file) or _is_updates(file) or _is_summary(file)

    def log_for(self, file: LogFile) -> LogFile:
        history = file.parent / _HISTORY
        return history if history.is_file() and not _is_history(file) else file

    def read(self, file: LogFile, builder: SessionBuilder) -> None:
        folder = file.parent
        _identify(builder, folder)
        if "sessionUpdate" in file.opening and _is_updates(file):
            _add_updates(builder, file)
            return
        for record in builder.records(file):
            _add_history(builder, record, folder)
        if not builder.head_only:
            _add_times_and_failures(builder, folder)

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterator[LogFile]:
        links = file.parent / "subagents"
        builder.watch(links)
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
    return any("sessionUpdate" in mapping(record, "params", "update") for record in file.head)


def _is_summary(file: LogFile) -> bool:
    return "chat_format_version" in file.first and (file.parent / _HISTORY).is_file()


def _projects(session: LogFile) -> Iterator[LogFile]:
    """Yield the session's own project, then the rest: a subagent in a worktree is in another."""
    yield session.parent
    yield from session.parent.parent.children()


def _identify(builder: SessionBuilder, folder: LogFile) -> None:
    summary = (folder / "summary.json").first
    builder.id = string(mapping(summary, "info"), "id") or builder.id
    builder.cwd = string(mapping(summary, "info"), "cwd")
    builder.title = string(summary, "generated_title") or string(summary, "session_summary")
    builder.model = string(summary, "current_model_id")
    builder.commit = string(summary, "head_commit")
    builder.branch = string(summary, "head_branch")
    builder.started = timestamp(summary, "created_at")
    if string(summary, "session_kind").startswith("subagent"):
        builder.role = string(summary, "agent_name")
        builder.parent = _parent_of(folder)


def _parent_of(folder: LogFile) -> str:
    name = folder.path.name
    for project in _projects(folder):
        # Ids grow with time, so the parent is usually the one just before.
        latest_first = project.children()[::-1]
        for session in sorted(latest_first, key=lambda other: other.path.name > name):
            if (link := session / "subagents" / name / "meta.json").is_file():
                return string(link.first, "parent_session_id")
    return ""


def _add_history(builder: SessionBuilder, record: Record, folder: LogFile) -> None:
    kind, text = record.get("type"), joined_text(record.get("content"))
    if kind == "tool_result":
        if call := builder.add_reply(string(record, "tool_call_id"), text):
            _add_details(call, folder)
    elif kind == "assistant":
        builder.add_words(text, None)
        for request in mappings(record, "tool_calls"):
            builder.add_call(
                string(request, "id"), string(request, "name"), request.get("arguments"), None
            )
    elif kind == "user" and text:
        query = _QUERY.match(text)
        if query or "prompt_index" in record:
            builder.add_prompt(query[1].strip() if query else text, None)
        else:
            builder.add_note(text, None)
            if not builder.cwd and (workspace := _WORKSPACE.search(text)):
                builder.cwd = workspace[1]
    elif kind not in ("system", "reasoning", "user"):
        builder.skip(SkipReason.UNKNOWN)


def _add_details(call: LoggedCall, folder: LogFile) -> None:
    if call.tool.startswith("run_terminal") and (code := _EXIT_CODE.match(call.text or "")):
        call.exit_code = int(code[1])
        if path := spill_path_in(call.text, _SPILL_NOTICE):
            call.spill, call.truncated = spill_under(folder, path, rf"terminal/{NAME}\.log"), True


def _add_times_and_failures(builder: SessionBuilder, folder: LogFile) -> None:
    """Add the times and failures that the history lacks, and the calls that compaction removed."""
    updates = folder / "updates.jsonl"
    starts = {
        string(update, "toolCallId"): _time_of(record)
        for record in _valid_records(updates, _LATER_UPDATE_LINE)
        if (update := mapping(record, "params", "update")).get("sessionUpdate") == "tool_call"
    }
    # The newest call may reach the stream before the history, so only the first call is checked.
    if starts and next(iter(starts)) not in builder.calls:
        sent = builder.calls
        builder.events, builder.calls = [], {}
        _add_updates(builder, updates)
        # The history begins where the last compaction left off.
        kept = (
            n for n, e in enumerate(builder.events) if isinstance(e, LoggedCall) and e.id in sent
        )
        builder.events.insert(next(kept, len(builder.events)), Compaction())
        for call in builder.calls.values():
            if call.id in sent and sent[call.id].text is not None:
                call.text = sent[call.id].text
    for call in builder.calls.values():
        call.time = starts.get(call.id)
    for event in _valid_records(folder / "events.jsonl", _OTHER_EVENT_LINE):
        completed = builder.calls.get(string(event, "tool_call_id"))
        if completed and event.get("type") == "tool_completed":
            completed.is_error = event.get("outcome") == "error"


def _valid_records(file: LogFile, ignore: re.Pattern[str]) -> Iterator[Record]:
    return (record for record in file.records(ignore) if not isinstance(record, SkipReason))


def _time_of(update: Record) -> float | None:
    exact = timestamp(mapping(update, "params", "_meta"), "agentTimestampMs")
    return exact or timestamp(update, "timestamp")


def _add_updates(builder: SessionBuilder, file: LogFile) -> None:
    for record in builder.records(file):
        params, update = mapping(record, "params"), mapping(record, "params", "update")
        kind, call_id = update.get("sessionUpdate"), string(update, "toolCallId")
        time = _time_of(record)
        builder.id = builder.id or string(params, "sessionId")
        if kind == "tool_call":
            builder.add_call(call_id, string(update, "title"), update.get("rawInput"), time)
        elif kind == "tool_call_update" and update.get("status") in ("completed", "failed"):
            text = _sent_text(mapping(update, "rawOutput"))
            if text is not None and (
                call := builder.add_reply(call_id, text, update["status"] == "failed")
            ):
                _add_details(call, file.parent)
        elif kind == "user_message_chunk":
            builder.add_prompt(string(mapping(update, "content"), "text"), time)
        elif kind == "agent_message_chunk":
            builder.add_words(string(mapping(update, "content"), "text"), time)


def _sent_text(output: Record) -> str | None:
    """Find the model's text in an update. The update's own `content` is only for the screen."""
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
