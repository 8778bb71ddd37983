"""OpenClaw's transcripts: pi's entries, kept in SQLite, in a trajectory export or in JSONL."""

from collections.abc import Iterable, Iterator

from grepglass.search.harnesses.pi.log import PiLog, has_entries
from grepglass.search.logs.builder import PendingCall, SessionBuilder
from grepglass.search.logs.fields import Record, flag, integer, moment, string, table
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, ToolNames
from grepglass.search.logs.records import parse_table, unzstd
from grepglass.search.logs.session import SkipReason, VariantHint

_TRAJECTORY = "openclaw-trajectory"
_SMALLER_CAPS = range(100_000, 200_000)


class OpenClawLog(PiLog):
    harness = "openclaw"
    tools = ToolNames(
        edits=PiLog.tools.edits,
        patches={"apply_patch": "input"},
        renamed={"bash": "exec"},
        renamed_arguments={"read": {"file_path": "path"}},
    )

    def locate(self, home: Home) -> Iterable[LogFile]:
        base = home.folder(".openclaw", "OPENCLAW_STATE_DIR") / "agents"
        return base.glob("*/agent/openclaw-agent.sqlite") + base.glob("*/sessions/*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        return (
            {"session_windows", "transcript_events"} <= file.tables.keys()
            or _is_trajectory(file)
            or (has_entries(file) and any(map(_is_marked, file.head)))
        )

    def heads(self, file: LogFile) -> Iterator[SessionBuilder]:
        if not file.tables:
            yield from super().heads(file)
            return
        windows = list(file.rows("SELECT * FROM session_windows"))
        for window in windows:
            draft = SessionBuilder(string(window, "session_id"), head_only=True)
            self._read_window(file, draft, window)
            draft.parent = _parent_of(window, windows)
            yield draft

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        if file.tables:
            for window in file.rows("SELECT * FROM session_windows WHERE session_id = ?", draft.id):
                self._read_window(file, draft, window)
                _add_settings(file, draft, string(window, "session_key"))
        elif _is_trajectory(file):
            self.add_entries(draft, _trajectory_entries(file, draft))
        else:
            self.add_entries(draft, draft.records(file))

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterable[LogFile]:
        return [file] if file.tables else []

    def add_details(self, call: PendingCall, details: Record) -> None:
        call.exit_code = integer(details, "exitCode")
        cut = flag(table(details, "truncation"), "truncated")
        call.truncated = True if "nextAfter" in details else cut

    def _read_window(self, file: LogFile, draft: SessionBuilder, window: Record) -> None:
        self.add_entries(draft, draft.sift(_stored_entries(file, draft.id)))
        draft.title = string(window, "display_name")
        draft.model = string(window, "model") or draft.model
        draft.started = draft.started or moment(window, "created_at")
        draft.updated = moment(window, "updated_at")


def _is_trajectory(file: LogFile) -> bool:
    return any(r.get("traceSchema") == _TRAJECTORY and "source" in r for r in file.head)


def _is_marked(entry: Record) -> bool:
    """Whether an entry has something that pi itself does not write."""
    custom = string(entry, "customType")
    return (
        "__openclaw" in table(entry, "message")
        or custom == "model-snapshot"
        or custom.startswith("openclaw.")
    )


def _stored_entries(file: LogFile, session: str) -> Iterator[Record | SkipReason]:
    query = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq"
    for row in file.rows(query, session):
        frame = row.get("event_zstd")
        text = row.get("event_json") or (unzstd(frame) if type(frame) is bytes else None)
        yield parse_table(text) or SkipReason.BROKEN


def _trajectory_entries(file: LogFile, draft: SessionBuilder) -> Iterator[Record]:
    """The transcript's messages. Runtime events repeat them, but alone know the real folder."""
    for event in draft.records(file):
        draft.id = draft.id or string(event, "sessionId")
        draft.model = draft.model or string(event, "modelId")
        draft.started = draft.started or moment(event, "ts")
        if event.get("source") != "transcript":
            folder = string(event, "workspaceDir")
            draft.cwd = draft.cwd or ("" if folder.startswith("$") else folder)
        elif message := table(event, "data", "message"):
            yield {"type": "message", "message": message, "timestamp": event.get("ts")}


def _parent_of(window: Record, windows: list[Record]) -> str:
    """A key names a conversation, which has a window for each time that it was reset."""
    key = string(window, "spawned_by") or string(window, "parent_session_key")
    if not key:
        return ""
    born = moment(window, "created_at") or 0
    starts = [
        (moment(other, "created_at") or 0, string(other, "session_id"))
        for other in windows
        if other.get("session_key") == key
    ]
    return max((start for start in starts if start[0] <= born), default=(0, ""))[1]


def _add_settings(file: LogFile, draft: SessionBuilder, key: str) -> None:
    if "schema_meta" in file.tables:
        draft.version = string(next(file.rows("SELECT * FROM schema_meta"), {}), "app_version")
    if "session_nodes" in file.tables:
        node = next(file.rows("SELECT * FROM session_nodes WHERE session_key = ?", key), {})
        window = integer(parse_table(node.get("entry_json")), "contextTokens") or 0
        if window >= _SMALLER_CAPS.start:
            profiles = ("openclaw.128k", "openclaw") if window in _SMALLER_CAPS else ("openclaw",)
            draft.variant = VariantHint(profiles, f"the model's window was {window:,} tokens")


LOG_FORMAT = OpenClawLog()
