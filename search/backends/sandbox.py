"""Confines child processes, with Landlock, to reading the roots and what programs need to run."""

import os
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from grepglass.search.scope import git
from grepglass.search.scope.area import RIPGREP_IGNORE_FILES
from grepglass.search.scope.roots import Roots, ancestors

if TYPE_CHECKING:
    import ctypes

T = TypeVar("T")

SCRIPTS_FOLDER = os.path.dirname(__file__)
"""It holds the scripts that run as child processes, so every child may read it."""

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_READ = _READ_FILE | _READ_FOLDER
_RIGHTS_BY_VERSION = {1: (1 << 13) - 1, 2: (1 << 14) - 1}
_ALL_RIGHTS = (1 << 15) - 1
_SYSTEM_FOLDERS = ("/usr", "/bin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store")
_SYSTEM_FILES = (
    *("/etc/ld.so.cache", "/etc/gitconfig", "/etc/gitattributes", "/etc/localtime"),
    *("/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/dev/urandom"),
    *("/sys/fs/cgroup", "/sys/devices/system/cpu"),
)


@cache
def landlock_version() -> int:
    """The version of the kernel's Landlock interface, or 0 if it has none, as on macOS."""
    if sys.platform != "linux":
        return 0
    return max(0, int(_libc().syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)))


def confined(roots: Roots, program: str, start: Callable[[], T]) -> T:
    """Call `start`, which starts `program`, so that the child inherits the confinement.

    Landlock restricts the calling thread for good, so each child is started from a new thread.
    """
    if not landlock_version():
        return start()
    outcome: list[T | OSError] = []

    def start_confined() -> None:
        try:
            _restrict_this_thread(dict(_grants(roots, program)))
            outcome.append(start())
        except OSError as error:
            outcome.append(error)

    thread = threading.Thread(target=start_confined, name="grepglass-sandbox")
    thread.start()
    thread.join()
    if isinstance(outcome[0], OSError):
        raise outcome[0]
    return outcome[0]


def _grants(roots: Roots, program: str) -> Iterator[tuple[str, int]]:
    """Each path that the child may use, with its rights there."""
    yield os.devnull, _READ_FILE | _WRITE_FILE | _TRUNCATE
    outside = [*_SYSTEM_FILES, SCRIPTS_FOLDER, git.global_ignore_file(), git.user_git_folder()]
    for folder in roots.folders:
        yield from _around(folder, runs_git=os.path.basename(program) == "git")
    yield from ((path, _READ) for path in (*outside, *git.global_config_files(), *roots.folders))
    yield from ((path, _READ | _EXECUTE) for path in (*_SYSTEM_FOLDERS, *_parts_of(program)))


def _around(root: str, *, runs_git: bool) -> Iterator[tuple[str, int]]:
    """The ignore files above a root; for git, also its repository's own data."""
    for folder in (root, *ancestors(root)):
        for name in (*RIPGREP_IGNORE_FILES, ".gitignore", ".gitattributes"):
            yield os.path.join(folder, name), _READ_FILE
        if not os.path.exists(pointer := os.path.join(folder, ".git")):
            continue
        own, common = git.git_folders(folder)
        files = [os.path.join(own, "commondir"), git.exclude_file(folder), pointer]
        yield from ((path, _READ_FILE) for path in files if os.path.isfile(path))
        if runs_git and os.path.isfile(os.path.join(own, "HEAD")):
            yield from ((folder, _READ_FOLDER), (own, _READ), (common, _READ))
            yield from ((path, _READ) for path in git.borrowed_object_folders(common))


def _parts_of(program: str) -> list[str]:
    """A program, and the libraries and settings that were installed with it."""
    real = os.path.realpath(program)
    prefix = os.path.dirname(os.path.dirname(real))
    parts = ("lib", "lib64", "libexec", "etc/gitconfig", "etc/gitattributes")
    return [real, *(os.path.join(prefix, part) for part in parts)]


def _restrict_this_thread(grants: dict[str, int]) -> None:
    libc, handled = _libc(), _RIGHTS_BY_VERSION.get(landlock_version(), _ALL_RIGHTS)
    ruleset = _checked(libc.syscall(_CREATE_RULESET, struct.pack("Q", handled), 8, 0))
    try:
        for path, rights in grants.items():
            try:
                descriptor = os.open(path, os.O_PATH)
            except OSError:
                continue
            allowed = rights & handled & ~(0 if os.path.isdir(path) else _READ_FOLDER)
            rule = struct.pack("=Qi", allowed, descriptor)
            libc.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
            os.close(descriptor)
        _checked(libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0))
        _checked(libc.syscall(_RESTRICT_SELF, ruleset, 0))
    finally:
        os.close(ruleset)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(0, "Landlock refused to confine it")
    return result


@cache
def _libc() -> "ctypes.CDLL":
    import ctypes

    return ctypes.CDLL(None)
