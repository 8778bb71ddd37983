"""dsh's glob: the hundred oldest paths, or as an option a sample across top-level folders."""

from dataclasses import replace
from functools import partial
from itertools import chain, islice, zip_longest

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.harnesses.dsh import reply_parser, wording
from grepglass.search.harnesses.dsh.paths import path_printer
from grepglass.search.harnesses.dsh.spills import OUTPUT_LIMIT, save_and_point
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN
from grepglass.search.harnesses.kit.grep_options import as_tuple
from grepglass.search.model import Cause
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.searches import FileList
from grepglass.search.pipeline.selection import Selection, cap_of
from grepglass.search.pipeline.tool import Answer, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import joined, quote
from grepglass.search.scope.area import VCS_FOLDERS, Scope
from grepglass.search.scope.roots import as_prefix

Files = Selection[FileList]


def _run(args: Args, context: Context, *, samples: bool) -> Answer:
    wording.check_search(args)
    found = context.files(context.area(*as_tuple(args["path"]), globs=(args["pattern"],)))
    wording.raise_if_failed(found.source, "glob", args["path"])
    name, behaviour = path_printer(args["path"], context), context.behaviour
    limit, total, how = behaviour.limit or len(found), len(found), "."
    if samples and total > limit:
        page, how = _sample(found, context.resolve(args["path"]), limit)
    else:
        page = found.hide_after(limit)
    text = joined(quote(hit, name(hit.path)) for hit in page)
    if total <= limit:
        return Answer(text or "No files found")
    where = save_and_point("\n".join(map(name, found.paths)), "glob-results.txt", context)
    footer = f"\n\n(Showing {limit} of {total} paths{how} Full sorted result {where})"
    return Answer(text + footer, says_capped=True, says_total=total)


def _sample(found: Files, top: str, limit: int) -> tuple[Files, str]:
    """Take a path from each top-level entry in turn. Return the page, and the words for that."""
    groups: dict[str, list[str]] = {}
    for path in found.paths:
        groups.setdefault(path.removeprefix(as_prefix(top)).partition("/")[0], []).append(path)
    rounds = filter(None, chain.from_iterable(zip_longest(*groups.values())))
    chosen = set(islice(rounds, limit))
    places = {path: place for place, paths in enumerate(groups.values()) for path in paths}
    page = found.hide_unless(chosen.__contains__, Cause.CAP, cap_of(limit)).ordered(
        places.__getitem__
    )
    if len(groups) == len(found):
        return page, "."
    how = (
        f", sampled across {min(limit, len(groups))} of the {len(groups)} top-level entries this "
        "pattern matched instead of taken in modification-time order."
    )
    if len(groups) > limit:
        how += " Narrow path to inspect a specific subtree."
    return page, how


GLOB = Tool(
    "glob",
    ToolKind.FIND,
    (PATTERN, PATH),
    partial(_run, samples=False),
    Behaviour(
        RIPGREP,
        scope=Scope(
            dotfiles=True,
            dot_folders=True,
            gitignore=False,
            ignore_files=(),
            excluded=tuple(f"**/{name}{inner}" for name in VCS_FOLDERS for inner in ("", "/**")),
        ),
        order=Order.OLDEST,
        limit=100,
        output_limit=OUTPUT_LIMIT,
        says_cap=True,
        says_total=True,
    ),
    parse_reply=partial(reply_parser.glob, samples=False),
    cap_notices=("\n\n(Showing ",),
)

SAMPLING_GLOB = replace(
    GLOB, run=partial(_run, samples=True), parse_reply=partial(reply_parser.glob, samples=True)
)
