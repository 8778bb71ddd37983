"""Talks to the terminal. Whatever it sends, and whenever it goes away, the app must not hang."""

import codecs
import os
import re
import select
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TextIO, cast

from textual import events
from textual._keyboard_protocol import FUNCTIONAL_KEYS
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from grepglass.search.words import ESCAPE_CODES

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")
_LONGEST_TYPED_BURST = 200
_READ_BYTES = 65536
_POLL_SECONDS = 0.05
_LONGEST_PAUSE_IN_A_PASTE = 2
_SILENT_KEYS = frozenset(
    FUNCTIONAL_KEYS[f"{code}u"] for code in (*range(57358, 57364), *range(57428, 57455))
)
"""The lock, media and modifier keys, which the kitty keyboard protocol reports on their own."""


class InputReader:
    """Turns the terminal's bytes into events.

    Textual's parser sees no pasted text, since it would take each escape code in it for keys.
    """

    def __init__(self) -> None:
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._parser = XTermParser()
        self._unread = ""
        self._is_in_paste = False
        self._last_input = 0.0

    def feed(self, data: bytes) -> Iterator[Message]:
        self._last_input = time.monotonic()
        searched = max(0, len(self._unread) - len(_PASTE_END))
        self._unread += self._decode(data)
        while (marker := self._next_marker) in self._unread[searched:]:
            text, _, self._unread = self._unread.partition(marker)
            yield from self._events_in(text)
            self._is_in_paste, searched = not self._is_in_paste, 0
        if not self._is_in_paste and not _ends_in_part_of_a_marker(self._unread):
            yield from self._flush()

    def tick(self) -> Iterator[Message]:
        """Call this when no bytes have come, since a pause ends a sequence that was left open."""
        if not self._is_in_paste or time.monotonic() - self._last_input > _LONGEST_PAUSE_IN_A_PASTE:
            yield from self._flush()
        yield from self._parser.tick()

    @property
    def _next_marker(self) -> str:
        return _PASTE_END if self._is_in_paste else _PASTE_START

    def _flush(self) -> Iterator[Message]:
        yield from self._events_in(self._unread)
        self._unread, self._is_in_paste = "", False

    def _events_in(self, text: str) -> Iterator[Message]:
        # A terminal that does not mark its pastes sends more text at once than anyone can type.
        uncoloured = _COLOUR_CODE.sub("", text)
        is_burst = len(text) > _LONGEST_TYPED_BURST and "\x1b" not in uncoloured
        if self._is_in_paste or is_burst:
            yield events.Paste(ESCAPE_CODES.sub("", text).replace("\0", ""))
        elif uncoloured:
            try:
                yield from filter(_is_wanted, self._parser.feed(uncoloured))
            except (ValueError, OverflowError):  # The sequence named no character.
                self._parser = XTermParser()


def _ends_in_part_of_a_marker(text: str) -> bool:
    return text.endswith(tuple(_PASTE_START[:size] for size in range(1, len(_PASTE_START))))


def _is_wanted(event: Message) -> bool:
    return not isinstance(event, events.Key) or event.key.split("+")[-1] not in _SILENT_KEYS


class _TolerantOutput:
    """Drops what a closed terminal refuses. Textual would wait for ever on a writer that failed."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._file.flush()


class TerminalDriver(LinuxDriver):
    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._file = cast(Any, _TolerantOutput(cast(TextIO, sys.__stderr__)))

    def run_input_thread(self) -> None:
        reader = InputReader()
        while not self.exit_event.is_set() and threading.main_thread().is_alive():
            if not select.select([self.fileno], [], [], _POLL_SECONDS)[0]:
                messages = reader.tick()
            elif data := self._read():
                messages = reader.feed(data)
            else:
                self._app.call_later(self._app.exit, return_code=128 + signal.SIGHUP)
                return
            for message in messages:
                self.process_message(message)

    def _read(self) -> bytes:
        """Return nothing once the terminal has closed."""
        try:
            return os.read(self.fileno, _READ_BYTES)
        except OSError:
            return b""
