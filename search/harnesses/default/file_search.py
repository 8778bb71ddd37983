"""The default profile's file_search."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from grepglass.search.cancel import CancelToken
from grepglass.search.harnesses.default.notices import bracketed, hidden_notices
from grepglass.search.model import Backend, Ranking, Reply, Row, Unit
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.source import Hit, Slice, Source
from grepglass.search.pipeline.tool import Answer, Tool, ToolKind
from grepglass.search.pipeline.tracked_text import Text, joined, quote
from grepglass.search.words import counted

if TYPE_CHECKING:
    from grepglass.search.semantic.results import RankedResults

MAX_LIMIT = 20
MODES = ("hybrid", "keyword", "vector")
_WEAK = "WEAK: even the best match lacks most of the query's words. The answer may not be here."


class RankedFiles(Source):
    """Every file that scores, best first."""

    unit = Unit.FILE

    def __init__(self, results: "RankedResults") -> None:
        name = "rank-bm25 + fastembed" if results.ranking.model else "rank-bm25"
        super().__init__(results.roots, Backend(name, results.ranking.mode, note=results.notice))
        self._results = results
        self.reached = dict.fromkeys(results.paths, 1)
        self.skipped = Counter(results.skipped)

    def fetch(self, slices: Sequence[Slice], cancel: CancelToken) -> Iterator[Hit]:
        for path, _, _ in slices:
            cancel.check()
            yield Hit(self, path)

    def row(self, hit: Hit) -> Row:
        return self._results.row(hit.path)


def _run(args: Args, context: Context) -> Answer:
    limit = min(args["limit"], MAX_LIMIT)
    results = context.index().search(
        args["query"], context.cancel, path=args["path"], mode=args["mode"], limit=limit
    )
    best = context.add(RankedFiles(results)).hide_after(limit)
    size = context.behaviour.output_limit
    fitted = fit_lines(map(_result_text, best), size=size, gap=len("\n\n"))
    text = joined(fitted.kept or [Measure.BYTES.clip(fitted.next or "", size, "…")], "\n\n")
    return Answer(text, ranking=results.ranking, footer=partial(_footer, results.ranking, limit))


def _result_text(hit: Hit) -> Text:
    row = hit.source.row(hit)
    if row.line is None:
        return quote(hit, row.path) + "  (changing; no snippet)"
    page = f"  page {row.page}" if row.page else ""
    score = f"  score {row.score.total:.2f}" if row.score else ""
    return quote(hit, row.path) + f":{row.line}-{row.end_line}{page}{score}\n{row.text}".rstrip()


def _footer(ranking: Ranking, limit: int, reply: Reply) -> str:
    total = reply.total or 0
    count = f"{reply.backend}: {counted(total, 'file')} ranked; none past the cap."
    if reply.capped:
        can_raise_limit = reply.shown == limit < MAX_LIMIT
        advice = f"the limit goes up to {MAX_LIMIT}" if can_raise_limit else "narrow the path"
        count = (
            f"{reply.backend}: the best {reply.shown} of {counted(total, 'file')}. "
            f"CAPPED: {total - reply.shown:,} more rank lower; {advice}."
        )
    warnings = [_WEAK] if ranking.is_weak else []
    lines = [count, *warnings, _how_ranked(ranking), *hidden_notices(reply)]
    return bracketed(lines, reply)


def _how_ranked(ranking: Ranking) -> str:
    from grepglass.search.semantic import can_embed

    if not can_embed():
        return "Keywords only."
    if ranking.model is None:
        return "Keywords only: no vectors were used. `grepglass index` builds them."
    if ranking.on_demand:
        extent = "the best matches by keyword were embedded; `grepglass index` embeds every file"
        return f"Mode {ranking.mode}; model {ranking.model}; {extent}."
    share = f"{math.floor(100 * ranking.embedded)}% of files embedded"
    return f"Mode {ranking.mode}; stage {ranking.stage}; model {ranking.model}; {share}."


FILE_SEARCH = Tool(
    "file_search",
    ToolKind.SEARCH,
    (
        Param(
            "query",
            role=Role.PATTERN,
            required=True,
            help="A question, a name, or a whole bug report.",
        ),
        Param("path", role=Role.PATH, help="Rank only the files under this folder."),
        Param(
            "limit", int, role=Role.LIMIT, minimum=1, help=f"Files to show, at most {MAX_LIMIT}."
        ),
        Param(
            "mode",
            default="hybrid",
            choices=MODES,
            help="Rank by both signals, or by one.",
        ),
    ),
    _run,
    Behaviour(limit=10, says_cap=True, says_total=True),
    "Find the files most relevant to a query, by keywords and by meaning, each with its best "
    "passage. It reads PDF and DOCX too. Use grep for every occurrence of an exact text.",
    strict=True,
)
