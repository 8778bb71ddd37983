"""The interface that each harness's `log.py` fills in and exposes as `LOG_FORMAT`."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.edit_arguments import edits_to
from grepglass.search.logs.edits import ApplyPatch, FileEdit
from grepglass.search.logs.fields import string
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.session import Arguments
from grepglass.search.model import Call


@dataclass(frozen=True, slots=True)
class Home:
    """A home folder, and the environment variables that may move logs out of it."""

    path: Path
    environment: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def current(cls) -> "Home":
        return cls(Path(os.path.expanduser("~")), os.environ)

    def folder(self, default: str, variable: str = "") -> LogFile:
        """The folder that `variable` names, or else `default` under the home folder."""
        moved = self.environment.get(variable)
        path = os.path.expanduser(moved) if moved else self.path / default
        return LogFile(Path(os.path.abspath(path)))


@dataclass(frozen=True, slots=True)
class ToolNames:
    """What a log's reader must know of the harness's tools."""

    edits: Mapping[str, str] = field(default_factory=dict)
    """For each tool that changes a file, the argument that names the file."""
    patches: Mapping[str, str] = field(default_factory=dict)
    """For each tool that takes a `*** Begin Patch` text, the argument that holds it."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """Each older name of a tool, and today's."""
    renamed_arguments: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By today's name of the tool: each older name of an argument, and today's."""


class LogFormat(ABC):
    """Where one harness keeps its logs, and how to read them.

    A fork's format subclasses the original's, and is asked first whether it recognises a file.
    """

    harness: ClassVar[str]
    """The name of the harness's base profile."""
    tools: ClassVar[ToolNames] = ToolNames()

    @abstractmethod
    def locate(self, home: Home) -> Iterable[LogFile]:
        """The files under `home` that should be this harness's logs."""

    @abstractmethod
    def recognises(self, file: LogFile) -> bool:
        """Whether the file's content is in this format."""

    def log_for(self, file: LogFile) -> LogFile:
        """Where a session is several files, the one that stands for it, given any recognised."""
        return file

    @abstractmethod
    def read(self, file: LogFile, draft: SessionBuilder) -> None:
        """Fill in the draft. If the file holds several sessions, `draft.id` says which."""

    def heads(self, file: LogFile) -> Iterator[SessionBuilder]:
        """Each session in the file, read no further than a listing needs."""
        draft = SessionBuilder(head_only=True)
        self.read(file, draft)
        if draft.id or draft.events:
            draft.id = draft.id or file.stem
            yield draft

    def relatives(self, file: LogFile, draft: SessionBuilder) -> Iterable[LogFile]:
        """The files that may hold the sessions of subagents of `draft`, or of theirs."""
        return ()

    def replay(self, tool: str, args: Arguments) -> tuple[Call, ...]:
        """The call in today's names."""
        if isinstance(args, str):
            return ()
        tool = self.tools.renamed.get(tool, tool)
        if renamed := self.tools.renamed_arguments.get(tool):
            args = {renamed.get(name, name): value for name, value in args.items()}
        return (Call(tool, args),)

    def requested_edits(self, tool: str, args: Arguments) -> tuple[FileEdit, ...]:
        """The changes that the call sets out to make."""
        if tool in self.tools.patches:
            patch = args if isinstance(args, str) else string(args, self.tools.patches[tool])
            if patch:
                return (ApplyPatch(patch),)
        if tool in self.tools.edits and not isinstance(args, str):
            path = string(args, self.tools.edits[tool])
            return edits_to(path, args) if path else ()
        return ()
