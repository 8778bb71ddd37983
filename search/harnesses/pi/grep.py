"""pi's grep."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.matcher import Pattern
from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN, coerce_types
from grepglass.search.harnesses.kit.path_checks import require_path
from grepglass.search.harnesses.pi import paths, reply_parser
from grepglass.search.harnesses.pi.notices import MAX_BYTES, CappedLines
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.grep_output import GrepLayout, LinePosition
from grepglass.search.pipeline.order import Order
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.surroundings import with_context
from grepglass.search.pipeline.tool import Answer, Refusal, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, quote
from grepglass.search.scope.area import Area, Scope

_LEADING_DOTS = re.compile(r"^(!?)(?:\./)+")


def _in_the_folder(top: str, glob: str | None, context: Context) -> Area:
    globs = (_LEADING_DOTS.sub(r"\1", glob),) if glob else ()
    if os.path.isdir(top):
        return context.area(".", cwd=top, globs=globs)
    return context.area(top, globs=globs)


@dataclass(frozen=True, slots=True)
class PiGrep:
    """The tool's `run`. The fields are the points on which its forks differ."""

    area: Callable[[str, str | None, Context], Area] = _in_the_folder
    surround: Callable[[Iterable[Hit], int, int], Iterator[Hit]] = with_context
    tidy: Callable[[str], str] = lambda line: line
    long_line_advice: str = ". Use read tool to see full lines"

    def __call__(self, args: Args, context: Context) -> Answer:
        top = paths.resolve(args["path"], context)
        require_path(top, missing=f"Path not found: {top}")
        pattern = Pattern(args["pattern"], args["ignoreCase"], args["literal"])
        found = context.grep(pattern, self.area(top, args["glob"], context))
        source, limit = found.source, max(1, args["limit"])
        is_stopped = len(found) > limit
        if source.status not in (0, 1) and not is_stopped:
            kind = source.failure.kind if source.failure else ErrorKind.UNREADABLE
            raise Refusal(kind, source.stderr.strip() or "ripgrep exited with code 2")
        if not found:
            return Answer("No matches found")
        page, around = found.hide_after(limit), max(0, args["context"])
        base = top if os.path.isdir(top) else os.path.dirname(top)
        width = context.behaviour.line_limit
        lines = (self._output_line(hit, base, width) for hit in self.surround(page, around, around))
        capped = CappedLines.within(context.behaviour.output_limit, lines)
        # A long line earns its notice even if the byte cap then removes it.
        hits = self.surround(page, around, around) if capped.byte_cap else capped.text.hits()
        is_long = width and any(Measure.UTF16.of(self.tidy(hit.text)) > width for hit in hits)
        more = [f"Some lines truncated to {width} chars{self.long_line_advice}"] if is_long else []
        flags = paths.base_flags(base, context)
        return capped.answer("matches", limit if is_stopped else None, *more, flags=flags)

    def _output_line(self, hit: Hit, base: str, width: int | None) -> Text:
        position = LinePosition(os.path.relpath(hit.path, base), hit.number)
        text = Measure.UTF16.clip(quote(hit, self.tidy(hit.text)), width, "... [truncated]")
        return f"{GrepLayout().prefix(position, is_context=hit.context)} " + text


GREP = Tool(
    "grep",
    ToolKind.GREP,
    (
        PATTERN,
        PATH,
        Param("glob", role=Role.GLOB),
        Param("ignoreCase", bool, False, Role.IGNORE_CASE),
        Param("literal", bool, False, Role.LITERAL),
        Param("context", int, 0, Role.CONTEXT),
        Param("limit", int, role=Role.LIMIT),
    ),
    PiGrep(),
    Behaviour(
        backend=RIPGREP,
        scope=Scope(dotfiles=True, dot_folders=True),
        order=Order.THREADS,
        limit=100,
        line_limit=500,
        output_limit=MAX_BYTES,
        says_cap=True,
        says_total=False,
    ),
    offered=False,
    prepare=coerce_types,
    parse_reply=reply_parser.grep,
    cap_notices=(reply_parser.LIMIT_REACHED,),
)
