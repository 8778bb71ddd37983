"""The session model that a log is read into. Times are seconds since the epoch."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from enum import StrEnum
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

from grepglass.search.logs.edits import FileEdit, edited_paths
from grepglass.search.logs.fields import string
from grepglass.search.model import Call, Row
from grepglass.search.pipeline.tool import ToolKind

Arguments = Mapping[str, Any] | str
"""A call's arguments. They are text if the tool is free-form, or the model wrote broken JSON."""

ShellName = Literal["bash", "zsh", "powershell"]

Stamp = tuple[int, int] | None
"""A file's size and the time of its last change, or None if the file is missing."""

_RUNNING_SECONDS = 120
_CLOCK_SKEW = 5


class SkipReason(StrEnum):
    """Why a record of a log was left out."""

    BROKEN = "broken"
    NOISE = "noise"
    TOO_LARGE = "too-large"
    TOO_DEEP = "too-deep"
    UNKNOWN = "unknown"
    MALFORMED = "malformed"
    UNPAIRED = "unpaired"
    UNREADABLE = "unreadable"


class Speaker(StrEnum):
    USER = "user"
    AGENT = "agent"


@dataclass(frozen=True, slots=True)
class Message:
    """A prompt, or the agent's words. A subagent's prompt was written by its parent."""

    speaker: Speaker
    text: str
    time: float | None = None
    subagent: str | None = None


@dataclass(frozen=True, slots=True)
class Spill:
    """The file where a harness saved what did not fit in a reply."""

    path: str
    """The path as logged. It is untrusted, so call `read` and never open it."""
    read: Callable[[], str | None] = field(compare=False, repr=False)
    """Gives the content, or None if the file is gone or is not where the harness keeps spills."""


@dataclass(slots=True)
class LoggedCall:
    """One tool call and what the model was told. Whatever the log does not state is None.

    A log's reader fills it in over several records. Nothing changes it once it is in a `Session`.
    """

    id: str
    """The id as logged, which may not be unique. A script's commands add `#1`, `#2` and so on."""
    tool: str
    args: Arguments
    text: str | None = None
    """What the model got. The parts of a reply are joined by newlines."""
    replay: tuple[Call, ...] = ()
    """The same request in today's names: one call, or one for each command that a script ran.

    If a hook rewrote the call, it is what really ran. It is empty if the call cannot be replayed,
    as when its arguments were not logged.
    """
    is_error: bool | None = None
    exit_code: int | None = None
    """A shell command's exit status, whether or not the model was told."""
    time: float | None = None
    cwd: str | None = None
    subagent: str | None = None
    """The name, unique in the session, of the subagent that made the call."""
    started_subagent: str | None = None
    """The id of the subagent that the call started."""
    notice: str | None = None
    """Text that the model was sent beside the reply."""
    total: int | None = None
    """The harness's own count before paging: output lines or files, or the lines of a file read."""
    truncated: bool | None = None
    """Whether the harness noted that it cut the reply. Some say so of a page that is just full."""
    spill: Spill | None = None
    edits: tuple[FileEdit, ...] = ()
    """What an editing tool changed, in order. A call that failed has none."""
    originals: dict[str, str] = field(default_factory=dict)
    """The whole text of files just before the call, by their logged paths."""
    branch: str | None = None
    """The git branch that the harness last noted before the call."""
    rows: tuple[Row, ...] | None = None
    """What the text shows, where the log lists that apart from the text."""
    is_reworded: bool = False
    """A script or the harness stood between the tool and the model, and changed the text."""
    wrapper: str = ""
    """A program or a hook that may have changed the output. `replay` is then the plain command."""

    def copy(self) -> "LoggedCall":
        """Give an equal call that shares nothing that a reader changes."""
        other = LoggedCall(*_CALL_VALUES(self))
        other.originals = self.originals.copy()
        return other

    def argument(self, name: str) -> str:
        """Give an argument that should be text. It is empty if it is missing or of another type."""
        return "" if isinstance(self.args, str) else string(self.args, name)

    @property
    def edited(self) -> tuple[str, ...]:
        """The files that `edits` change, as logged: absolute, or from `cwd`."""
        return edited_paths(self.edits) if self.edits else ()


_CALL_VALUES = attrgetter(*(each.name for each in fields(LoggedCall)))


@dataclass(frozen=True, slots=True)
class Usage:
    """One request to the model. It stands just before the words and calls that answered it."""

    input_tokens: int
    """Everything that the model was sent, whether or not it was cached."""
    output_tokens: int | None = None
    time: float | None = None
    subagent: str | None = None


class AttachmentKind(StrEnum):
    """How an attachment reached the model."""

    FILE = "file"
    """The user mentioned the file, or the harness added it, as it does with instructions."""
    COMMAND = "command"
    """The user ran a command, and the model was sent its output."""
    LATE_OUTPUT = "late-output"
    """A background task or a subagent reported after its call had been answered."""
    SUMMARY = "summary"
    """The text that stands in for what a compaction removed."""
    NOTE = "note"
    """Any other text from the harness or a hook."""


@dataclass(frozen=True, slots=True)
class Attachment:
    """Text that reached a model, and is neither a prompt nor the reply to a call."""

    kind: AttachmentKind
    text: str
    source: str = ""
    """The file's path as logged, or the command line."""
    time: float | None = None
    subagent: str | None = None


@dataclass(frozen=True, slots=True)
class Compaction:
    """Everything that came before left the agent's context, apart from the events in `kept`."""

    kept: "tuple[Event, ...]" = field(default=(), compare=False, repr=False)
    """These are the very objects that are in the timeline."""
    time: float | None = None
    subagent: str | None = None


@dataclass(frozen=True, slots=True)
class Clearing:
    """Some earlier events left the agent's context, such as old replies or an abandoned branch."""

    cleared: "tuple[Event, ...]" = field(compare=False, repr=False)
    """These are the very objects that are in the timeline."""
    replies_only: bool = False
    """Whether only the calls' replies were cleared, and their arguments stayed."""
    time: float | None = None
    subagent: str | None = None
    restored: "tuple[Event, ...]" = field(default=(), compare=False, repr=False)
    """The events that came back in their place, as the user returned to an abandoned branch."""


@dataclass(frozen=True, slots=True)
class Gap:
    """A model was sent something that the log does not hold, such as a subagent's own calls."""

    reason: str
    """A whole sentence that says what is missing."""
    time: float | None = None
    subagent: str | None = None


Event = Message | LoggedCall | Usage | Attachment | Compaction | Clearing | Gap


@dataclass(frozen=True, slots=True)
class VariantHint:
    """The profiles that fit what a log shows, likeliest first, and what shows it."""

    profiles: tuple[str, ...]
    evidence: str


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionSummary:
    """What the start of a log tells about its session. This is enough to list it."""

    id: str
    harness: str
    """The name of the harness, which is also that of its main profile if it has one."""
    path: Path
    """The file that holds the log. Inside a ZIP, it is the archive's path plus the member's."""
    cwd: str | None = None
    started: float | None = None
    updated: float | None = None
    """When the log, or that of one of its subagents, was last written to."""
    title: str = ""
    branch: str | None = None
    """The git branch on which the session began."""
    parent: str | None = None
    """For a subagent's log, the id of the session that started it."""
    log_format: str = ""
    """The name of the log's format, if it is not that of the harness."""
    is_secondhand: bool = False
    """Whether this is a printed stream or a conversion, and not the harness's own log."""
    is_continuation: bool = False
    """Whether the log carries on from an earlier file, which may have the same session id."""

    @property
    def is_running(self) -> bool:
        """Whether the log was written to so lately that its agent may still be at work."""
        age = datetime.now(UTC).timestamp() - (self.updated or 0)
        return -_CLOCK_SKEW <= age < _RUNNING_SECONDS

    def to_json(self) -> dict[str, Any]:
        started = self.started
        return {
            "id": self.id,
            "harness": self.harness,
            "path": str(self.path),
            "cwd": self.cwd,
            "started": None if started is None else _iso_time(started),
            "title": self.title,
            "branch": self.branch,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Session(SessionSummary):
    """One logged conversation, with its subagents folded in."""

    timeline: tuple[Event, ...] = ()
    version: str | None = None
    model: str | None = None
    commit: str | None = None
    shell: ShellName | None = None
    """The shell that ran the agent's commands, where the log shows it."""
    assumptions: tuple[str, ...] = ()
    """Whole sentences that say what the log does not hold, and what was assumed in its place."""
    tools: tuple[str, ...] = ()
    """The tools that the model was offered, where the log lists them."""
    roots: tuple[str, ...] = ()
    """The folders or ZIPs that the tools could reach, where the log lists them."""
    prefix: str = ""
    """The part of the root that the tools were held to, if not all of it."""
    variant: VariantHint | None = None
    behaviour: Mapping[ToolKind, Mapping[str, Any]] = field(default_factory=dict)
    """The limits that the log itself states for its tools, by the names of `Behaviour`'s fields."""
    chosen_profile: str | None = None
    """The profile that the user named for replay, in place of the harness's own."""
    skipped: Mapping[SkipReason, int] = field(default_factory=dict)
    stamps: Mapping[Path, Stamp] = field(default_factory=dict, compare=False, repr=False)
    """The state of each file and folder behind the session, from just before it was read."""
    read_on: "Callable[[Session], Session] | None" = field(default=None, compare=False, repr=False)
    """What `reload_session` calls. It holds the place at which reading stopped."""

    @property
    def calls(self) -> tuple[LoggedCall, ...]:
        return tuple(event for event in self.timeline if isinstance(event, LoggedCall))

    def has_changed(self) -> bool:
        """Whether the log was written to since it was read. It reads no file, so poll at will."""
        return any(stamp_of(path) != stamp for path, stamp in self.stamps.items())


def stamp_of(path: Path) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _iso_time(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
