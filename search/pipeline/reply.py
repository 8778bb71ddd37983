"""Turns a tool's answer into a reply: its rows, its ledger, and the flags on what misleads."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from grepglass.search.errors import GrepglassError, system_limits
from grepglass.search.model import Call, Failure, Flag, FlagKind, Reply, Row, Unit
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.file_lines import FileLines
from grepglass.search.pipeline.ledger import OUTPUT_CUT, hidden_groups
from grepglass.search.pipeline.source import Hit, Source
from grepglass.search.pipeline.tool import Answer
from grepglass.search.pipeline.tracked_text import TrackedText
from grepglass.search.words import counted

_place_of = attrgetter("source", "path", "line")


class ReplyBuilder:
    """Builds a reply in two stages. `uncounted` has the rows at once, and `finished` the counts."""

    def __init__(self, blank: Reply, answer: Answer, context: Context) -> None:
        self._answer, self._context = answer, context
        sources, text = context.sources, TrackedText(answer.text)
        self._sources = _counted_among(sources)
        self._uncounted_sources = frozenset(sources).difference(self._sources)
        unit = self._sources[0].unit if sources else blank.unit
        self._hits = _once_each(text.hits())
        failures = [answer.error, answer.silent_error, *(source.failure for source in sources)]
        self.uncounted = replace(
            blank,
            text=text.plain,
            backend=self._sources[0].backend if sources else blank.backend,
            unit=unit,
            rows=tuple(self._row(hit, intact) for hit, intact in self._hits.items()),
            error=next(filter(None, failures), None),
            spill=context.spills[-1] if context.spills else None,
            command="\n".join(context.runner.log),
            ranking=answer.ranking,
        )

    def finished(self) -> Reply:
        """Count what is hidden, which searches the out-of-scope files, and check the text."""
        answer, reply = self._answer, replace(self.uncounted, counting=False)
        if countable := [source for source in self._sources if source.countable]:
            try:
                with system_limits():
                    reply = self._counted(reply, countable)
            except GrepglassError as error:
                return self._uncountable(reply, error)
        if reply.capped and answer.next_args is not None:
            call = reply.call
            reply = replace(reply, next_call=Call(call.tool, {**call.args, **answer.next_args}))
        flags = [*self._flags(reply), *self._context.flags, *answer.flags]
        reply = replace(reply, flags=tuple(dict.fromkeys(flags)))
        return replace(reply, text=reply.text + answer.footer(reply)) if answer.footer else reply

    def total(self) -> int | None:
        """The finished reply's `total`, or None if the call failed. This needs no more search."""
        sources = [source for source in self._sources if source.countable]
        if self.uncounted.error or not sources:
            return None
        shown = [hit for hit in self._hits if not hit.context]
        groups = hidden_groups(sources, shown, failed=False, in_scope_only=True)
        return replace(self.uncounted, groups=groups).total

    def _uncountable(self, reply: Reply, error: GrepglassError) -> Reply:
        """The reply when counting failed. The agent's text stands, but no count is known."""
        message = f"what was left out could not be counted: {error.message}"
        footer = f"\n\n[Error ({reply.backend}): {message}]" if self._answer.footer else ""
        failure = reply.error or Failure(error.kind, message)
        return replace(reply, text=reply.text + footer, error=failure)

    def _counted(self, reply: Reply, sources: list[Source]) -> Reply:
        shown = [hit for hit in self._hits if not hit.context]
        failed = bool(self._answer.error or self._answer.silent_error) and not shown
        rule_behind = self._context.behaviour.rule_behind
        groups = tuple(
            replace(group, rule=rule_behind(group.cause, group.rule))
            for group in hidden_groups(sources, shown, failed=failed)
        )
        skipped = sum((source.skipped for source in sources), Counter[str]())
        exact = all(source.countable and source.total_is_exact for source in self._sources)
        return replace(reply, groups=groups, skipped=dict(skipped), total_is_exact=exact)

    def _flags(self, reply: Reply) -> Iterator[Flag]:
        answer, total = self._answer, reply.total
        if reply.error and not answer.error:
            reads_as = "a success" if reply.rows else "no matches"
            yield Flag(FlagKind.SILENT_FAILURE, f"failed, but reads as {reads_as}")
        if total is not None and not reply.error and not answer.footer:
            cut_elsewhere = self._cut_from_other_sources() if answer.says_capped else 0
            yield from _false_claims(answer, reply, total, cut_elsewhere)
        if clipped := sum(row.clipped for row in reply.results):
            yield Flag(FlagKind.LINE_CUT, f"{counted(clipped, reply.unit)} cut short")
        if any(source.order_varies for source in self._sources):
            yield Flag(FlagKind.ORDER_VARIES, "order varies")

    def _cut_from_other_sources(self) -> int:
        """How many lines the limit on output took from the sources that are not counted."""
        others = [source for source in self._uncounted_sources if source.countable]
        shown = [hit for hit in self._hits if not hit.context]
        groups = hidden_groups(others, shown, failed=False, in_scope_only=True)
        return sum(group.count for group in groups if group.rule == OUTPUT_CUT)

    def _row(self, hit: Hit, intact: bool) -> Row:
        row, is_counted = (
            hit.source.row(hit),
            not (hit.context or hit.source in self._uncounted_sources),
        )
        if intact and is_counted:
            return row
        return replace(row, clipped=not intact, context=not is_counted)


def _counted_among(sources: Sequence[Source]) -> list[Source]:
    """One command line can search, read and list, and counts of those must not be added.

    So only matching lines are counted, or else the lines that were read, or else files.
    """

    def rank(source: Source) -> tuple[bool, bool]:
        return source.unit is not Unit.LINE, isinstance(source, FileLines)

    first = min(map(rank, sources), default=None)
    return [source for source in sources if rank(source) == first]


def _false_claims(answer: Answer, reply: Reply, total: int, cut_elsewhere: int) -> Iterator[Flag]:
    if answer.says_total not in (None, total):
        yield Flag(FlagKind.WRONG_COUNT, f"says {answer.says_total:,}, there are {total:,}")
    if reply.capped and not answer.says_capped:
        yield Flag(FlagKind.SILENT_CAP, "capped with no notice")
    is_whole = total == reply.shown and not any(row.clipped for row in reply.rows)
    if cut_elsewhere:
        yield Flag(FlagKind.LINE_CUT, f"{counted(cut_elsewhere, 'line')} of its other output cut")
    elif answer.says_capped and is_whole:
        yield Flag(FlagKind.FALSE_CAP, "says truncated, nothing was cut")


def _once_each(hits: dict[Hit, bool]) -> dict[Hit, bool]:
    """Keep one hit for a line that a tool printed twice, preferring a match, and a whole one."""
    if len(set(map(_place_of, hits))) == len(hits):
        return hits
    best: dict[tuple[Source, str, int | None], tuple[Hit, bool]] = {}
    for hit, intact in hits.items():
        key = _place_of(hit)
        kept, is_kept_intact = best.setdefault(key, (hit, intact))
        if (not hit.context, intact) > (not kept.context, is_kept_intact):
            best[key] = hit, intact
    return dict(best.values())
