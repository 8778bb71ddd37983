"""OpenHands conversations: a folder with the agent's state, and a file for each event."""

from collections.abc import Iterable, Iterator

from grepglass.search.harnesses.openhands import wrapper
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    joined_text,
    moment,
    names,
    string,
    table,
    text_parts,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat, ToolNames
from grepglass.search.logs.session import SkipReason
from grepglass.search.logs.spills import NAME, spill_under

_STATE = "base_state.json"
_BOOKKEEPING = (
    "SystemPromptEvent",
    "ConversationStateUpdateEvent",
    "ConversationErrorEvent",
    "Condensation",
    "CondensationRequest",
    "PauseEvent",
    "TokenEvent",
)
_TERMINAL_TOOLS = ("terminal", "execute_bash")
_TERMINALS = ("TerminalObservation", "ExecuteBashObservation")


class OpenHandsLog(LogFormat):
    harness = "openhands"
    tools = ToolNames(
        edits=dict.fromkeys(("file_editor", "str_replace_editor"), "path"),
        patches={"apply_patch": "patch"},
        renamed={"execute_bash": "terminal", "str_replace_editor": "file_editor"},
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".openhands").glob(f"conversations/*/{_STATE}")

    def recognises(self, file: LogFile) -> bool:
        return "llm" in table(file.first, "agent") and "workspace" in file.first

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        state, folder = file.first, file.parent
        draft.id = string(state, "id")
        draft.cwd = string(table(state, "workspace"), "working_dir")
        draft.model = string(table(state, "agent", "llm"), "model")
        draft.tools = names(table(state, "agent"), "tools")
        if folder.parent.path.name == "subagents":
            draft.parent = string((folder.parent.parent / _STATE).first, "id")
        draft.watch(folder / "events")
        for event in draft.sift(_events(folder / "events")):
            _add(draft, event, folder)

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterator[LogFile]:
        for depth in (1, 2, 3):
            yield from file.parent.glob("subagents/*/" * depth + _STATE)


def _events(folder: LogFile) -> Iterator[Record | SkipReason]:
    # The number outgrows its five digits in a long conversation.
    for file in sorted(folder.children("event-*.json"), key=lambda file: file.stem.find("-", 6)):
        records = list(file.records())
        yield records[0] if len(records) == 1 else SkipReason.BROKEN


def _add(draft: SessionBuilder, event: Record, folder: LogFile) -> None:
    kind, time = event.get("kind"), moment(event, "timestamp")
    call_id = string(event, "tool_call_id")
    draft.started = draft.started or time
    if kind == "ActionEvent":
        draft.words(joined_text(event.get("thought")), time)
        sent = table(event, "tool_call")
        args = (table(sent, "function") or sent).get("arguments")
        call = draft.call(call_id, string(event, "tool_name"), args, time)
        # One shell lasts the whole conversation, and a `cd` in it moves no other tool.
        if call and call.tool not in _TERMINAL_TOOLS:
            call.cwd = draft.cwd
    elif kind == "ObservationEvent":
        _add_observation(draft, call_id, event, folder)
    elif kind == "AgentErrorEvent":
        draft.answer(call_id, string(event, "error"), True)
    elif kind == "UserRejectObservation":
        draft.answer(call_id, f"Action rejected: {string(event, 'rejection_reason')}", True)
    elif kind == "MessageEvent":
        say = draft.prompt if event.get("source") == "user" else draft.words
        say(joined_text(table(event, "llm_message").get("content")), time)
    elif kind not in _BOOKKEEPING:
        draft.skip(SkipReason.UNKNOWN)


def _add_observation(draft: SessionBuilder, call_id: str, event: Record, folder: LogFile) -> None:
    observation = table(event, "observation")
    parts = text_parts(observation.get("content", observation.get("output")))
    if parts is None:
        draft.skip(SkipReason.MALFORMED)
        return
    saved_to, failed = "", observation.get("is_error") is True
    if observation.get("kind") in _TERMINALS:
        text, saved_to = _terminal_text("".join(parts), observation)
        parts = [text]
    header = [wrapper.ERROR_HEADER] if failed else []
    extra = text_parts(event.get("extended_content")) or []
    if call := draft.answer(call_id, "\n".join(header + parts + extra), failed):
        call.exit_code = integer(observation, "exit_code")
        call.truncated = True if saved_to else flag(observation, "truncated")
        call.spill = spill_under(folder, saved_to, f"observations/{NAME}")
    if moved_to := string(table(observation, "metadata"), "working_dir"):
        draft.working_folder = moved_to


def _terminal_text(output: str, observation: Record) -> tuple[str, str]:
    """The text that was sent, and the file that it names if it was cut."""
    metadata = table(observation, "metadata")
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
