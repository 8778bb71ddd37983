"""The texts that entered a model's context."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from grepglass.search.logs.session import Attachment, AttachmentKind, Message, Speaker
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall


class Filler(StrEnum):
    """The kinds of text that fill a context."""

    START = "start"
    FILES = "files"
    SEARCHES = "searches"
    COMMANDS = "commands"
    EDITS = "edits"
    WORDS = "words"
    OTHER = "other"
    UNLOGGED = "unlogged"

    @property
    def label(self) -> str:
        return _FILLER_LABELS[self]


_FILLER_LABELS = {
    Filler.START: "there at the start",
    Filler.FILES: "file text",
    Filler.SEARCHES: "searches",
    Filler.COMMANDS: "commands",
    Filler.EDITS: "edits",
    Filler.WORDS: "words",
    Filler.OTHER: "other tools and notes",
    Filler.UNLOGGED: "thinking, and what the log lacks",
}
_ATTACHMENTS = {
    AttachmentKind.FILE: (Filler.FILES, "an attached file"),
    AttachmentKind.COMMAND: (Filler.COMMANDS, "the user's own command"),
    AttachmentKind.LATE_OUTPUT: (Filler.COMMANDS, "a background task's output"),
    AttachmentKind.SUMMARY: (Filler.WORDS, "a compaction's summary"),
    AttachmentKind.NOTE: (Filler.OTHER, "a note from the harness"),
}


@dataclass(frozen=True, eq=False)
class Entry:
    """One text in a model's context. A call makes two: its arguments, and its reply."""

    source: AuditedCall | Message | Attachment
    is_own: bool = False
    """The model wrote it."""

    @property
    def call(self) -> AuditedCall | None:
        return self.source if isinstance(self.source, AuditedCall) else None

    @property
    def subagent(self) -> str | None:
        source = self.source
        return source.logged.subagent if isinstance(source, AuditedCall) else source.subagent

    @cached_property
    def text(self) -> str:
        source = self.source
        if not isinstance(source, AuditedCall):
            return source.text
        if self.is_own:
            return "\n".join(strings_in(source.logged.args))
        return f"{source.text}\n{source.logged.notice}" if source.logged.notice else source.text

    @cached_property
    def size(self) -> int:
        """The length of the text in bytes."""
        text = self.text
        return len(text) if text.isascii() else len(text.encode(errors="replace"))

    @property
    def filler(self) -> Filler:
        source = self.source
        if isinstance(source, Message):
            return Filler.WORDS
        if isinstance(source, Attachment):
            return _ATTACHMENTS[source.kind][0]
        if source.kind:
            return Filler.FILES if source.kind is ToolKind.READ else Filler.SEARCHES
        if source.logged.edits:
            return Filler.EDITS
        return Filler.COMMANDS if source.command else Filler.OTHER

    @property
    def route(self) -> str:
        """How the text reached the model, in words that can follow "in"."""
        source = self.source
        if isinstance(source, AuditedCall):
            return f"call {source.number}"
        if isinstance(source, Attachment):
            return _ATTACHMENTS[source.kind][1]
        return "its own words" if source.speaker is Speaker.AGENT else "a prompt"


def entries_of(source: AuditedCall | Message | Attachment) -> tuple[Entry, ...]:
    if isinstance(source, AuditedCall):
        return Entry(source, is_own=True), Entry(source)
    return (Entry(source, isinstance(source, Message) and source.speaker is Speaker.AGENT),)


def strings_in(value: object) -> Iterator[str]:
    """Each string in a JSON value, keys included."""
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            pending += [part for pair in reversed(value.items()) for part in reversed(pair)]
        elif isinstance(value, list):
            pending += reversed(value)
