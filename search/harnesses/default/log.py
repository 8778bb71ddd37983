"""Reads the sessions that `grepglass mcp` and Ask write."""

from collections.abc import Iterable

from grepglass.search.harnesses.default.log_writer import FOLDER, FORMAT, FORMAT_VERSION
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    moment,
    string,
    strings,
    table,
    tables,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.session import SkipReason
from grepglass.search.model import Row


class OwnLog(LogFormat):
    harness = "default"

    def locate(self, home: Home) -> Iterable[LogFile]:
        for data in (
            home.folder(".local/share", "XDG_DATA_HOME"),
            home.folder("Library/Application Support"),
        ):
            yield from (data / "grepglass" / FOLDER).glob("*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        return string(file.first, "format") == FORMAT

    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        is_known = True
        for record in draft.records(file):
            kind, time = string(record, "type"), moment(record, "time")
            if kind == "session":
                _read_header(record, draft)
                is_known = (integer(record, "version") or 1) <= FORMAT_VERSION
            elif is_known and kind == "prompt":
                draft.prompt(string(record, "text"), time)
            elif is_known and kind == "words":
                draft.words(string(record, "text"), time)
            elif is_known and kind == "call":
                _read_call(record, draft)
            else:
                draft.skip(SkipReason.UNKNOWN)
            if draft.head_only and draft.id:
                return


def _read_header(record: Record, draft: SessionBuilder) -> None:
    draft.id = string(record, "id")
    draft.title = string(record, "title")
    draft.roots = tuple(strings(record, "roots"))
    draft.prefix = string(record, "prefix")
    draft.cwd = draft.roots[0] if draft.roots else ""
    draft.version = string(record, "grepglass")
    draft.model = string(record, "model")
    draft.started = moment(record, "time")


def _read_call(record: Record, draft: SessionBuilder) -> None:
    call_id, reply = string(record, "id"), table(record, "reply")
    if not draft.call(call_id, string(record, "tool"), record.get("args"), moment(record, "time")):
        return
    text = string(reply, "text") if reply else None
    if call := draft.answer(call_id, text, is_error=bool(reply.get("error"))):
        call.total = integer(reply, "total")
        call.truncated = flag(reply, "capped")
        call.rows = tuple(map(_row, tables(reply, "results")))


def _row(result: Record) -> Row:
    return Row(
        string(result, "path"),
        integer(result, "line"),
        string(result, "text"),
        clipped=bool(flag(result, "clipped")),
        folder=bool(flag(result, "folder")),
        end_line=integer(result, "end_line"),
    )


LOG_FORMAT = OwnLog()
