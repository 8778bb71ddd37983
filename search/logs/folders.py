"""The working folders that a log names, which may be those of another system."""

import ntpath
import posixpath
import re
from urllib.parse import unquote

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_GIT_BASH_DRIVE = re.compile(r"(?:/cygdrive)?/([A-Za-z])(?:/|\Z)")
_BEFORE_A_DRIVE = re.compile(r"\A(?:\\\\\?\\|/)(?=[A-Za-z]:)")
_CD = re.compile(r"""(?:\A|&& |; )cd (?:([\w./][\w./-]*)|"([^"$]+)"|'([^']+)')(?= &&|;|\s*\Z)""")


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


def folder_after(command: str, start: str) -> str:
    """Follow each plain `cd` of a command line that ran in the folder `start`."""
    folder = start
    for move in _CD.finditer(command):
        folder = posixpath.join(folder, move[1] or move[2] or move[3])
    return posixpath.normpath(folder)
