"""The working folders that a log names, which may be those of another system."""

import ntpath
import os
import posixpath
import re
from urllib.parse import unquote

from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.scope.roots import is_under
from grepglass.search.shell.steps import final_folder

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_GIT_BASH_DRIVE = re.compile(r"(?:/cygdrive)?/([A-Za-z])(?:/|\Z)")
_BEFORE_A_DRIVE = re.compile(r"\A(?:\\\\\?\\|/)(?=[A-Za-z]:)")
_HOME = re.compile(r"/(?:Users|home)/[^/]+|/root(?=/)")
_MAY_CHANGE_FOLDER = re.compile(r"(?i)\b(?:cd|set-location)\b")
_FAILED_TO_CHANGE = re.compile(r"\b(?:cd|Set-Location) ?:")


def is_windows_path(path: str) -> bool:
    """Whether the path starts with a drive or a network share."""
    return bool(_WINDOWS_PATH.match(path))


def plain_folder(logged: str) -> str:
    """Give a folder as a plain path, though it was logged as a `file:` URL or a long-path name."""
    if logged.startswith("file://"):
        logged = unquote(logged.removeprefix("file://"))
    return _BEFORE_A_DRIVE.sub("", logged)


def spelled_like(folder: str, top: str) -> str:
    """Respell a folder inside `top` so that it starts with `top`.

    On Windows, one log may call a folder `c:\\work`, `C:/Work` and, in Git Bash, `/c/work`.
    """
    if folder == top or not is_windows_path(top):
        return folder
    if drive := _GIT_BASH_DRIVE.match(folder):
        folder = f"{drive[1].upper()}:/{folder[drive.end() :]}"
    folder, start = ntpath.normpath(folder), ntpath.normpath(top)
    if f"{folder}\\".lower().startswith(f"{start}\\".lower()):
        return top.rstrip("\\/") + folder[len(start) :]
    return folder


def folder_after(
    command: str, start: str, output: str, dialect: ShellDialect = ShellDialect.BASH
) -> str:
    """Follow the plain `cd`s of a command line that ran in the folder `start`, if they worked."""
    has_moved = _MAY_CHANGE_FOLDER.search(command) and not _FAILED_TO_CHANGE.search(output)
    target = (final_folder(command, dialect) if has_moved else None) or ""
    return target if is_windows_path(target) else posixpath.normpath(posixpath.join(start, target))


def home_above(folder: str) -> str | None:
    """The home folder of whoever worked in this folder, on this machine or another."""
    if is_under(folder, ours := os.path.expanduser("~")) and ours != "/":
        return ours
    return found[0] if (found := _HOME.match(folder)) else None
