"""The arguments that the default profile's searches share."""

from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, Param, Role

PATH = Param(
    "path",
    role=Role.PATH,
    help="A folder or file; every root if left out. It is searched even if it is ignored.",
)
LIMIT = Param("limit", int, role=Role.LIMIT, minimum=1, help="The most results to show.")
OFFSET = Param("offset", int, 0, Role.OFFSET, minimum=0, help="Results to skip.")


def searched_paths(args: Args, context: Context) -> tuple[str, ...]:
    if args["path"]:
        return (args["path"],)
    # With no path, ripgrep prints relative ones, which take it much less time to resolve.
    roots = context.roots.default_paths
    return () if roots == (context.cwd,) else roots
