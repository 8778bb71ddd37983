"""Works out the folder that each call of a Claude Code log ran in.

A log's records name it, with two exceptions. A printed stream never does. A forked session opens
with copies of the earlier records, and these may all name the folder in which it was forked.
"""

import math
from contextlib import closing
from itertools import islice

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.fields import Record, string, timestamp
from grepglass.search.logs.files import HEAD_RECORDS, LogFile
from grepglass.search.logs.folders import folder_after, spelled_like
from grepglass.search.logs.session import LoggedCall, SkipReason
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
        self._copies_end = None if builder.head_only else _time_of_a_fork(file)
        """In a fork, records older than this are copies. It is None after the last of them."""

    @property
    def _is_logged(self) -> bool:
        """Whether the latest record names its true folder."""
        return not self._builder.is_secondhand and self._copies_end is None

    def note_record(self, record: Record) -> None:
        builder, folder = self._builder, string(record, "cwd")
        if self._copies_end is not None:
            is_a_copy = (timestamp(record, "timestamp") or math.inf) < self._copies_end
            # A fork may give every copied record its own folder. If one names another, this fork
            # did not.
            if not is_a_copy or folder != builder.cwd:
                self._copies_end = None
        if self._is_logged:
            builder.working_folder = folder

    def note_prompt(self, record: Record) -> None:
        """The desktop app starts each turn in the session's folder."""
        if not self._is_logged and record.get("entrypoint") == "claude-desktop":
            self._builder.working_folder = ""

    def note_reply(self, call: LoggedCall) -> None:
        """Follow a `cd` that the main agent made, if it succeeded and stayed in the project."""
        builder, dialect = self._builder, _SHELLS.get(call.tool)
        if self._is_logged or not dialect or call.subagent or call.is_error or call.exit_code:
            return
        folder = folder_after(call.argument("command"), call.cwd or "", call.text or "", dialect)
        folder = spelled_like(folder, builder.cwd)
        is_inside = folder.startswith((f"{builder.cwd}/", f"{builder.cwd}\\"))
        builder.working_folder = folder if is_inside else ""
        if is_inside and not builder.is_secondhand:
            builder.assume(_FORK_ASSUMPTION)


def _time_of_a_fork(file: LogFile) -> float | None:
    """When the log was forked from another, if it was: just before its first queued prompt."""
    with closing(file.records()) as records:
        for record in islice(records, HEAD_RECORDS):
            if isinstance(record, SkipReason):
                continue
            if record.get("type") == "queue-operation":
                queued = timestamp(record, "timestamp")
                return queued - _START_UP_SECONDS if queued else None
            if "message" in record:
                break
    return None
