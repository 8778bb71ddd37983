"""What a session's searches could have shown and did not, and what that adds to a finding."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.model import Row
from grepglass.search.scope.definitions import Definition
from grepglass.search.scope.file_roles import is_code, is_installed, is_test
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.project import Project
from grepglass.search.sessions.context.places import FilePlace, NearCall
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.states import Seen
from grepglass.search.sessions.findings.closest import ClosestCalls
from grepglass.search.sessions.findings.finding import Finding, Severity
from grepglass.search.sessions.findings.fruitless import fault_behind, rows_once_mended
from grepglass.search.sessions.replay.hidden_groups import NOT_LOGGED
from grepglass.search.sessions.replay.replayer import Replayer, ReplaySummary


@dataclass(frozen=True)
class Misses:
    """Looks for what some searches missed.

    `before` is always the call at which the agent acted on those searches.
    """

    replays: Mapping[int, ReplaySummary]
    project: Project
    seen: SeenIndex
    replayer: Replayer
    cancel: CancelToken

    def rows(self, searches: Iterable[AuditedCall], before: int) -> Iterator[Row]:
        """What the searches left out or would find once mended, in files unchanged since."""
        for call in searches:
            if not ((replay := self.replays.get(call.number)) and replay.verified):
                continue
            hidden = replay.hidden_lines.items()
            rows = [Row(path, each.line, each.text) for path, own in hidden for each in own]
            if call.is_empty:
                rows += rows_once_mended(call, self.replayer.run(call, self.cancel), self.cancel)
            for row in (row for row in rows if not call.request.leaves_out(row)):
                if not any(
                    call.number < n < before for n in self.project.writers.get(row.path, ())
                ):
                    yield row

    def definitions(
        self, name: str, searches: Sequence[AuditedCall], before: int
    ) -> Iterator[tuple[str, Definition]]:
        """Those in the project's own code, and those in ignored files that a search matched."""
        paths = {row.path for row in self.rows(searches, before) if not is_installed(row.path)}
        paths.update(file.path for file in self.project.holding(name, before))
        for path in sorted(path for path in paths if is_code(path) and not is_test(path)):
            if (file := self.project.source(path, before)) and name in file.text:
                yield from ((path, each) for each in file.definitions if each.name == name)

    def place(self, path: str, line: int | None, before: int) -> FilePlace:
        file = self.project.source(path, before)
        return FilePlace(path, line, file.lines if file else None)

    def is_news(self, place: FilePlace, searches: Sequence[AuditedCall], before: int) -> bool:
        """Whether no reply had shown the line, or listed its file as a match."""
        if any(not row.text for call in searches for row in call.shown.rows_in(place.path)):
            return False
        file = self.seen.of(place.path, before)
        return (file.at(place.line) if place.line else file.state).seen is Seen.NEVER

    def closest(self, place: FilePlace, searches: Sequence[AuditedCall]) -> NearCall | None:
        """None unless an experiment shows why one of the searches missed the place."""
        closest = ClosestCalls(searches, self.seen, self.replayer, self.cancel).to(place, 1)
        explained = (near for near in closest if near.is_replayed and near.explanation.cause)
        return next((near for near in explained if near.explanation.rule != NOT_LOGGED), None)

    def located(
        self, finding: Finding, place: FilePlace, before: int, near: NearCall | None
    ) -> Finding:
        """Adds the place and the miss. On a line that we do not know, a finding is only a note."""
        path, text = place.path, place.text
        finding = replace(finding, path=path, line=place.line, before=before, excerpt=text)
        if finding.severity is Severity.MISLED and self.project.tree.doubt_about(
            path, before, text
        ):
            finding = replace(finding, severity=Severity.NOTE, may_not_have_existed=True)
        if not near:
            return finding
        call, found = near.call, near.explanation
        finding = replace(finding, cause=found.cause, rule=found.rule, remedy=found.remedy)
        fault = fault_behind(call, found.cause, path) if call.found_nothing else None
        return replace(finding, call=call.number, fault=fault)
