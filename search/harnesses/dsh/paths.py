"""How dsh prints the paths that ripgrep gives it."""

import os
from collections.abc import Callable

from grepglass.search.harnesses.kit.ripgrep import path_argument, printed_path
from grepglass.search.pipeline.context import Context


def path_printer(typed: str | None, context: Context) -> Callable[[str], str]:
    """A relative `path` is kept as it was typed; an absolute one is made relative."""
    if typed is None or os.path.isabs(named := path_argument(typed, context)):
        return context.roots.display
    top = context.resolve(typed)
    return lambda path: printed_path(path, top, named)
