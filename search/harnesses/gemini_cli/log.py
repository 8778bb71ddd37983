"""Gemini CLI's chats: a JSONL file for each session, or in older releases one JSON document."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from grepglass.search.harnesses.gemini_cli.log_reader import SHELL_TOOL, ChatReader
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import integer, mapping
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.format import Home, LogFormat
from grepglass.search.logs.session import Arguments, VariantHint
from grepglass.search.logs.shells import DefaultShells
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.tool_names import ToolNames
from grepglass.search.model import Call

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
        spawners=("invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist"),
        renamed={"search_file_content": "grep_search"},
        renamed_arguments={
            "grep_search": {"include": "include_pattern", "path": "dir_path"},
            "glob": {"path": "dir_path"},
            "list_directory": {"path": "dir_path"},
            "read_file": {"absolute_path": "file_path"},
            SHELL_TOOL: {"directory": "dir_path"},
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
        folder = _project_folder(file)
        reader = ChatReader(builder, file, folder)
        return Tail(
            file, builder, reader.add, finish=partial(_settle_folder, builder, folder, reader)
        )

    def infer_from_calls(self, builder: SessionBuilder) -> None:
        builder.variant = _variant(builder)

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterable[LogFile]:
        builder.watch(file.parent)
        folders = [each for each in file.parent.children() if each.path.name == builder.id]
        for folder in folders:
            builder.watch(folder)
        return [log for folder in folders for log in folder.glob("*.json*")]


def _settle_folder(builder: SessionBuilder, project_folder: LogFile, reader: ChatReader) -> None:
    builder.cwd = builder.cwd or _project_root(project_folder, reader.project_hash, builder)
    for call in builder.calls.values():
        call.cwd = builder.cwd or None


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
