"""pi's sessions: one JSONL file of entries, or the HTML page that `pi --export` writes."""

import base64
import re
from collections.abc import Iterable

from grepglass.search.harnesses.kit.logged import number_in
from grepglass.search.harnesses.pi.log_reader import EntryReader
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, integer, mapping, mappings, string
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.records import parse_object
from grepglass.search.logs.session import LoggedCall
from grepglass.search.logs.spills import spill_under, temp_folder
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.tool_names import ToolNames

_PAGE_DATA = re.compile(r"<script id=\"session-data\"[^<>]{0,100}>([^<]*)")
_LIMITS = ("matchLimitReached", "resultLimitReached", "entryLimitReached")
_EXIT_CODE = re.compile(r"Command exited with code (\d{1,3})\Z")


class PiLog(LogFormat):
    name = "pi"
    tools = ToolNames(editors=("edit", "write"), spawners=("subagent",))

    def locate(self, home: Home) -> Iterable[LogFile]:
        return home.folder(".pi/agent", "PI_CODING_AGENT_DIR").glob("sessions/*/*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        return has_entries(file) or bool(_page_data(file))

    def read(self, file: LogFile, builder: SessionBuilder) -> Tail | None:
        if page := _page_data(file):
            entries = [mapping(page, "header"), *mappings(page, "entries")]
            self.add_entries(builder, builder.keep_valid(entries))
            return None
        return Tail(file, builder, EntryReader(builder, self.add_details).add)

    def add_entries(self, builder: SessionBuilder, entries: Iterable[Record]) -> None:
        reader = EntryReader(builder, self.add_details)
        for entry in entries:
            reader.add(entry)

    def add_details(self, call: LoggedCall, details: Record) -> None:
        """Note what the log holds about a call besides its reply."""
        cut = mapping(details, "truncation")
        if cut.get("truncated") or not details.keys().isdisjoint(_LIMITS):
            call.truncated = True
        if call.tool == "bash":
            text = call.text or ""
            code = _EXIT_CODE.search(text, len(text) - 40) if call.is_error else None
            if code or not call.is_error:
                call.exit_code = number_in(code) or 0
            call.total = integer(cut, "totalLines")
            path = string(details, "fullOutputPath")
            call.spill = spill_under(temp_folder(), path, r"pi-bash-\w+\.log") if path else None


def has_entries(file: LogFile) -> bool:
    """Whether the file is a JSONL log of entries."""
    return any(
        (entry.get("type") == "session" and {"cwd", "timestamp"} <= entry.keys())
        or (entry.get("type") == "message" and "parentId" in entry and "message" in entry)
        for entry in file.head
    )


def _page_data(file: LogFile) -> Record:
    if not file.opening.lstrip().lower().startswith(("<!doctype html", "<html")):
        return {}
    found = _PAGE_DATA.search(file.text() or "")
    try:
        return parse_object(base64.b64decode(found[1]).decode(errors="replace")) if found else {}
    except ValueError:
        return {}


LOG_FORMAT = PiLog()
