"""The three consequences of a miss: a use left behind, a name defined again, and a denial.

Each points at a line. It is `misled` only if we know that the line was there, the agent never had
it, and a search for its name missed it for a cause that an experiment shows.
"""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice

from grepglass.search.model import Cause, Row
from grepglass.search.pipeline.ledger import OUTPUT_CUT
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.definitions import DefinitionKind, language_of
from grepglass.search.scope.file_roles import is_by_product, is_code, is_test
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.changes.change import DefinitionEdit, StrandedUse
from grepglass.search.sessions.changes.closeness import is_compound
from grepglass.search.sessions.changes.project import is_own_work
from grepglass.search.sessions.changes.turns import Turn
from grepglass.search.sessions.changes.uses import uses_of
from grepglass.search.sessions.context.places import NearCall
from grepglass.search.sessions.context.states import Seen
from grepglass.search.sessions.findings.cuts import cap_kind
from grepglass.search.sessions.findings.denials import Denial, Denied
from grepglass.search.sessions.findings.finding import Evidence, Finding, FindingKind, Severity
from grepglass.search.sessions.findings.misses import Misses

_MOST_TRIED = 8
_HAD_IT = {
    Seen.IN_CONTEXT: "The agent had seen that line.",
    Seen.FORGOTTEN: "The agent had seen that line, and then lost it from its context.",
    Seen.SUBAGENT: "Only a subagent had seen that line.",
    Seen.UNKNOWN: "The log does not show whether the agent had seen that line.",
    Seen.NEVER: "The agent had never seen that line.",
}


def left_behind(use: StrandedUse, calls: Sequence[AuditedCall], misses: Misses) -> Finding:
    change, before = use.change, use.before
    place = misses.place(use.path, use.line, before)
    searches = _searches_for(change.name, calls[: before - 1])
    state = misses.seen.of(use.path, before).at(use.line).seen
    for_uses = [call for call in searches if _seeks_uses(call, change.name, use.path)]
    near = misses.closest(place, for_uses) if state is not Seen.IN_CONTEXT else None
    is_misled = near and use.is_harmful and misses.is_news(place, for_uses, before)
    sentence = f"Call {change.made_by} {change.deed}. {use.fate} {_HAD_IT[state]}"
    if near:
        sentence += f" {_how_it_missed(near)}"
    elif state is Seen.NEVER and not searches:
        sentence += " It had not searched for the name."
    finding = Finding(
        kind=FindingKind.LEFT_BEHIND,
        severity=Severity.MISLED if is_misled else Severity.NOTE,
        call=change.made_by,
        evidence=Evidence.REPLAY,
        sentence=sentence,
        gist=f"{change.deed}, and left behind a use at {place}",
        name=change.name,
        related_call=before if use.has_failed else change.made_by,
    )
    return misses.located(finding, place, before, near)


def duplicate(edit: DefinitionEdit, turn: Turn, misses: Misses) -> Finding | None:
    """Find a name that the agent defined again, after its search had missed the first.

    Methods, tests and one-word names are often shared on purpose, so they never count.
    """
    new, before, family = edit.definition, edit.call, language_of(edit.path).family
    searches = _searches_for(new.name, turn.calls[: before - turn.start])
    is_shared = new.kind in (DefinitionKind.FUNCTION, DefinitionKind.TYPE) and not new.owner
    if not (searches and is_shared and is_compound(new.name)) or is_test(edit.path):
        return None
    kept = {path for path, _ in misses.definitions(new.name, searches, turn.stop)} - {edit.path}
    for path, old in misses.definitions(new.name, searches, before):
        is_alike = (old.kind, old.owner, old.is_declaration) == (new.kind, "", new.is_declaration)
        if not (path in kept and is_alike and language_of(path).family == family):
            continue
        place = misses.place(path, old.line, before)
        if misses.is_news(place, searches, before) and (near := misses.closest(place, searches)):
            finding = Finding(
                kind=FindingKind.DUPLICATE,
                severity=Severity.MISLED,
                call=before,
                evidence=Evidence.REPLAY,
                sentence=f"Call {before} defined {new.name} in {edit.path}, but {place} already"
                f" defines it. {_how_it_missed(near)}",
                gist=f"defined {new.name} again, without seeing {place}",
                name=new.name,
                related_call=before,
            )
            return misses.located(finding, place, before, near)
    return None


def denied(
    said: Denial, looks: Sequence[AuditedCall], before: int, misses: Misses
) -> Finding | None:
    """Find a line that contradicts the agent's denial, and that its search missed.

    `looks` are the turn's searches and reads from before the agent spoke.
    """
    is_of_a_file = said.denied is Denied.FILE
    searches = [call for call in looks if call.kind in SEARCHES][-1:]
    if said.name and not is_of_a_file:
        searches = _searches_for(said.name, looks)
    if said.denied is Denied.OTHER_PLACES:
        # A search for the bare name, or for others too, also matches places that merely read it.
        searches = [c for c in searches if len(c.request.terms) == 1 and not c.request.sole_name]
    if not searches or (searches[0].kind is ToolKind.GREP) == is_of_a_file:
        return None
    name = said.name or searches[0].request.sole_name or ""
    rows = _contradictions(said.denied, name, searches, before, misses)
    wanted = (row for row in rows if not any(call.request.leaves_out(row) for call in searches))
    places = (misses.place(row.path, row.line, before) for row in wanted)
    for place in islice((p for p in places if misses.is_news(p, searches, before)), _MOST_TRIED):
        if os.path.basename(place.path) not in said.quote and (
            near := misses.closest(place, searches)
        ):
            gist = f"said that {said.words}, without seeing {place}"
            finding = Finding(
                kind=_kind_of_miss(near),
                severity=Severity.MISLED,
                call=near.call.number,
                evidence=Evidence.REPLAY,
                sentence=f"The agent had never seen {place}. {_how_it_missed(near)}",
                gist=gist,
                name=name,
                claim=said.quote,
            )
            return misses.located(finding, place, before, near)
    return None


def _contradictions(
    denied: Denied, name: str, searches: Sequence[AuditedCall], before: int, misses: Misses
) -> Iterator[Row]:
    if denied is Denied.FILE:
        words = [word.removesuffix("s") for word in name.split()]
        listed = (*(searches[0].rows or ()), *misses.rows(searches, before))
        fitting = (row for row in listed if all(word in row.path.lower() for word in words))
        yield from islice((row for row in fitting if not is_by_product(row.path)), 1)
    elif denied is Denied.OTHER_PLACES:
        rows = misses.rows(searches, before)
        yield from (row for row in rows if is_code(row.path) and not is_test(row.path))
    elif denied is Denied.MENTIONS:
        rows = (row for row in misses.rows(searches, before) if name in row.text or not row.text)
        yield from (row for row in rows if is_own_work(row.path))
    if name and denied not in (Denied.FILE, Denied.OTHER_PLACES):
        yield from _in_the_project(denied, name, searches, before, misses)


def _in_the_project(
    denied: Denied, name: str, searches: Sequence[AuditedCall], before: int, misses: Misses
) -> Iterator[Row]:
    definitions = list(misses.definitions(name, searches, before))
    searched = [own for own in definitions if any(call.covers(own[0]) for call in searches)]
    # Far from the search, a plain word may stand for something else.
    meant = searched or (definitions if is_compound(name) else [])
    if denied is Denied.DEFINITION:
        places = (misses.place(path, each.line, before) for path, each in definitions)
        if all(misses.is_news(place, searches, before) for place in places):
            yield from (Row(path, each.line) for path, each in meant)
    # After a search of a file that does not define the name, "unused" means in that file.
    elif len(meant) == 1 and (searched or not all(map(_is_of_files, searches))):
        uses = uses_of(*meant[0], misses.project, before)
        yield from (
            Row(u.path, u.line, u.text) for u in uses if is_test(u.path) == (denied is Denied.TESTS)
        )
        if denied is Denied.TESTS and len(definitions) == 1:
            yield from _tests_named_after(name, before, misses)


def _tests_named_after(name: str, before: int, misses: Misses) -> Iterator[Row]:
    starts = f"test_{name}", f"Test{name}"
    for file in (file for word in (name, *starts) for file in misses.project.holding(word, before)):
        yield from (Row(file.path, e.line) for e in file.definitions if e.name.startswith(starts))


def _searches_for(name: str, calls: Sequence[AuditedCall]) -> list[AuditedCall]:
    return [call for call in calls if call.kind is ToolKind.GREP and call.request.mentions(name)]


def _seeks_uses(call: AuditedCall, name: str, path: str) -> bool:
    """Whether the call looked for uses of the bare name, in files that could include `path`."""
    if _is_of_files(call) and not any(fnmatchcase(path, each) for each in call.paths):
        return False
    return call.request.seeks_uses_of(name) and not call.request.leaves_out(Row(path))


def _is_of_files(call: AuditedCall) -> bool:
    return bool(call.paths) and all("." in os.path.basename(path)[1:] for path in call.paths)


def _how_it_missed(near: NearCall) -> str:
    found = near.explanation
    if found.cause is Cause.CAP:
        cap = found.rule if found.rule and found.rule != OUTPUT_CUT else "the limit on its output"
        return f"Call {near.call.number} matched it, but {cap} cut it off."
    return f"Call {near.call.number} came closest: {found.sentence}"


def _kind_of_miss(near: NearCall) -> FindingKind:
    if near.explanation.cause is Cause.CAP:
        return cap_kind(near.call)
    if near.explanation.cause is Cause.ERROR or near.call.parsed.failed:
        return FindingKind.SILENT_FAILURE
    return FindingKind.FALSE_EMPTY if near.call.is_empty else FindingKind.OUT_OF_SCOPE
