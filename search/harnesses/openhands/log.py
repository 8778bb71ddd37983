"""OpenHands conversations: a folder with the agent's state, and a file for each event."""

from collections.abc import Iterable, Iterator
from itertools import chain

from grepglass.search.harnesses.openhands import wrapper
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.chat import add_api_usage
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
    text_parts,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.history import compact_away
from grepglass.search.logs.session import Event, SkipReason
from grepglass.search.logs.spills import NAME, spill_under
from grepglass.search.logs.tool_names import ToolNames

_STATE = "base_state.json"
_BOOKKEEPING = (
    "SystemPromptEvent",
    "ConversationStateUpdateEvent",
    "ConversationErrorEvent",
    "CondensationRequest",
    "PauseEvent",
    "TokenEvent",
)
_TERMINAL_TOOLS = ("terminal", "execute_bash")
_TERMINALS = ("TerminalObservation", "ExecuteBashObservation")


class OpenHandsLog(LogFormat):
    name = "openhands"
    tools = ToolNames(
        editors=("file_editor", "str_replace_editor"),
        patchers=("apply_patch",),
        spawners=("task",),
        renamed={"execute_bash": "terminal", "str_replace_editor": "file_editor"},
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".openhands").glob(f"conversations/*/{_STATE}")

    def recognises(self, file: LogFile) -> bool:
        return "llm" in mapping(file.first, "agent") and "workspace" in file.first

    def read(self, file: LogFile, builder: SessionBuilder) -> None:
        state, folder = file.first, file.parent
        builder.id = string(state, "id")
        builder.cwd = string(mapping(state, "workspace"), "working_dir")
        builder.model = string(mapping(state, "agent", "llm"), "model")
        builder.tools = names(mapping(state, "agent"), "tools")
        if folder.parent.path.name == "subagents":
            builder.parent = string((folder.parent.parent / _STATE).first, "id")
        builder.watch(folder / "events")
        _add_events(builder, folder, _usage_by_response(state))

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterator[LogFile]:
        for depth in (1, 2, 3):
            yield from file.parent.glob("subagents/*/" * depth + _STATE)


def _usage_by_response(state: Record) -> dict[str, Record]:
    metrics = mapping(state, "stats", "usage_to_metrics")
    usages = (
        usage for name in metrics for usage in mappings(mapping(metrics, name), "token_usages")
    )
    return {string(usage, "response_id"): usage for usage in usages if usage.get("response_id")}


def _add_events(builder: SessionBuilder, folder: LogFile, usages: dict[str, Record]) -> None:
    by_id: dict[str, list[Event]] = {}
    for event in builder.keep_valid(_events(folder / "events")):
        start, time = len(builder.events), timestamp(event, "timestamp")
        if event.get("kind") == "Condensation":
            forgotten = (by_id.get(each, ()) for each in strings(event, "forgotten_event_ids"))
            compact_away(builder, time, chain.from_iterable(forgotten), string(event, "summary"))
            continue
        response = string(event, "llm_response_id")
        add_api_usage(builder, usages.get(response, {}), time, response)
        _add(builder, event, folder)
        by_id[string(event, "id")] = builder.content(start)


def _events(folder: LogFile) -> Iterator[Record | SkipReason]:
    # The number outgrows its five digits in a long conversation.
    for file in sorted(folder.children("event-*.json"), key=lambda file: file.stem.find("-", 6)):
        records = list(file.records())
        yield records[0] if len(records) == 1 else SkipReason.BROKEN


def _add(builder: SessionBuilder, event: Record, folder: LogFile) -> None:
    kind, time = event.get("kind"), timestamp(event, "timestamp")
    call_id = string(event, "tool_call_id")
    builder.started = builder.started or time
    if kind == "ActionEvent":
        builder.add_words(joined_text(event.get("thought")), time)
        sent = mapping(event, "tool_call")
        args = (mapping(sent, "function") or sent).get("arguments")
        call = builder.add_call(call_id, string(event, "tool_name"), args, time)
        # One shell lasts the whole conversation, and a `cd` in it moves no other tool.
        if call and call.tool not in _TERMINAL_TOOLS:
            call.cwd = builder.cwd or None
    elif kind == "ObservationEvent":
        _add_observation(builder, call_id, event, folder)
    elif kind == "AgentErrorEvent":
        builder.add_reply(call_id, string(event, "error"), True)
    elif kind == "UserRejectObservation":
        builder.add_reply(call_id, f"Action rejected: {string(event, 'rejection_reason')}", True)
    elif kind == "MessageEvent":
        add = builder.add_prompt if event.get("source") == "user" else builder.add_words
        add(joined_text(mapping(event, "llm_message").get("content")), time)
        builder.add_note(joined_text(event.get("extended_content")), time)
    elif kind not in _BOOKKEEPING:
        builder.skip(SkipReason.UNKNOWN)


def _add_observation(builder: SessionBuilder, call_id: str, event: Record, folder: LogFile) -> None:
    observation = mapping(event, "observation")
    parts = text_parts(observation.get("content", observation.get("output")))
    if parts is None:
        builder.skip(SkipReason.MALFORMED)
        return
    saved_to, failed = "", observation.get("is_error") is True
    if observation.get("kind") in _TERMINALS:
        text, saved_to = _terminal_text("".join(parts), observation)
        parts = [text]
    header = [wrapper.ERROR_HEADER] if failed else []
    extra = text_parts(event.get("extended_content")) or []
    if call := builder.add_reply(call_id, "\n".join(header + parts + extra), failed):
        call.exit_code = integer(observation, "exit_code")
        call.truncated = True if saved_to else flag(observation, "truncated")
        call.spill = spill_under(folder, saved_to, f"observations/{NAME}")
    if moved_to := string(mapping(observation, "metadata"), "working_dir"):
        builder.working_folder = moved_to


def _terminal_text(output: str, observation: Record) -> tuple[str, str]:
    """Rebuild the text that was sent. Also give the spill file that it names, if it was cut."""
    metadata = mapping(observation, "metadata")
    exit_code = integer(metadata, "exit_code")
    footer = wrapper.terminal_footer(
        string(metadata, "working_dir"),
        string(metadata, "py_interpreter_path"),
        wrapper.NO_EXIT_CODE if exit_code is None else exit_code,
    )
    text = string(metadata, "prefix") + output + string(metadata, "suffix") + footer
    folder = string(observation, "full_output_save_dir")
    is_saved = folder and len(text) > wrapper.TERMINAL_LIMIT
    saved_to = f"{folder}/{wrapper.spill_name(text)}" if is_saved else ""
    return wrapper.cut_terminal_text(text, saved_to).plain, saved_to


LOG_FORMAT = OpenHandsLog()
