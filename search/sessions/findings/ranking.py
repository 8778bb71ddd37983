"""Puts the likely culprit first, going by what the agent said and did next."""

from collections.abc import Iterable, Iterator

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.findings.candidate import Candidate, Clue
from grepglass.search.sessions.findings.finding import Finding, FindingKind
from grepglass.search.sessions.findings.missed_matches import FileCategory, MissedMatch, defines
from grepglass.search.sessions.findings.timeline import AbsenceClaim, Timeline

_WEIGHTS = {
    FindingKind.SILENT_FAILURE: 50,
    FindingKind.FALSE_EMPTY: 45,
    FindingKind.SILENT_CAP: 40,
    FindingKind.CAPPED: 35,
    FindingKind.OUT_OF_SCOPE: 30,
    FindingKind.OFF_BY_ONE: 30,
    FindingKind.PARTIAL_READ: 25,
    FindingKind.BLIND_EDIT: 15,
    FindingKind.ORDER_VARIES: 0,
}
_EDITS_CONSIDERED = 5
_NOISE = {
    FileCategory.BUILD_OUTPUT: (-15, "build output"),
    FileCategory.DEPENDENCY: (-25, "dependencies"),
}


def ranked(findings: Iterable[Candidate]) -> tuple[Finding, ...]:
    """The same fault of the same call, made again, is listed once."""
    best: dict[tuple[FindingKind, str, str | None], Candidate] = {}
    for finding in sorted(findings, key=_standing):
        best.setdefault((finding.kind, finding.call.typed, finding.target), finding)
    return tuple(candidate.as_finding() for candidate in best.values())


def _standing(finding: Candidate) -> tuple[bool, int, int]:
    score = _WEIGHTS[finding.kind] + sum(clue.weight for clue in finding.clues)
    return finding.may_not_have_existed, -score, finding.call.number


def clues_for(
    story: Timeline, call: AuditedCall, said: AbsenceClaim | None, lead: MissedMatch | None = None
) -> tuple[Clue, ...]:
    return (*_said(said, lead), *_written(story, call, said, lead), *_hidden(call, lead))


def _said(said: AbsenceClaim | None, lead: MissedMatch | None) -> Iterator[Clue]:
    if said:
        is_about_it = said.names_it or (lead is not None and lead.is_named)
        yield Clue(
            50 if is_about_it else 20,
            f"The agent then said: “{said.denial.quote}”",
            said.denial.quote if is_about_it else "",
        )


def _written(
    story: Timeline, call: AuditedCall, said: AbsenceClaim | None, lead: MissedMatch | None
) -> Iterator[Clue]:
    names = call.request.terms | (said.denial.names if said else frozenset())
    edits = [later for later in story.after(call) if later.logged.edited][:_EDITS_CONSIDERED]
    for edit in edits if names and (said or call.is_empty) else ():
        path = edit.name_of(edit.logged.edited[0])
        text = edit.typed.replace("\n+", "\n")
        if (not lead or lead.row.path != path) and (
            defines(text, names) or any(name in path.lower() for name in names)
        ):
            yield Clue(15, f"Call {edit.number} then wrote its own, in {path}.")
            return


def _hidden(call: AuditedCall, lead: MissedMatch | None) -> Iterator[Clue]:
    if not lead or lead.is_newer:
        return
    if lead.is_definition:
        yield Clue(15, "The missed line is a definition.")
    elif lead.is_named:
        yield Clue(5, "The missed result names what was denied.")
    if lead.worth in _NOISE and call.kind is not ToolKind.READ:
        weight, noun = _NOISE[lead.worth]
        yield Clue(weight, f"What was missed looks like {noun}.")
