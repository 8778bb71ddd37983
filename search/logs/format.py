"""The interface that each harness's `log.py` fills in and exposes as `LOG_FORMAT`."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.shells import DefaultShells
from grepglass.search.logs.tails import Tail
from grepglass.search.logs.tool_names import ToolNames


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
        return folder_named(moved) if moved else LogFile(Path(os.path.abspath(self.path / default)))


def folder_named(setting: str) -> LogFile:
    """The folder that an environment variable's value names."""
    return LogFile(Path(os.path.abspath(os.path.expanduser(setting))))


class LogFormat(ABC):
    """Says where one harness keeps its logs, and reads them.

    A fork's format subclasses the original's, and is asked first whether it recognises a file.
    """

    name: ClassVar[str]
    """The format's name. It is also the sessions' harness, unless the reader names another."""
    tools: ClassVar[ToolNames] = ToolNames()
    is_generic: ClassVar[bool] = False
    """Whether many agents write this format. It is then tried after the harnesses' own."""
    supersedes: ClassVar[str] = ""
    """The older format whose sessions this one takes over, under the same ids."""
    default_shells: ClassVar[DefaultShells] = DefaultShells()

    def locate(self, home: Home) -> Iterable[LogFile]:
        """Find the files under `home` that should be this harness's logs."""
        return ()

    @abstractmethod
    def recognises(self, file: LogFile) -> bool:
        """Whether the file's content is in this format."""

    def log_for(self, file: LogFile) -> LogFile:
        """Give the file that stands for a session, which may be spread over several."""
        return file

    def parts_of(self, file: LogFile) -> list[LogFile]:
        """Give the files that a session was written to one after another, oldest first."""
        return [file]

    @abstractmethod
    def read(self, file: LogFile, builder: SessionBuilder) -> Tail | None:
        """Fill in the builder. If the file holds several sessions, `builder.id` says which.

        A log that only grows is read through a `Tail`, which is returned to read on from there.
        """

    def infer_from_calls(self, builder: SessionBuilder) -> None:
        """Record what the calls show once all are read, such as the profile that answered them.

        This also runs on a session of this harness that was converted to a generic format.
        """
        return

    def list_sessions(self, file: LogFile) -> Iterator[SessionBuilder]:
        """Yield each session in the file, read no further than a listing needs."""
        builder = SessionBuilder(head_only=True)
        self.read(file, builder)
        if builder.id or builder.content():
            builder.id = builder.id or file.stem
            yield builder

    def unlisted_logs(self, file: LogFile) -> Iterable[LogFile]:
        """Find the subagents' logs, which keep growing while the session's own log is quiet."""
        return ()

    def subagent_logs(self, file: LogFile, builder: SessionBuilder) -> Iterable[LogFile]:
        """Find the files that may hold the session's subagents, or their own subagents."""
        return ()
