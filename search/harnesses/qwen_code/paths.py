"""The checks on a search's `path`, and how a reply words it."""

from grepglass.search.harnesses.kit.path_checks import require_folder, require_path
from grepglass.search.harnesses.kit.wording import plural
from grepglass.search.pipeline.context import Context

WORKSPACE = "in the workspace directory"


def searched_path(typed: str | None, context: Context, *, files_too: bool = False) -> str:
    path = context.resolve(typed)
    missing = f"Path does not exist: {path}"
    if files_too:
        require_path(path, missing=missing)
    else:
        require_folder(path, missing=missing, is_file=f"Path is not a directory: {path}")
    return path


def truncation_notice(count: int, noun: str) -> str:
    return f"[{plural(count, noun)} truncated] ..."
