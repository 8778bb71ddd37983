"""Writes our own call logs. Each record is appended at once, so that the app can follow them."""

import json
import os
import threading
import time
import uuid
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from grepglass.search.model import Reply
from grepglass.search.scope.roots import Roots
from grepglass.search.settings import data_folder

FORMAT = "grepglass-session"
FORMAT_VERSION = 1
FOLDER = "sessions"


class SessionLog:
    """Appends one session's records to a file, which is created with the first of them.

    The first failure to write is passed to `warn`. Later records are still tried.
    """

    def __init__(
        self,
        title: str,
        roots: Roots,
        warn: Callable[[str], None],
        model: str | None = None,
    ) -> None:
        self.id = str(uuid.uuid4())
        self.path = data_folder() / FOLDER / f"{self.id}.jsonl"
        self.saved = False
        self._warn = warn
        self._warned = False
        self._torn = False
        self._lock = threading.Lock()
        self._header = _line(
            "session",
            format=FORMAT,
            version=FORMAT_VERSION,
            grepglass=version("grepglass"),
            id=self.id,
            title=title,
            roots=list(roots.given),
            prefix=roots.prefix,
            model=model,
        )

    def prompt(self, text: str) -> None:
        self._append(_line("prompt", text=text))

    def words(self, text: str) -> None:
        self._append(_line("words", text=text))

    def call(self, call_id: str, reply: Reply) -> None:
        self._append(_line("call", id=call_id, **reply.call.to_json(), reply=reply.to_json()))

    def _append(self, line: str) -> None:
        with self._lock:
            try:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with open(self.path, "a", encoding="ascii", opener=_open_for_owner_only) as file:
                    # A write that failed may have left half a line, or the file may have gone.
                    has_header = self.saved and file.tell() > 0
                    line_break = "\n" if self._torn else ""
                    file.write(line_break + ("" if has_header else self._header) + line)
            except OSError as error:
                self._torn = True
                if not self._warned:
                    self._warn(f"The session is not being saved: {self.path}: {error.strerror}.")
                self._warned = True
            else:
                self.saved, self._torn = True, False


def _line(kind: str, **fields: Any) -> str:
    return json.dumps({"type": kind, "time": round(time.time(), 3), **fields}) + "\n"


def _open_for_owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
