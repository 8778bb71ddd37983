"""The default profile's find."""

import os
import re
import time
from collections.abc import Callable

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.default.notices import closing_notice, raise_if_failed
from grepglass.search.harnesses.default.shared_params import LIMIT, OFFSET, PATH, searched_paths
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import fit_lines
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tool import Answer, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, joined, quote
from grepglass.search.scope.inventory import EntryKinds
from grepglass.search.times import parse_time
from grepglass.search.words import age_text, size_text

_KINDS = {
    **dict.fromkeys(("file", "f"), EntryKinds.FILES),
    **dict.fromkeys(("folder", "directory", "dir", "d"), EntryKinds.FOLDERS),
    **dict.fromkeys(("link", "symlink", "l"), EntryKinds.LINKS),
    "any": EntryKinds.ALL,
}
_BYTES = {"": 1, "k": 1024, "m": 1024**2, "g": 1024**3}
_SIZE = re.compile(r"([-+<>]?)(\d{1,18}(?:\.\d+)?) ?([kmg]?)i?b?")

StatusTest = Callable[[os.stat_result], bool]


def _run(args: Args, context: Context) -> Answer:
    now, kinds = time.time(), _KINDS[args["type"]]
    area = context.area(
        *searched_paths(args, context),
        only=_glob(args["pattern"], context),
        accepts=_path_filter(_status_tests(args, now), follow_links=EntryKinds.LINKS not in kinds),
    )
    found = context.files(area, kinds)
    raise_if_failed(found.source)
    lines = (
        _output_line(hit, now) for hit in found.hide_first(args["offset"]).hide_after(args["limit"])
    )
    kept = fit_lines(lines, size=context.behaviour.output_limit).kept
    following = {"offset": args["offset"] + len(kept)}
    noun = "file" if kinds is EntryKinds.FILES else "path"
    return Answer(joined(kept), next_args=following, footer=closing_notice(noun))


def _glob(pattern: str, context: Context) -> str | None:
    """A plain word is looked for anywhere in a name."""
    pattern = pattern.removeprefix("./")
    if pattern in ("", "*", "**", "**/*"):
        return None
    glob = f"*{pattern}*" if set(pattern).isdisjoint("*?[{/\\") else pattern
    return context.cased_glob(glob)


def _status_tests(args: Args, now: float) -> list[StatusTest]:
    tests: list[StatusTest] = []
    if args["newer"]:
        earliest = parse_time("newer", args["newer"], now)
        tests.append(lambda status: status.st_mtime >= earliest)
    if args["older"]:
        latest = parse_time("older", args["older"], now)
        tests.append(lambda status: status.st_mtime < latest)
    return [*tests, _size_test(args["size"])] if args["size"] else tests


def _size_test(text: str) -> StatusTest:
    if not (size := _SIZE.fullmatch(text.strip().lower())):
        message = f"size must look like +1M (at least), -10k (at most) or 0 (exactly), not {text!r}"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    sign, limit = size[1], float(size[2]) * _BYTES[size[3]]
    if not sign:
        return lambda status: status.st_size == limit
    return lambda status: status.st_size >= limit if sign in "+>" else status.st_size <= limit


def _path_filter(tests: list[StatusTest], *, follow_links: bool) -> Callable[[str], bool] | None:
    def passes(path: str) -> bool:
        try:
            status = os.stat(path, follow_symlinks=follow_links)
        except OSError:
            return False
        return all(test(status) for test in tests)

    return passes if tests else None


def _output_line(hit: Hit, now: float) -> Text:
    row = hit.source.row(hit)
    size = "" if row.size is None else f"  {size_text(row.size)}"
    age = "" if row.modified is None else f"  {age_text(now - row.modified)} old"
    return quote(hit, f"{row.path}/" if row.folder else row.path) + size + age


FIND = Tool(
    "find",
    ToolKind.FIND,
    (
        Param(
            "pattern",
            default="",
            role=Role.PATTERN,
            help="A glob such as *.py or src/**/*.ts, or a part of a name.",
        ),
        PATH,
        Param("type", default="file", choices=tuple(_KINDS), help="What to list."),
        Param("newer", help="Changed within this long, such as 7d, or since a date."),
        Param("older", help="Not changed for this long, such as 7d, or since a date."),
        Param("size", help="At least (+1M), at most (-10k) or exactly (0) this large."),
        LIMIT,
        OFFSET,
    ),
    _run,
    Behaviour(limit=100, says_cap=True, says_total=True),
    "Find files by name, age and size. The reply counts what it leaves out: files past the "
    "limit, and ignored and hidden ones.",
    strict=True,
)
