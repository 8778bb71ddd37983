"""What a harness remembers between calls."""

import copy
import os
from collections.abc import Callable
from typing import Any, TypeVar

from grepglass.search.errors import ErrorKind, GrepglassError

T = TypeVar("T")

_NOWHERE = "/tmp/grepglass-notsaved"


class Conversation:
    """Pass one to a series of calls, so that each knows of the ones before it.

    Spill files go to a private temporary folder. It outlives the conversation, as a harness's
    does, since replies point into it.
    """

    def __init__(self, *, saves_spills: bool = True) -> None:
        self._saves_spills = saves_spills
        self._memories: dict[Callable[[], Any], Any] = {}
        self._spill_folder: str | None = None

    @property
    def spill_folder(self) -> str | None:
        return self._spill_folder

    def memory(self, kind: Callable[[], T]) -> T:
        memory: T = self._memories.setdefault(kind, kind())
        return memory

    def fork(self) -> "Conversation":
        """A throwaway one that remembers the same, for experiments."""
        other = Conversation(saves_spills=False)
        other._memories, other._spill_folder = copy.deepcopy(self._memories), self._spill_folder
        return other

    def spill(self, text: str, name: str) -> str:
        if not self._saves_spills:
            return os.path.join(_NOWHERE, name)
        import tempfile

        try:
            folder = self._spill_folder or os.path.realpath(tempfile.mkdtemp(prefix="grepglass-"))
            self._spill_folder, path = folder, os.path.join(folder, name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "w", encoding="utf-8", errors="replace", newline="") as file:
                file.write(text)
        except OSError as error:
            message = f"could not save the output that did not fit: {error.strerror}"
            raise GrepglassError(ErrorKind.UNREADABLE, message) from None
        return path
