"""Claude Code's working folder, which a `cd` in its shell moves for every tool."""

import re
from dataclasses import dataclass

from grepglass.search.pipeline.context import Context
from grepglass.search.scope.roots import as_prefix

_LEADING_FOLDERS = re.compile(r"(?!!)[^*?[{]*/(?=.)")


@dataclass
class _ShellFolder:
    path: str | None = None


def working_folder(context: Context) -> str:
    return context.conversation.memory(_ShellFolder).path or context.cwd


def move_to(folder: str, context: Context) -> None:
    context.conversation.memory(_ShellFolder).path = folder


def resolve(typed: str | None, context: Context) -> str:
    return context.resolve(typed, working_folder(context))


def leading_folders(glob: str) -> str:
    """The folders before a glob's first wildcard, which Glob takes for its path."""
    return found[0] if (found := _LEADING_FOLDERS.match(glob)) else ""


def shown(path: str, context: Context) -> str:
    """A path as replies print it: relative under the working folder, and in full outside it."""
    return path.removeprefix(as_prefix(working_folder(context)))


def reminder(context: Context) -> str:
    return f"Note: your current working directory is {working_folder(context)}."
