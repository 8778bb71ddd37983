"""The checks on a search's `path`, and how a reply words it."""

import os

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.plurals import plural
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.tool import Refusal

WORKSPACE = "in the workspace directory"


def searched_path(typed: str | None, context: Context, *, files_too: bool = False) -> str:
    path = context.resolve(typed)
    if not os.path.exists(path):
        raise Refusal(ErrorKind.MISSING, f"Path does not exist: {path}")
    if not (files_too or os.path.isdir(path)):
        raise Refusal(ErrorKind.BAD_ARGUMENT, f"Path is not a directory: {path}")
    return path


def left_out(count: int, noun: str) -> str:
    return f"[{plural(count, noun)} truncated] ..."
