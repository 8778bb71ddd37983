"""Codex's logs: a JSONL rollout for each thread, filed by date, or the stream printed in CI."""

import re
from collections.abc import Iterable, Iterator

from grepglass.search.harnesses.codex.log_tools import CodexToolNames
from grepglass.search.harnesses.codex.rollout import BOOKKEEPING_LINE, SCRIPT_TOOL, RolloutReader
from grepglass.search.harnesses.codex.rollout_files import (
    folders_in_use,
    rollouts_mentioning,
    rollouts_of_thread,
    rollouts_under,
)
from grepglass.search.harnesses.codex.stream import is_stream, read_stream
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import mapping
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.session import VariantHint
from grepglass.search.logs.shells import DefaultShells
from grepglass.search.logs.tails import Tail

_OPENAI_MODEL = re.compile(r"(?:.*/)?(?:gpt-(?!oss)|codex|o\d)")
_EARLIER_ROLLOUT_MISSING = (
    "This rollout continues an earlier one, whose calls are not in it and are not listed here."
)


class CodexLog(LogFormat):
    name = "codex"
    tools = CodexToolNames(patchers=("apply_patch",), spawners=("spawn_agent",))
    default_shells = DefaultShells(mac="zsh", windows="powershell")

    def locate(self, home: Home) -> Iterable[LogFile]:
        return rollouts_under(home.folder(".codex", "CODEX_HOME"))

    def recognises(self, file: LogFile) -> bool:
        first = file.first
        return (
            any(r.get("type") in ("session_meta", "response_item") for r in file.head)
            or {"id", "timestamp", "instructions"} <= first.keys()
            or ("id" in mapping(first, "session") and "items" in first)
            or is_stream(file)
        )

    def parts_of(self, file: LogFile) -> list[LogFile]:
        return rollouts_of_thread(file)

    def read(self, file: LogFile, builder: SessionBuilder) -> Tail | None:
        if "thread.started" in file.opening and is_stream(file):
            read_stream(file, builder)
            return None
        reader = RolloutReader(builder)
        *earlier, latest = [file] if builder.head_only else self.parts_of(file)
        for rollout in earlier:
            for record in builder.records(rollout, BOOKKEEPING_LINE):
                reader.add(record)
        tail = Tail(latest, builder, reader.add, BOOKKEEPING_LINE, reader.finish)
        if builder.is_continuation:
            builder.assume(_EARLIER_ROLLOUT_MISSING)
        return tail

    def infer_from_calls(self, builder: SessionBuilder) -> None:
        builder.variant = _variant(builder)

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterator[LogFile]:
        for folder in folders_in_use(file, builder):
            builder.watch(folder)
            yield from rollouts_mentioning(folder, "subagent")


def _variant(builder: SessionBuilder) -> VariantHint | None:
    if any(call.tool == SCRIPT_TOOL for call in builder.calls.values()):
        return VariantHint(("codex",), "the model ran its commands from scripts")
    if not builder.model:
        return None
    profile = "codex" if _OPENAI_MODEL.match(builder.model) else "codex.unknown-model"
    return VariantHint((profile,), f"the model was {builder.model}")


LOG_FORMAT = CodexLog()
