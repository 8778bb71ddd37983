"""Reads the call logs that `grepglass mcp` and Ask write."""

from collections.abc import Iterable

from grepglass.search.harnesses.default.log_writer import FOLDER, FORMAT, FORMAT_VERSION
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import (
    Record,
    flag,
    integer,
    mapping,
    mappings,
    string,
    strings,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.session import SkipReason, VariantHint
from grepglass.search.logs.tails import Tail
from grepglass.search.model import Row


class OwnLog(LogFormat):
    name = "default"

    def locate(self, home: Home) -> Iterable[LogFile]:
        for data in (
            home.folder(".local/share", "XDG_DATA_HOME"),
            home.folder("Library/Application Support"),
        ):
            yield from (data / "grepglass" / FOLDER).glob("*.jsonl")

    def recognises(self, file: LogFile) -> bool:
        return string(file.first, "format") == FORMAT

    def read(self, file: LogFile, builder: SessionBuilder) -> Tail:
        return Tail(file, builder, _CallLogReader(builder).add)


class _CallLogReader:
    def __init__(self, builder: SessionBuilder) -> None:
        self._builder = builder
        self._is_readable_version = True

    def add(self, record: Record) -> None:
        builder, kind, time = self._builder, string(record, "type"), timestamp(record, "time")
        if kind == "session":
            _read_header(record, builder)
            self._is_readable_version = (integer(record, "version") or 1) <= FORMAT_VERSION
        elif self._is_readable_version and kind == "prompt":
            builder.add_prompt(string(record, "text"), time)
        elif self._is_readable_version and kind == "words":
            builder.add_words(string(record, "text"), time)
        elif self._is_readable_version and kind == "call":
            _read_call(record, builder)
        else:
            builder.skip(SkipReason.UNKNOWN)


def _read_header(record: Record, builder: SessionBuilder) -> None:
    builder.id = string(record, "id")
    builder.title = string(record, "title")
    builder.roots = tuple(strings(record, "roots"))
    builder.prefix = string(record, "prefix")
    builder.cwd = builder.roots[0] if builder.roots else ""
    builder.version = string(record, "grepglass")
    builder.model = string(record, "model")
    builder.started = timestamp(record, "time")


def _read_call(record: Record, builder: SessionBuilder) -> None:
    call_id, reply = string(record, "id"), mapping(record, "reply")
    if not builder.add_call(
        call_id, string(record, "tool"), record.get("args"), timestamp(record, "time")
    ):
        return
    if profile := string(reply, "profile"):
        builder.variant = VariantHint((profile,), "the log names it")
    text = string(reply, "text") if reply else None
    if call := builder.add_reply(call_id, text, is_error=bool(reply.get("error"))):
        call.total = integer(reply, "total")
        call.truncated = flag(reply, "capped")
        call.rows = tuple(map(_row, mappings(reply, "results")))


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
