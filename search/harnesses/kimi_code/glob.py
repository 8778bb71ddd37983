"""Kimi Code's Glob: newest first, paged, with paths relative to the searched folder."""

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kimi_code import reply_parser, sensitive
from grepglass.search.harnesses.kimi_code.cut import OUTPUT_LIMIT, save_and_shorten
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN
from grepglass.search.harnesses.kit.grep_options import as_tuple
from grepglass.search.harnesses.kit.path_checks import require_folder
from grepglass.search.harnesses.kit.ripgrep import failure_of
from grepglass.search.model import Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, joined, quote
from grepglass.search.scope.roots import as_prefix, is_under

_OTHER_BASE = Flag(FlagKind.MISLEADING, "paths are relative to `path`, so Read cannot take them")


def _run(args: Args, context: Context) -> Answer:
    top = _folder(args["path"], context)
    context = sensitive.with_scope(context, include_ignored=args["include_ignored"])
    found = context.files(context.area(".", cwd=top, globs=as_tuple(args["pattern"])))
    if found.source.failure and (failed := failure_of(found.source)):
        raise Refusal(failed[0], f"Glob failed: {failed[1].strip()}")
    found, withheld = sensitive.hide_sensitive(found)
    offset, total = args["offset"], len(found)
    if not total:
        filtered = f"No non-sensitive matches found ({len(withheld)} sensitive file(s) filtered)."
        return Answer(filtered if withheld else "No matches found")
    page = found.hide_first(offset).hide_after(args["head_limit"] or None)
    base = as_prefix(top) if is_under(top, context.cwd) else ""
    end = offset + len(page)
    lines: list[Text] = [
        *_opening(offset, end, total),
        *(quote(hit, hit.path.removeprefix(base)) for hit in page),
    ]
    if withheld:
        lines.append(f"Filtered {len(withheld)} sensitive file(s).")
    if not offset and total == args["head_limit"]:
        lines.append(f"Found {total} matches")
    text = joined(lines)
    shortened = save_and_shorten(text, context)
    return Answer(
        shortened or text,
        says_capped=end < total or bool(shortened),
        says_total=total,
        flags=(_OTHER_BASE,) if base and page and top != context.cwd else (),
        next_args={"offset": end} if end < total else None,
    )


def _folder(typed: str | None, context: Context) -> str:
    top = sensitive.resolve(typed, context)
    require_folder(
        top,
        missing=f"{top} does not exist",
        is_file=f"{top} is not a directory",
        kind=ErrorKind.NOT_A_FILE,
    )
    return top


def _opening(offset: int, end: int, total: int) -> list[str]:
    if offset >= total:
        return [f"No more matches at offset={offset} in the current result set ({total} matches)."]
    lines = [f"Showing matches {offset + 1}–{end} of {total}."] if offset or end < total else []
    if end < total:
        lines.append(f"Continue with the same search arguments and offset={end}.")
        lines.append("To remove the match-count limit, omit offset and use head_limit=0.")
    return lines


GLOB = Tool(
    "Glob",
    ToolKind.FIND,
    (
        PATTERN,
        PATH,
        Param("head_limit", int, role=Role.LIMIT, minimum=0),
        Param("offset", int, 0, Role.OFFSET, minimum=0),
        Param("include_ignored", bool, False, Role.INCLUDE_IGNORED),
        Param("include_dirs", bool, False),
    ),
    _run,
    Behaviour(
        RIPGREP,
        scope=sensitive.SCOPE,
        order=Order.NEWEST,
        limit=100,
        output_limit=OUTPUT_LIMIT,
        says_cap=True,
        says_total=True,
    ),
    strict=True,
    parse_reply=reply_parser.glob,
    cap_notices=(*reply_parser.CUT_NOTICES, "Showing matches ", "[Truncated at "),
)
