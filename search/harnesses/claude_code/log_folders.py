"""Works out the folder that each call of a Claude Code log ran in.

A log's records name it, with two exceptions. A printed stream never does. A forked session opens
with copies of the earlier records, and these may all name the folder in which it was forked.
"""

import math

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, string, timestamp
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.folders import folder_after, spelled_like
from grepglass.search.logs.session import LoggedCall
from grepglass.search.pipeline.behaviour import ShellDialect

_SHELLS = {"Bash": ShellDialect.BASH, "PowerShell": ShellDialect.POWERSHELL}
_START_UP_SECONDS = 5
"""A new session's first records can be a little older than its first queued prompt."""
_FORK_ASSUMPTION = (
    "The session opens with calls that were copied from an earlier one. Their folders are worked"
    " out from the agent's plain `cd`s."
)


class FolderTracker:
    """Keeps a builder's `working_folder` up to date."""

    def __init__(self, file: LogFile, builder: SessionBuilder) -> None:
        self._builder = builder
        self._forked_at = _first_queued_at(file) - _START_UP_SECONDS
        self._is_logged = True
        """Whether the latest record names its true folder."""

    def note_record(self, record: Record) -> None:
        builder, folder = self._builder, string(record, "cwd")
        if folder != builder.cwd:
            self._forked_at = 0  # Any copies have kept their own folders.
        is_copy = (timestamp(record, "timestamp") or math.inf) < self._forked_at
        self._is_logged = not (builder.is_secondhand or is_copy)
        if self._is_logged:
            builder.working_folder = folder

    def note_prompt(self, record: Record) -> None:
        """The desktop app starts each turn in the session's folder."""
        if not self._is_logged and record.get("entrypoint") == "claude-desktop":
            self._builder.working_folder = ""

    def note_reply(self, call: LoggedCall) -> None:
        """A `cd` lasts if the main agent made it, its line succeeded, and it is in the project."""
        builder, dialect = self._builder, _SHELLS.get(call.tool)
        if self._is_logged or not dialect or call.subagent or call.is_error or call.exit_code:
            return
        folder = folder_after(call.argument("command"), call.cwd or "", call.text or "", dialect)
        folder = spelled_like(folder, builder.cwd)
        is_inside = folder.startswith((f"{builder.cwd}/", f"{builder.cwd}\\"))
        builder.working_folder = folder if is_inside else ""
        if is_inside and not builder.is_secondhand:
            builder.assume(_FORK_ASSUMPTION)


def _first_queued_at(file: LogFile) -> float:
    """When the prompt that started the file was sent, or 0 if the file does not open with one."""
    for record in file.head:
        if record.get("type") == "queue-operation":
            return timestamp(record, "timestamp") or 0
        if "message" in record:
            break
    return 0
