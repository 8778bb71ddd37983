"""Where git keeps the files that decide what is ignored."""

import os
import re

from grepglass.search.scope.roots import ancestors

SYSTEM_CONFIG = "/etc/gitconfig"

_MAX_CONFIG_BYTES = 4 * 1024 * 1024
_SETTING = r'^\s*{}\s*=\s*"?([^"\r\n]+?)"?\s*$'


def repository_of(path: str) -> str | None:
    """The top folder of the work tree that holds `path`."""
    folders = [path, *ancestors(path)]
    return next((f for f in folders if os.path.exists(os.path.join(f, ".git"))), None)


def git_folders(top: str) -> tuple[str, str]:
    """A work tree's own git folder, and the one that it shares with other worktrees."""
    own = os.path.join(top, ".git")
    if (pointer := read_small(own).strip()).startswith("gitdir: "):
        own = os.path.join(top, pointer.removeprefix("gitdir: "))
    common = os.path.join(own, read_small(os.path.join(own, "commondir")).strip())
    return os.path.normpath(own), os.path.normpath(common)


def borrowed_object_folders(git_folder: str) -> list[str]:
    """The other repositories' objects that this one reads, as a `--shared` clone does."""
    folders = [os.path.join(git_folder, "objects")]
    for folder in folders:  # The list grows as it is read: a lender can borrow too.
        for line in read_small(os.path.join(folder, "info", "alternates")).splitlines():
            path = os.path.realpath(os.path.join(folder, line.replace("\0", "")))
            is_in_a_repository = os.path.isfile(os.path.join(os.path.dirname(path), "HEAD"))
            if path.endswith("/objects") and is_in_a_repository and path not in folders:
                folders.append(path)
    return folders[1:]


def exclude_file(top: str) -> str:
    return os.path.join(git_folders(top)[1], "info", "exclude")


def global_ignore_file() -> str:
    """The file that `core.excludesFile` names, or else git's default for it."""
    for config in _user_configs():
        if named := _settings(config, "excludesfile"):
            return named[0]
    return os.path.join(user_git_folder(), "ignore")


def global_config_files() -> list[str]:
    """The user's git settings, and the files that those include."""
    files = _user_configs()
    for config in files:  # The list grows as it is read: includes can nest.
        named = (os.path.join(os.path.dirname(config), p) for p in _settings(config, "path"))
        files += [path for path in map(os.path.normpath, named) if path not in files]
    return files


def user_git_folder() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")


def read_small(path: str) -> str:
    """The text of a settings or ignore file; empty if there is none to read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(_MAX_CONFIG_BYTES)).removeprefix("\ufeff")
    except OSError:
        return ""


def _user_configs() -> list[str]:
    usual = [os.path.expanduser("~/.gitconfig"), os.path.join(user_git_folder(), "config")]
    chosen = os.environ.get("GIT_CONFIG_GLOBAL")
    return [chosen, *usual] if chosen else usual


def _settings(config: str, key: str) -> list[str]:
    values = re.findall(_SETTING.format(key), read_small(config), re.IGNORECASE | re.MULTILINE)
    return [os.path.expanduser(value) for value in values]
