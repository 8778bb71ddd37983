"""OpenClaw's transcripts: pi's entries, kept in SQLite, in a trajectory export or in JSONL."""

from collections.abc import Iterable, Iterator

from grepglass.search.harnesses.pi.log import PiLog, has_entries
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, flag, integer, mapping, string, timestamp
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home
from grepglass.search.logs.records import decompress_text, parse_object
from grepglass.search.logs.session import LoggedCall, SkipReason, VariantHint
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.tool_names import ToolNames

_TRAJECTORY = "openclaw-trajectory"
_WINDOWS_WITH_SMALLER_CAPS = range(100_000, 200_000)


class OpenClawLog(PiLog):
    name = "openclaw"
    tools = ToolNames(
        editors=PiLog.tools.editors,
        patchers=("apply_patch",),
        spawners=("sessions_spawn",),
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
            or (has_entries(file) and any(map(_is_openclaws_own, file.head)))
        )

    def list_sessions(self, file: LogFile) -> Iterator[SessionBuilder]:
        if not file.tables:
            yield from super().list_sessions(file)
            return
        windows = list(file.rows("SELECT * FROM session_windows"))
        for window in windows:
            builder = SessionBuilder(string(window, "session_id"), head_only=True)
            self._read_window(file, builder, window)
            builder.parent = _parent_of(window, windows)
            yield builder

    def read(self, file: LogFile, builder: SessionBuilder) -> Tail | None:
        if file.tables:
            for window in file.rows(
                "SELECT * FROM session_windows WHERE session_id = ?", builder.id
            ):
                self._read_window(file, builder, window)
                _add_settings(file, builder, string(window, "session_key"))
        elif _is_trajectory(file):
            self.add_entries(builder, _trajectory_entries(file, builder))
        else:
            return super().read(file, builder)
        return None

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterable[LogFile]:
        return [file] if file.tables else []

    def add_details(self, call: LoggedCall, details: Record) -> None:
        call.exit_code = integer(details, "exitCode")
        cut = flag(mapping(details, "truncation"), "truncated")
        call.truncated = True if "nextAfter" in details else cut

    def _read_window(self, file: LogFile, builder: SessionBuilder, window: Record) -> None:
        self.add_entries(builder, builder.keep_valid(_stored_entries(file, builder.id)))
        builder.title = string(window, "display_name")
        builder.model = string(window, "model") or builder.model
        builder.started = builder.started or timestamp(window, "created_at")
        builder.updated = timestamp(window, "updated_at")


def _is_trajectory(file: LogFile) -> bool:
    return any(r.get("traceSchema") == _TRAJECTORY and "source" in r for r in file.head)


def _is_openclaws_own(entry: Record) -> bool:
    """Whether an entry has something that pi itself does not write."""
    custom = string(entry, "customType")
    return (
        "__openclaw" in mapping(entry, "message")
        or custom == "model-snapshot"
        or custom.startswith("openclaw.")
    )


def _stored_entries(file: LogFile, session: str) -> Iterator[Record | SkipReason]:
    query = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq"
    for row in file.rows(query, session):
        frame = row.get("event_zstd")
        text = row.get("event_json") or (decompress_text(frame) if type(frame) is bytes else None)
        yield parse_object(text) or SkipReason.BROKEN


def _trajectory_entries(file: LogFile, builder: SessionBuilder) -> Iterator[Record]:
    """Yield the transcript's messages. Runtime events repeat them, and give the real folder."""
    for event in builder.records(file):
        builder.id = builder.id or string(event, "sessionId")
        builder.model = builder.model or string(event, "modelId")
        builder.started = builder.started or timestamp(event, "ts")
        if event.get("source") != "transcript":
            folder = string(event, "workspaceDir")
            builder.cwd = builder.cwd or ("" if folder.startswith("$") else folder)
        elif message := mapping(event, "data", "message"):
            yield {"type": "message", "message": message, "timestamp": event.get("ts")}


def _parent_of(window: Record, windows: list[Record]) -> str:
    """Find the id of the session that started this one.

    The log names only a conversation, which starts a new session at each reset. The parent is the
    latest that began before this one.
    """
    key = string(window, "spawned_by") or string(window, "parent_session_key")
    if not key:
        return ""
    created = timestamp(window, "created_at") or 0
    starts = [
        (timestamp(other, "created_at") or 0, string(other, "session_id"))
        for other in windows
        if other.get("session_key") == key
    ]
    return max((start for start in starts if start[0] <= created), default=(0, ""))[1]


def _add_settings(file: LogFile, builder: SessionBuilder, key: str) -> None:
    if "schema_meta" in file.tables:
        builder.version = string(next(file.rows("SELECT * FROM schema_meta"), {}), "app_version")
    if "session_nodes" in file.tables:
        node = next(file.rows("SELECT * FROM session_nodes WHERE session_key = ?", key), {})
        window = integer(parse_object(node.get("entry_json")), "contextTokens") or 0
        if window >= _WINDOWS_WITH_SMALLER_CAPS.start:
            profiles = (
                ("openclaw.128k", "openclaw")
                if window in _WINDOWS_WITH_SMALLER_CAPS
                else ("openclaw",)
            )
            builder.variant = VariantHint(profiles, f"the model's window was {window:,} tokens")


LOG_FORMAT = OpenClawLog()
