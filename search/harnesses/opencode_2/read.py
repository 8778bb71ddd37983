"""opencode 2's read: a small file whole, and a page of any other file or of a folder."""

import os
from dataclasses import replace
from itertools import islice

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.file_types import ATTACHED
from grepglass.search.harnesses.kit.folders import LISTING, entries_of
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.harnesses.kit.reading import hide_and_refuse, read_without_bom
from grepglass.search.harnesses.kit.wording import plural
from grepglass.search.harnesses.opencode import read as version_1
from grepglass.search.harnesses.opencode_2 import paths, reply_parser
from grepglass.search.harnesses.opencode_2.wording import UntypedRefusal, mend
from grepglass.search.model import Cause, Flag, FlagKind, Rule
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.order import locale_key
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote

_ASKS_FIRST = Flag(FlagKind.STAND_IN, "an interactive session asks the user, who may allow this")
_ENV_FILES = Rule("the rule on env files")
_REJECTED = (
    "This non-interactive run cannot ask the user for permission, so the request was rejected. "
    "Continue without this action."
)


def _run(args: Args, context: Context) -> Answer:
    typed = args["path"]
    path = paths.resolve(typed, context)
    if version_1.is_env_file(path):
        context.flags.append(_ASKS_FIRST)
        hide_and_refuse(path, context, Cause.EXCLUDED, _REJECTED, _ENV_FILES)
    if not os.path.exists(path) and (name := paths.lookalike_name(path, context)):
        typed = os.path.join(os.path.dirname(typed), name)
        path = paths.resolve(typed, context)
    require_path(path, missing=lambda: paths.not_found(typed, path, context))
    behaviour = context.behaviour
    first = max(1, behaviour.line_at(args["offset"]))
    limit = min(filter(None, (args["limit"], behaviour.limit)), default=None)
    if os.path.isdir(path):
        return _folder(typed, path, first, limit, context)
    if kind := version_1.attachment_kind(path):
        return Answer(f"{kind} read successfully", flags=(ATTACHED,))
    return _file(typed, path, first, limit, context)


def _file(typed: str, path: str, first: int, limit: int | None, context: Context) -> Answer:
    behaviour, lines = context.behaviour, read_without_bom(path, context)
    given = mend(READ.params, context.call.args)
    is_small = lines.source.file.size <= (behaviour.output_limit or 0)
    is_paged = not is_small or "offset" in given or "limit" in given
    if not is_paged:
        # Only a paged read drops the CR of a CRLF.
        kept = [_clipped(quote(hit) + hit.ending.removesuffix("\n"), behaviour) for hit in lines]
    else:
        page = lines.hide_first(first - 1).hide_after(limit)
        texts = (_clipped(quote(hit), behaviour) for hit in page)
        kept = fit_lines(texts, size=behaviour.output_limit).kept
    last = first + len(kept) - 1
    if any(b"\0" in raw for raw in islice(lines.source.file.lines(1, context.cancel), last)):
        lines.hide_unless(lambda _: False, Cause.BINARY)
        raise Refusal(ErrorKind.BINARY, f"Cannot read binary file: {context.roots.display(path)}")
    if first > max(1, len(lines)):
        offset, total = behaviour.offset_of(first), plural(len(lines), "line")
        message = f"Offset {offset} is out of range for this file ({total})"
        raise UntypedRefusal(ErrorKind.MISSING, message)
    if is_paged and [line.plain for line in kept] == [""]:
        # A page that is one empty line is reported as no lines. That tells all that it holds.
        return _with_notice(f"Read file {typed}, 0 lines" + kept[0], last, len(lines), behaviour)
    numbered = [f"{number}: " + line for number, line in enumerate(kept, first)]
    return _page(f"Read file {typed}", "lines", numbered, first, len(lines), behaviour)


def _clipped(line: TrackedText, behaviour: Behaviour) -> TrackedText:
    width = behaviour.line_limit
    return Measure.UTF16.clip(line, width, f"... (line truncated to {width} chars)")


def _folder(typed: str, path: str, first: int, limit: int | None, context: Context) -> Answer:
    def is_folder(entry: str) -> bool:
        return not os.path.islink(entry) and os.path.isdir(entry)

    def name(entry: str) -> str:
        return os.path.basename(entry) + ("/" if is_folder(entry) else "")

    entries = entries_of(path, replace(context, behaviour=LISTING))
    entries = entries.ordered(lambda entry: (not is_folder(entry), locale_key(name(entry))))
    names = [quote(hit, name(hit.path)) for hit in entries.hide_first(first - 1).hide_after(limit)]
    title = f"Read directory {typed}"
    return _page(title, "entries", names, first, len(entries), context.behaviour)


def _page(
    title: str, noun: str, rows: list[TrackedText], first: int, total: int, behaviour: Behaviour
) -> Answer:
    if not rows:
        return Answer(f"{title}, 0 {noun}")
    last = first + len(rows) - 1
    text = joined([f"{title}, {noun} {first}-{last}", *rows])
    return _with_notice(text, last, total, behaviour)


def _with_notice(text: TrackedText, last: int, total: int, behaviour: Behaviour) -> Answer:
    if last >= total:
        return Answer(text)
    offset = behaviour.offset_of(last + 1)
    notice = f"{reply_parser.TRUNCATED} Continue reading with offset: {offset}]"
    return Answer(text + notice, says_capped=True, next_args={"offset": offset})


READ: Tool = replace(
    version_1.READ,
    params=(
        Param("path", role=Role.PATH, required=True),
        Param("offset", int, role=Role.OFFSET, minimum=0),
        Param("limit", int, role=Role.LIMIT, minimum=0),
    ),
    run=_run,
    behaviour=replace(version_1.READ.behaviour, says_total=False),
    prepare=mend,
    parse_reply=reply_parser.read,
    cap_notices=(reply_parser.TRUNCATED,),
)
