"""What a harness remembers between calls."""

import copy
import os
from collections.abc import Callable
from typing import Any, TypeVar

from grepglass.search.errors import ErrorKind, GrepglassError

T = TypeVar("T")

_UNSAVED_SPILLS = "/tmp/grepglass-notsaved"


class Conversation:
    """Pass one to a series of calls, so that each knows of the ones before it.

    Spill files go to a private temporary folder. Replies point into it, so it outlives the
    conversation, as a harness's does. A later run removes it once it is a day old.
    """

    def __init__(self, *, saves_spills: bool = True) -> None:
        self._saves_spills = saves_spills
        self._memories: dict[Callable[[], Any], Any] = {}
        self._spill_folder: str | None = None

    @property
    def spill_folder(self) -> str | None:
        """The folder of the spill files, once one has been saved."""
        return self._spill_folder

    def memory(self, kind: Callable[[], T]) -> T:
        """The conversation's one object of this kind, made when it is first wanted."""
        memory: T = self._memories.setdefault(kind, kind())
        return memory

    def fork(self) -> "Conversation":
        """Copy the conversation for an experiment. The copy saves no spill files."""
        other = Conversation(saves_spills=False)
        other._memories, other._spill_folder = copy.deepcopy(self._memories), self._spill_folder
        return other

    def spill(self, text: str, name: str) -> str:
        """Save output that did not fit in a reply, and give the path of its file."""
        if not self._saves_spills:
            return os.path.join(_UNSAVED_SPILLS, name)
        from grepglass.search.temporary import new_spill_folder

        try:
            self._spill_folder = self._spill_folder or new_spill_folder()
            path = os.path.join(self._spill_folder, name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "w", encoding="utf-8", errors="replace", newline="") as file:
                file.write(text)
            os.utime(self._spill_folder)  # The folder's age decides when it is removed.
        except OSError as error:
            message = f"could not save the output that did not fit: {error.strerror}"
            raise GrepglassError(ErrorKind.UNREADABLE, message) from None
        return path
