"""Claude Code's working folder, which a `cd` in its shell moves for every tool."""

import os
from dataclasses import dataclass

from grepglass.search.errors import ErrorKind
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.tool import Refusal
from grepglass.search.scope.roots import as_prefix


@dataclass
class _Moved:
    to: str | None = None


def working_folder(context: Context) -> str:
    return context.conversation.memory(_Moved).to or context.cwd


def move_to(folder: str, context: Context) -> None:
    context.conversation.memory(_Moved).to = folder


def resolve(typed: str | None, context: Context) -> str:
    return context.resolve(typed, working_folder(context))


def shown(path: str, context: Context) -> str:
    """Relative under the working folder, and in full outside it."""
    return path.removeprefix(as_prefix(working_folder(context)))


def existing(typed: str | None, noun: str, context: Context) -> str:
    if not os.path.exists(path := resolve(typed, context)):
        raise Refusal(ErrorKind.MISSING, f"{noun} does not exist: {typed}. {reminder(context)}")
    return path


def reminder(context: Context) -> str:
    return f"Note: your current working directory is {working_folder(context)}."
