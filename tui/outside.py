"""Hands things to other programs: text to the clipboard, and a file to the user's editor."""

import os
import shlex
import shutil
import subprocess
from contextlib import suppress

from grepglass.search.errors import ErrorKind, GrepglassError

_COPIERS = (
    ("WAYLAND_DISPLAY", ("wl-copy",)),
    ("DISPLAY", ("xclip", "-selection", "clipboard")),
    ("TERM_PROGRAM", ("pbcopy",)),
    ("TMUX", ("tmux", "load-buffer", "-")),
)
_COPY_SECONDS = 2
_TAKES_GOTO = ("code", "code-insiders", "codium", "cursor", "windsurf")
_TAKES_COLON = ("subl", "zed", "hx")


def copy_natively(text: str) -> None:
    """For the terminals that ignore a request to set the clipboard."""
    for variable, command in _COPIERS:
        if os.environ.get(variable) and shutil.which(command[0]):
            data, quiet = text.encode("utf-8", "replace"), subprocess.DEVNULL
            with suppress(OSError, subprocess.TimeoutExpired):
                subprocess.run(
                    command, input=data, stdout=quiet, stderr=quiet, timeout=_COPY_SECONDS
                )
            return


def editor_command(path: str, line: int) -> list[str]:
    """`path` is absolute, so that no editor takes it for an option."""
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
    if name in (*_TAKES_GOTO, *_TAKES_COLON):
        return [*words, *["--goto"] * (name in _TAKES_GOTO), f"{path}:{line}"]
    return [*words, f"+{line}", path]
