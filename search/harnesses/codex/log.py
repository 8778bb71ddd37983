"""Codex's logs: a JSONL rollout for each thread, filed by date, or the stream printed in CI."""

import glob
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date, timedelta

from grepglass.search.harnesses.codex.log_tools import CodexToolNames
from grepglass.search.harnesses.codex.rollout import BOOKKEEPING_LINE, SCRIPT_TOOL, RolloutReader
from grepglass.search.harnesses.codex.stream import is_stream, read_stream
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, mapping, string, timestamp
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.session import SkipReason, VariantHint
from grepglass.search.logs.shells import DefaultShells

_ROLLOUT = "rollout-*.json*"
_ROLLOUT_FOLDERS = ("sessions/*/*/*", "sessions", "archived_sessions")
_OPENAI_MODEL = re.compile(r"(?:.*/)?(?:gpt-(?!oss)|codex|o\d)")
_DAYS_OF_SUBAGENTS = 60
_EARLIER_ROLLOUT_MISSING = (
    "This rollout continues an earlier one, whose calls are not in it and are not listed here."
)


class CodexLog(LogFormat):
    name = "codex"
    tools = CodexToolNames(patchers=("apply_patch",))
    default_shells = DefaultShells(mac="zsh", windows="powershell")

    def locate(self, home: Home) -> Iterable[LogFile]:
        return _rollouts_under(home.folder(".codex", "CODEX_HOME"), _ROLLOUT)

    def recognises(self, file: LogFile) -> bool:
        first = file.first
        return (
            any(r.get("type") in ("session_meta", "response_item") for r in file.head)
            or {"id", "timestamp", "instructions"} <= first.keys()
            or ("id" in mapping(first, "session") and "items" in first)
            or is_stream(file)
        )

    def read(self, file: LogFile, builder: SessionBuilder) -> None:
        if "thread.started" in file.opening and is_stream(file):
            read_stream(file, builder)
            return
        reader = RolloutReader(builder)
        for rollout in [file] if builder.head_only else _rollouts_of_thread(file):
            for record in builder.records(rollout, BOOKKEEPING_LINE):
                reader.add(record)
        reader.finish()
        if builder.is_continuation:
            builder.assume(_EARLIER_ROLLOUT_MISSING)

    def infer_from_calls(self, builder: SessionBuilder) -> None:
        builder.variant = _variant(builder)

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterator[LogFile]:
        for folder in _folders_in_use(file, builder):
            builder.watch(folder)
            yield from (other for other in folder.glob(_ROLLOUT) if "subagent" in other.opening)


def _rollouts_under(codex_home: LogFile, name: str) -> list[LogFile]:
    return [file for folder in _ROLLOUT_FOLDERS for file in codex_home.glob(f"{folder}/{name}")]


def _rollouts_of_thread(file: LogFile) -> list[LogFile]:
    """Find the thread's rollouts, oldest first. Each revert starts one, with a `history_base`."""
    thread = string(_header(file), "id")
    if not thread or "/" in thread:
        return [file]
    candidates = [other for other in file.parent.glob(_ROLLOUT) if thread in other.opening]
    above_dates = file.parent.parent.parent.parent
    for folder in (file.parent, above_dates):
        if folder.path.name in _ROLLOUT_FOLDERS:
            candidates += _rollouts_under(folder.parent, f"rollout-*{glob.escape(thread)}*.json*")
    # A copy of a rollout, such as a compressed one, starts at the same place in the thread.
    by_start: dict[tuple[float, str], LogFile] = {}
    for rollout in (file, *candidates):
        header = _header(rollout)
        if header.get("id") == thread:
            base = header.get("history_base")
            start = (timestamp(header, "timestamp") or 0, str(base)) if base else (-1, "")
            by_start.setdefault(start, rollout)
    return [by_start[start] for start in sorted(by_start)]


def _header(rollout: LogFile) -> Record:
    with closing(rollout.records()) as records:
        first = next(records, {})
    return {} if isinstance(first, SkipReason) else mapping(first, "payload")


def _folders_in_use(file: LogFile, builder: SessionBuilder) -> Iterator[LogFile]:
    """Yield the rollout's folder, and those of the later days on which the thread was active."""
    yield file.parent
    try:
        filed = date(*map(int, file.path.parts[-4:-1]))
    except (ValueError, TypeError, OverflowError):
        return
    last = next((event.time for event in reversed(builder.events) if event.time), None)
    if last is None:
        return
    # One more day covers any time zone.
    days = (date.fromtimestamp(last) - filed).days + 1
    for later in range(1, min(days, _DAYS_OF_SUBAGENTS) + 1):
        yield file.parent.parent.parent.parent / f"{filed + timedelta(later):%Y/%m/%d}"


def _variant(builder: SessionBuilder) -> VariantHint | None:
    if any(call.tool == SCRIPT_TOOL for call in builder.calls.values()):
        return VariantHint(("codex",), "the model ran its commands from scripts")
    if not builder.model:
        return None
    profile = "codex" if _OPENAI_MODEL.match(builder.model) else "codex.unknown-model"
    return VariantHint((profile,), f"the model was {builder.model}")


LOG_FORMAT = CodexLog()
