"""Passes text to the system's clipboard, and files to the user's editor."""

import os
import shlex
import shutil
from contextlib import suppress

from grepglass.search.backends import run_unconfined
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError

_CLIPBOARD_PROGRAMS = (
    ("WAYLAND_DISPLAY", ("wl-copy",)),
    ("DISPLAY", ("xclip", "-selection", "clipboard")),
    ("TERM_PROGRAM", ("pbcopy",)),
    ("TMUX", ("tmux", "load-buffer", "-")),
)
_EDITORS_WITH_GOTO_FLAG = ("code", "code-insiders", "codium", "cursor", "windsurf")
_EDITORS_WITH_LINE_SUFFIX = ("subl", "zed", "hx")


def copy_natively(text: str, cancel: CancelToken) -> None:
    """Copy with a clipboard program, since some terminals ignore the request to copy."""
    for variable, command in _CLIPBOARD_PROGRAMS:
        if os.environ.get(variable) and shutil.which(command[0]):
            with suppress(OSError, GrepglassError):
                run_unconfined(command, os.sep, cancel, stdin=text.encode("utf-8", "replace"))
            return


def editor_command(path: str, line: int) -> list[str]:
    """Return the command that opens a file at a line. An absolute `path` is never an option."""
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ""
    try:
        words = shlex.split(setting)
    except ValueError as error:
        raise GrepglassError(ErrorKind.SETTINGS, f"the editor {setting!r}: {error}") from None
    if not words:
        raise GrepglassError(ErrorKind.SETTINGS, "Set EDITOR to open files, such as EDITOR=vim.")
    if not shutil.which(words[0]):
        raise GrepglassError(ErrorKind.SETTINGS, f"the editor {words[0]} is not installed")
    name = os.path.basename(words[0])
    if name in _EDITORS_WITH_GOTO_FLAG:
        return [*words, "--goto", f"{path}:{line}"]
    if name in _EDITORS_WITH_LINE_SUFFIX:
        return [*words, f"{path}:{line}"]
    return [*words, f"+{line}", path]
