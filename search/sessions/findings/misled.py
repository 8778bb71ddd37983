"""The three consequences of a miss: a use left behind, a name defined again, and a denial.

Each points at a line. It is `misled` only if we know that the line was there, the agent never had
it, and a search for its name missed it for a cause that an experiment shows.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import islice

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Cause, Row
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.scope.definitions import (
    Definition,
    DefinitionKind,
    language_of,
)
from grepglass.search.scope.file_roles import (
    FileRole,
    is_by_product,
    is_code,
    is_installed,
    role_of,
)
from grepglass.search.sessions.calls import SEARCHES, AuditedCall
from grepglass.search.sessions.changes.change import (
    Change,
    ChangeKind,
    DefinitionEdit,
    StrandedUse,
)
from grepglass.search.sessions.changes.project import Project, is_own_work
from grepglass.search.sessions.changes.turns import Turn
from grepglass.search.sessions.changes.uses import UseFinder, is_compound
from grepglass.search.sessions.context.places import FilePlace, NearCall
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.states import Seen
from grepglass.search.sessions.findings.closest import ClosestCalls
from grepglass.search.sessions.findings.cuts import cap_kind
from grepglass.search.sessions.findings.denials import Denial, Denied
from grepglass.search.sessions.findings.failures import logged_failure
from grepglass.search.sessions.findings.finding import Evidence, Finding, FindingKind, Severity
from grepglass.search.sessions.findings.fruitless import fault_behind
from grepglass.search.sessions.replay.hidden_groups import NOT_LOGGED
from grepglass.search.sessions.replay.replayer import Replayer, ReplaySummary

_MOST_TRIED = 5
_HAD_IT = {
    Seen.IN_CONTEXT: "The agent had seen that line.",
    Seen.FORGOTTEN: "The agent had seen that line, and then lost it from its context.",
    Seen.SUBAGENT: "Only a subagent had seen that line.",
    Seen.UNKNOWN: "The log does not show whether the agent had seen that line.",
    Seen.NEVER: "The agent had never seen that line.",
}


@dataclass(frozen=True)
class Consequences:
    calls: Sequence[AuditedCall]
    replays: Mapping[int, ReplaySummary]
    project: Project
    seen: SeenIndex
    replayer: Replayer
    cancel: CancelToken

    def left_behind(self, use: StrandedUse) -> Finding:
        change, place = use.change, self._place(use.path, use.line, use.before)
        searches = [
            call
            for call in self._searches_for(change.name, self.calls[: use.before - 1])
            if _seeks_uses(call, use.path)
        ]
        state = self.seen.of(use.path, use.before).at(use.line).seen
        near = self._closest(place, searches) if state is Seen.NEVER else None
        is_misled = near and use.is_harmful and self._is_news(place, searches, use.before)
        sentence = f"Call {change.call} {change.deed}. {_fate(use, place)} {_HAD_IT[state]}"
        if near:
            sentence += f" Call {near.call.number} came closest: {near.explanation.sentence}"
        elif state is Seen.NEVER and not searches:
            sentence += " It had not searched for the name's uses."
        finding = Finding(
            kind=FindingKind.LEFT_BEHIND,
            severity=Severity.MISLED if is_misled else Severity.NOTE,
            call=change.call,
            evidence=Evidence.REPLAY,
            sentence=sentence,
            gist=f"{change.deed}, and left behind a use at {place}",
            name=change.name,
            related_call=use.before if use.has_failed else change.call,
        )
        return self._at(finding, place, use.before, near)

    def duplicate(self, edit: DefinitionEdit, turn: Turn) -> Finding | None:
        new, family = edit.definition, language_of(edit.path).family
        is_shared = new.kind in (DefinitionKind.FUNCTION, DefinitionKind.TYPE) and not new.owner
        searches = self._searches_for(new.name, turn.calls[: edit.call - turn.start])
        if not (searches and is_shared and is_compound(new.name)) or _is_test(edit.path):
            return None
        for path, old in self._definitions(new.name, searches, edit.call):
            is_alike = language_of(path).family == family and (old.kind, old.owner) == (
                new.kind,
                "",
            )
            later = self.project.source(path, turn.stop)
            is_kept = later and any(each.name == new.name for each in later.definitions)
            if (
                path == edit.path
                or not (is_alike and is_kept)
                or not ((old.body and new.body) or old.kind is DefinitionKind.TYPE)
            ):
                continue
            place = self._place(path, old.line, edit.call)
            if self._is_news(place, searches, edit.call) and (
                near := self._closest(place, searches)
            ):
                finding = Finding(
                    kind=FindingKind.DUPLICATE,
                    severity=Severity.MISLED,
                    call=edit.call,
                    evidence=Evidence.REPLAY,
                    sentence=f"Call {edit.call} defined {new.name} in {edit.path}, but {place}"
                    f" already defines it. Call {near.call.number} had searched for it:"
                    f" {near.explanation.sentence}",
                    gist=f"defined {new.name} again, without seeing {place}",
                    name=new.name,
                    related_call=edit.call,
                )
                return self._at(finding, place, edit.call, near)
        return None

    def denial(self, denial: Denial, looks: Sequence[AuditedCall], before: int) -> Finding | None:
        """`looks` are the calls of the turn that came before the agent spoke."""
        is_of_a_file = denial.denied is Denied.FILE
        searches = [call for call in looks if call.kind in SEARCHES][-1:]
        if denial.name and not is_of_a_file:
            searches = self._searches_for(denial.name, looks)
        if not searches or (searches[0].kind is ToolKind.GREP) == is_of_a_file:
            return None
        name = denial.name or searches[0].request.sole_name or ""
        rows = self._contradictions(denial.denied, name, searches, before)
        wanted = (row for row in rows if not any(s.request.leaves_out(row) for s in searches))
        for row in islice(wanted, _MOST_TRIED):
            place = self._place(row.path, row.line, before)
            if self._is_news(place, searches, before) and (near := self._closest(place, searches)):
                gist = f"said that {denial.words}, without seeing {place}"
                finding = Finding(
                    kind=_kind_of_miss(near),
                    severity=Severity.MISLED,
                    call=near.call.number,
                    evidence=Evidence.REPLAY,
                    sentence=f"The agent {gist}. {near.explanation.sentence}",
                    gist=gist,
                    name=name,
                    claim=denial.quote,
                )
                return self._at(finding, place, before, near)
        return None

    def _contradictions(
        self, denied: Denied, name: str, searches: Sequence[AuditedCall], before: int
    ) -> Iterator[Row]:
        if denied is Denied.FILE:
            words = [word.removesuffix("s") for word in name.split()]
            rows = [*(searches[0].rows or ()), *self._hidden(searches, before)]
            fitting = (row for row in rows if all(word in row.path.lower() for word in words))
            yield from islice((row for row in fitting if not is_by_product(row.path)), 1)
            return
        if denied is Denied.MENTIONS:
            yield from (row for row in self._hidden(searches, before) if is_own_work(row.path))
        definitions = list(self._definitions(name, searches, before)) if name else []
        if not is_compound(name):
            # Far from the search, a plain word may stand for something else.
            definitions = [d for d in definitions if any(call.covers(d[0]) for call in searches)]
        if denied is Denied.DEFINITION:
            places = (self._place(path, each.line, before) for path, each in definitions)
            if all(self._is_news(place, searches, before) for place in places):
                yield from (Row(path, each.line) for path, each in definitions)
            return
        meant = [own for own in definitions if any(call.covers(own[0]) for call in searches)]
        if not meant and all(map(_is_of_files, searches)):
            return  # After a search of a file that does not define it, "unused" means there.
        for path, each in (meant or definitions) if len(meant or definitions) == 1 else ():
            change = Change(
                ChangeKind.BODY, (DefinitionEdit(before, path, [each], [each]),), before
            )
            uses = UseFinder(change, self.project, before).all()
            uses = [use for use in uses if _is_test(use.path) == (denied is Denied.TESTS)]
            yield from (Row(u.path, u.line, u.text) for u in uses if not u.is_import)

    def _definitions(
        self, name: str, searches: Sequence[AuditedCall], before: int
    ) -> Iterator[tuple[str, Definition]]:
        """Those in the project's own code, and those in ignored files that a search matched."""
        hidden = (row for row in self._hidden(searches, before) if name in row.text or not row.text)
        paths = {row.path for row in hidden if not is_installed(row.path)}
        paths.update(file.path for file in self.project.holding(name, before))
        for path in sorted(path for path in paths if is_code(path) and not _is_test(path)):
            file = self.project.source(path, before)
            yield from ((path, e) for e in (file.definitions if file else ()) if e.name == name)

    def _hidden(self, searches: Iterable[AuditedCall], before: int) -> Iterator[Row]:
        """What the searches matched and left out, in files that have not changed since."""
        for call in searches:
            replay = self.replays.get(call.number)
            for path, lines in replay.hidden_lines.items() if replay and replay.verified else ():
                writers = self.project.writers.get(path, ())
                if not any(call.number < number < before for number in writers):
                    yield from (Row(path, each.line, each.text) for each in lines)

    def _searches_for(self, name: str, calls: Sequence[AuditedCall]) -> list[AuditedCall]:
        return [c for c in calls if c.kind is ToolKind.GREP and c.request.mentions(name)]

    def _is_news(self, place: FilePlace, searches: Sequence[AuditedCall], before: int) -> bool:
        """Whether no reply had shown the line, or listed its file as a match."""
        if any(not row.text for call in searches for row in call.shown.rows_in(place.path)):
            return False
        file = self.seen.of(place.path, before)
        state = file.at(place.line) if place.line else file.state
        return state.seen is Seen.NEVER

    def _closest(self, place: FilePlace, searches: Sequence[AuditedCall]) -> NearCall | None:
        closest = ClosestCalls(searches, self.seen, self.replayer, self.cancel).to(place, 1)
        explained = (near for near in closest if near.is_replayed and near.explanation.cause)
        return next((near for near in explained if near.explanation.rule != NOT_LOGGED), None)

    def _at(
        self, finding: Finding, place: FilePlace, before: int, near: NearCall | None
    ) -> Finding:
        """Adds the place and the miss. On a file that we do not know, a finding is only a note."""
        finding = replace(
            finding, path=place.path, line=place.line, before=before, excerpt=place.text
        )
        is_accused, tree = finding.severity is Severity.MISLED, self.project.tree
        if is_accused and tree.doubt_about(place.path, before, place.text):
            finding = replace(finding, severity=Severity.NOTE, may_not_have_existed=True)
        if not near:
            return finding
        call, found = near.call, near.explanation
        fault = fault_behind(call, found.cause, place.path) if call.is_empty else None
        fault = failure.fault if (failure := logged_failure(call)) else fault
        cause, rule, remedy = found.cause, found.rule, found.remedy
        return replace(
            finding, call=call.number, cause=cause, rule=rule, remedy=remedy, fault=fault
        )

    def _place(self, path: str, line: int | None, before: int) -> FilePlace:
        file = self.project.source(path, before)
        return FilePlace(path, line, file.lines if file else None)


def _seeks_uses(call: AuditedCall, path: str) -> bool:
    """A search for a definition, or of a few other files, was never meant to find this use."""
    if _is_of_files(call) and not any(fnmatchcase(path, each) for each in call.paths):
        return False
    return not (call.request.seeks_a_definition or call.request.leaves_out(Row(path)))


def _is_of_files(call: AuditedCall) -> bool:
    return bool(call.paths) and all("." in os.path.basename(path)[1:] for path in call.paths)


def _fate(use: StrandedUse, place: FilePlace) -> str:
    if not use.has_failed:
        return f"When the turn ended, {place} still named it."
    if use.is_harmful:
        return f"Call {use.before} then failed at {place}, which uses it."
    route = f"in {use.within}, which uses it" if use.within else "with it in the stack trace"
    return f"Call {use.before} then failed at {place}, {route}."


def _kind_of_miss(near: NearCall) -> FindingKind:
    if near.explanation.cause is Cause.CAP:
        return cap_kind(near.call)
    if near.explanation.cause is Cause.ERROR or near.call.parsed.failed:
        return FindingKind.SILENT_FAILURE
    return FindingKind.FALSE_EMPTY if near.call.is_empty else FindingKind.OUT_OF_SCOPE


def _is_test(path: str) -> bool:
    return role_of(path, b"") is FileRole.TEST
