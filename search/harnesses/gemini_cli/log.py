"""Gemini CLI's chats: a JSONL file for each session, or in older releases one JSON document."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.edits import WriteFile
from grepglass.search.logs.fields import (
    Record,
    first_string,
    integer,
    joined_text,
    mapping,
    mappings,
    string,
    timestamp,
)
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.session import Arguments, LoggedCall, SkipReason, VariantHint
from grepglass.search.logs.shells import DefaultShells
from grepglass.search.logs.spills import NAME, spill_path_in, spill_under
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.titles import without_context
from grepglass.search.logs.tool_names import ToolNames
from grepglass.search.model import Call

_SHELL_TOOL = "run_shell_command"
_NOTICES = ("info", "warning", "error")
_EXIT_CODE = re.compile(r"^Exit Code: (\d{1,3})$", re.MULTILINE)
_SPILL_NOTICE = re.compile(r"For full output see: (.+)")
_GREP_HEADER = re.compile(r'(?:Found \d+|No matches found) .*" in (path "\."|the workspace dir)')
_ABSOLUTE_PATH = re.compile(r"""(?<![\w.:/])(?:[A-Za-z]:\\|/)[^\n"'<>|]{1,300}""")
_END_OF_A_FOLDER = re.compile(r"[/\\ ,:)]|\.?\Z")
_SEARCHED_FOR_PATHS = 500


class GeminiToolNames(ToolNames):
    """Also translates the older `read_file`, which took an offset from zero and a limit."""

    def calls_to_replay(self, tool: str, args: Arguments) -> tuple[Call, ...]:
        if tool == "read_file" and not isinstance(args, str):
            offset, limit = integer(args, "offset"), integer(args, "limit")
            args = {name: value for name, value in args.items() if name not in ("offset", "limit")}
            if offset is not None:
                args["start_line"] = offset + 1
            if limit is not None:
                args["end_line"] = (offset or 0) + limit
        return super().calls_to_replay(tool, args)


class GeminiCliLog(LogFormat):
    name = "gemini-cli"
    tools = GeminiToolNames(
        editors=("replace", "write_file"),
        renamed={"search_file_content": "grep_search"},
        renamed_arguments={
            "grep_search": {"include": "include_pattern", "path": "dir_path"},
            "glob": {"path": "dir_path"},
            "list_directory": {"path": "dir_path"},
            "read_file": {"absolute_path": "file_path"},
            _SHELL_TOOL: {"directory": "dir_path"},
        },
    )
    default_shells = DefaultShells(mac="bash", windows="powershell")

    def locate(self, home: Home) -> Iterable[LogFile]:
        base = home.folder("", "GEMINI_CLI_HOME") / ".gemini"
        # A session that was resumed by a newer release leaves its JSON file behind.
        return base.glob("tmp/*/chats/session-*.jsonl") + base.glob("tmp/*/chats/session-*.json")

    def recognises(self, file: LogFile) -> bool:
        return {"sessionId", "projectHash"} <= file.first.keys()

    def read(self, file: LogFile, builder: SessionBuilder) -> Tail:
        reader = _ChatReader(builder, file)
        return Tail(file, builder, reader.add, finish=reader.finish)

    def infer_from_calls(self, builder: SessionBuilder) -> None:
        builder.variant = _variant(builder)

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterable[LogFile]:
        builder.watch(file.parent)
        folders = [each for each in file.parent.children() if each.path.name == builder.id]
        for folder in folders:
            builder.watch(folder)
        return [log for folder in folders for log in folder.glob("*.json*")]


class _ChatReader:
    """A message is logged again whenever it changes, so each of its parts is taken only once."""

    def __init__(self, builder: SessionBuilder, file: LogFile) -> None:
        self._builder = builder
        self._folder_name = file.parent.path.name
        self._project_folder = _project_folder(file)
        self._project_hash = ""
        self._messages_with_text: set[str] = set()
        self._calls: set[tuple[str, str]] = set()

    def add(self, record: Record) -> None:
        builder = self._builder
        if "sessionId" in record or "$set" in record:
            self._add_header(mapping(record, "$set") or record)
        elif record.get("type") in ("user", "gemini"):
            self._add_message(record)
        # A `$patch` rewrites history, so it is passed over to get what the model first saw.
        elif record.get("type") not in _NOTICES and record.keys().isdisjoint(
            ("$patch", "$rewindTo")
        ):
            builder.skip(SkipReason.UNKNOWN)

    def finish(self) -> None:
        builder = self._builder
        builder.cwd = builder.cwd or _project_root(
            self._project_folder, self._project_hash, builder
        )
        for call in builder.calls.values():
            call.cwd = builder.cwd or None

    def _add_header(self, header: Record) -> None:
        builder = self._builder
        builder.id = builder.id or string(header, "sessionId")
        builder.started = builder.started or timestamp(header, "startTime")
        builder.title = string(header, "summary") or builder.title
        self._project_hash = self._project_hash or string(header, "projectHash")
        if header.get("kind") == "subagent":
            builder.parent = self._folder_name
        for message in mappings(header, "messages"):
            self.add(message)

    def _add_message(self, message: Record) -> None:
        builder, message_id = self._builder, string(message, "id")
        text, time = joined_text(message.get("content")), timestamp(message, "timestamp")
        builder.model = builder.model or string(message, "model")
        if text and not (message_id and message_id in self._messages_with_text):
            self._messages_with_text.add(message_id)
            if message["type"] == "user":
                builder.add_prompt(without_context(text), time)
            else:
                builder.add_words(text, time)
        for logged in mappings(message, "toolCalls"):
            call_id = string(logged, "id")
            # The first copy has the model's own arguments. The harness may add to later ones.
            if (message_id, call_id) not in self._calls:
                self._calls.add((message_id, call_id))
                builder.add_call(call_id, string(logged, "name"), logged.get("args"), time)
            for part in mappings(logged, "result"):
                if response := mapping(part, "functionResponse", "response"):
                    self._add_result(call_id, response, mapping(logged, "resultDisplay"))

    def _add_result(self, call_id: str, response: Record, display: Record) -> None:
        text = first_string(response, "output", "error") or ""
        call = self._builder.add_reply(call_id, text, "error" in response)
        if call is None:
            return
        # Older releases saved a masked reply over the one that the model first saw.
        call.is_reworded = text.startswith("<tool_output_masked>")
        if call.tool == _SHELL_TOOL and (codes := _EXIT_CODE.findall(text[-200:])):
            call.exit_code = int(codes[-1])
        if "Output too large" in text[:200] and (path := spill_path_in(text, _SPILL_NOTICE)):
            tail = rf"tool-outputs/(?:{NAME}/)?{NAME}"
            call.spill, call.truncated = spill_under(self._project_folder, path, tail), True
        _add_edit(call, display)


def _add_edit(call: LoggedCall, display: Record) -> None:
    """Take the file's whole text, since `replace` may have matched its old text only loosely."""
    path = string(display, "filePath") or call.argument("file_path")
    if call.is_error or (new := first_string(display, "newContent")) is None:
        return
    call.edits = (WriteFile(path, new),)
    if original := string(display, "originalContent"):
        call.originals[path] = original


def _project_folder(log: LogFile) -> LogFile:
    """Give the folder that holds `chats/`. A subagent's log lies one level deeper."""
    chats = log.parent if log.parent.path.name == "chats" else log.parent.parent
    return chats.parent if chats.path.name == "chats" else log.parent


def _project_root(folder: LogFile, project_hash: str, builder: SessionBuilder) -> str:
    """Find the session's folder, of which the log holds only a hash."""
    if root := ((folder / ".project_root").text() or "").strip():
        return root
    listed = mapping((folder.parent.parent / "projects.json").first, "projects")
    for candidate in chain(listed, _folders_mentioned(builder)):
        if hashlib.sha256(candidate.encode(errors="replace")).hexdigest() == project_hash:
            return candidate
    return ""


def _folders_mentioned(builder: SessionBuilder) -> Iterator[str]:
    """Yield every start of an absolute path in the session's calls that could be a folder."""
    for call in builder.calls.values():
        texts = [*call.edited, call.text or ""]
        if not isinstance(call.args, str):
            texts += [value for value in call.args.values() if isinstance(value, str)]
        for text in texts:
            for path in _ABSOLUTE_PATH.findall(text, 0, _SEARCHED_FOR_PATHS):
                yield from (path[: end.start()] for end in _END_OF_A_FOLDER.finditer(path))


def _variant(builder: SessionBuilder) -> VariantHint | None:
    for call in builder.calls.values():
        is_unscoped = not (call.argument("dir_path") or call.argument("path"))
        if is_unscoped and (header := _GREP_HEADER.match(call.text or "")):
            if header[1].startswith("path"):
                return VariantHint(("gemini-cli",), "grep's header is that of ripgrep")
            return VariantHint(("gemini-cli.git-grep",), "grep's header is that of its fallback")
    return None


LOG_FORMAT = GeminiCliLog()
