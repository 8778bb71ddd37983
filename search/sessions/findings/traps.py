"""Notes the two traps that only some harnesses set."""

from collections.abc import Iterator

from grepglass.search.model import Cause
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.turns import Turn
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.findings.finding import Evidence, Finding, FindingKind, Severity
from grepglass.search.sessions.shown import ranges_text


def off_by_one(call: AuditedCall, turn: Turn) -> Iterator[Finding]:
    """A read counts its offset from 0, and the agent gave it a line number from a grep."""
    if call.kind is not ToolKind.READ or not call.tool or call.tool.behaviour.line_base:
        return
    line, path = int(call.values.get(Role.OFFSET, 1)) - 1, next(iter(call.paths), "")
    if any(each.kind is ToolKind.READ and each.shown.has(path, line) for each in turn.calls):
        return
    greps = (
        each
        for each in reversed(turn.calls[: call.number - turn.start])
        if each.kind is ToolKind.GREP
    )
    if line and (grep := next((each for each in greps if each.shown.has(path, line)), None)):
        yield Finding(
            kind=FindingKind.OFF_BY_ONE,
            severity=Severity.NOTE,
            call=call.number,
            evidence=Evidence.LOG,
            sentence=f"The read starts one line past call {grep.number}'s match at {path}:{line},"
            " because this tool counts its offset from 0.",
            cause=Cause.OFFSET,
            path=path,
            line=line,
            related_call=grep.number,
        )


def blind_edits(call: AuditedCall, seen: SeenIndex) -> Iterator[Finding]:
    """Note an edit to a file of which the agent had seen only grep's hits.

    Some harnesses refuse to edit an unread file, but accept a grep hit as a read.
    """
    if not (
        call.logged.edited and any(t.behaviour.counts_as_read for t in call.variant.profile.tools)
    ):
        return
    for path in map(call.name_of, call.logged.edited):
        file = seen.of(path, call.number)
        routes = [showing.stay.entry.call for showing in file.showings]
        greps = [
            each for each in routes if each and each.tool and each.tool.behaviour.counts_as_read
        ]
        if greps and len(greps) == len(routes):
            yield Finding(
                kind=FindingKind.BLIND_EDIT,
                severity=Severity.NOTE,
                call=call.number,
                evidence=Evidence.LOG,
                sentence=f"{path} was edited unread: a grep had shown only"
                f" {ranges_text(file.ranges)}.",
                path=path,
                line=file.ranges[0][0],
                related_call=greps[-1].number,
            )
