"""Says where a rebuilt file may not be what the agent had.

A file that no call showed is taken from its commit, but anything could have changed it since. We
know it if its next version, in the user's folder or the next commit, is still the same. If that
version differs, we know it only where the change must have come after the call.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.sessions.trees.git.repository import Blob, is_lfs_pointer
from grepglass.search.sessions.trees.history.checkout_history import CheckoutHistory
from grepglass.search.sessions.trees.history.evidence import FileEvidence
from grepglass.search.sessions.trees.record.events import Writing
from grepglass.search.sessions.trees.record.observations import WholeText

NEWER = "it was changed after the call"
MAY_BE_IGNORED = "git ignores it, so it may have been there"
POINTER = "git holds only a pointer to it"


@dataclass(frozen=True)
class Doubts:
    """For one checkout. Paths are from the repository's top, and each doubt is a clause."""

    history: CheckoutHistory
    _next_commits: dict[str, list[Mapping[str, str | None]]] = field(default_factory=dict)

    @property
    def evidence(self) -> FileEvidence:
        return self.history.evidence

    def about(self, path: str, call: int, line: str = "") -> str:
        """Given one of the file's lines, this asks only whether that line was there."""
        history, head = self.history, self.history.head_at(call)
        file, files = history.file_at(path, call), self.evidence.files_of(head.commit)
        unknown = (files.unknown.get(place) for place in (path, *ancestors(path)))
        if doubt := file.doubt or next(filter(None, unknown), ""):
            return doubt
        if is_lfs_pointer(file.text or ""):
            return POINTER
        if self.is_newer(path, call):
            return NEWER
        if self.evidence.is_todays(path, files) and not history.last_change_before(call, path):
            return ""
        if not (head.fits_the_reads or history.calls_confirming(path, call)):
            return f"most of the files that were read differ from those of {head.commit[:12]}"
        return self._unseen_change(path, call, line.strip())

    def is_newer(self, path: str, call: int) -> bool:
        """Whether the file is today's, and has changed since the call."""
        evidence, history, head = self.evidence, self.history, self.history.head_at(call)
        is_todays = head.is_later or evidence.is_todays(path, evidence.files_of(head.commit))
        if not is_todays or history.last_change_before(call, path):
            return False
        time = evidence.record.time_of(call)
        if not time or evidence.changed_at(path) <= time:
            return False
        programs = history.programs_reaching(path, Writing.UNLIKELY)
        # A call that showed today's text vouches for it, unless a program ran between the two.
        gaps = (sorted((call, seen)) for seen in history.calls_confirming(path, call))
        return all(any(first <= ran < last for ran in programs) for first, last in gaps)

    def knows_all_under(self, place: str, call: int, unknown: Collection[str]) -> bool:
        """Whether we have every file that a search of `place` met, ignored or not, as it was."""
        evidence, history, head = self.evidence, self.history, self.history.head_at(call)
        files = evidence.files_of(head.commit)
        if any(_overlap(path, place) for path in unknown):
            return False
        if history.file_at(place, call).text is not None:
            return not self.is_newer(place, call)
        if head.is_later or not head.fits_the_reads or self._may_lack_files():
            return False
        for ran, program in history.programs:
            if ran < call and program.writing is Writing.CERTAIN and _overlap(program.path, place):
                return False
        time = evidence.record.time_of(call)
        if time and any(
            at > time and place in (".", folder, *ancestors(folder))
            for folder, at in self._removals
        ):
            return False
        linked = (p for p in evidence.working.untracked | files.linked if _overlap(p, place))
        searched = (place if is_under(place, path) else path for path in linked)
        return not time or all(self._is_unchanged(path, time) for path in searched)

    def changed_next(self, call: int) -> set[str]:
        """The files whose next version, after a call's commit, is another."""
        commit = self.history.head_at(call).commit
        uncommitted = self._uncommitted_today if self._is_still_checked_out(commit) else ()
        return set(uncommitted).union(*self._changes_after(commit))

    @cached_property
    def _uncommitted_today(self) -> list[str]:
        evidence = self.evidence
        blobs = evidence.files_of(evidence.repository.resolve("HEAD")).blobs
        return [path for path, blob in blobs.items() if not evidence.checked_out.had(path, blob)]

    @cached_property
    def _removals(self) -> list[tuple[str, float]]:
        """The folders that have lost something, which may have been an ignored file, and when."""
        evidence, history = self.evidence, self.history
        paths = evidence.files_of(history.heads[0].commit).blobs if history.has_ignore_rules else ()
        folders = {path.rpartition("/")[0] for path in paths}
        times = {
            folder: evidence.times.last_removal_from(f"{evidence.working.top}/{folder}")
            for folder in folders.union(*map(ancestors, folders))
        }
        return [(folder, time) for folder, time in times.items() if time]

    def _is_still_checked_out(self, commit: str) -> bool:
        return self.evidence.is_this_checkout and self.evidence.repository.resolve("HEAD") == commit

    def _may_lack_files(self) -> bool:
        """Whether the user's folder is another than the session's, in a way that hides files."""
        evidence = self.evidence
        if evidence.is_sparse and not evidence.is_this_checkout:
            return True
        return self.history.has_ignore_rules and evidence.was_cloned_later

    def _is_unchanged(self, path: str, time: float) -> bool:
        """A file that the session wrote is rebuilt from the log, whatever today's holds."""
        if self.history.is_written(path):
            return True
        return self.evidence.times.under(f"{self.evidence.working.top}/{path}") <= time

    def _unseen_change(self, path: str, call: int, line: str) -> str:
        history, time = self.history, self.evidence.record.time_of(call) or 0
        seen = max(history.calls_confirming(path, call), default=0)

        def last_program(writing: Writing) -> int:
            calls = history.programs_reaching(path, writing)
            return max((ran for ran in calls if seen <= ran < call), default=0)

        suspect = last_program(Writing.CERTAIN) or last_program(Writing.POSSIBLE)
        if seen and not suspect:
            return ""
        blamed = f"call {suspect} may have changed it in a way that the log does not show"
        ours = [WholeText(text) for text in history.texts_from(path, call)]

        def is_ours(text: str | None) -> bool:
            return bool(line and line in (text or "")) or any(own.fits(text) for own in ours)

        today = self.evidence.working.text(path)
        if self.evidence.is_this_checkout and is_ours(today):
            return ""
        versions = list(self._next_versions(path, call))
        if not versions and last_program(Writing.CERTAIN):
            return blamed
        others = [text for text in versions if not is_ours(text)]
        if not others:
            return ""
        if suspect:
            return blamed
        # Today's file dates its own change, but not another that was committed before it.
        is_dated = self.evidence.is_this_checkout and today is not None and set(others) == {today}
        if is_dated and self.evidence.changed_at(path) > time:
            return ""
        return "it may have had a change that was not yet committed"

    def _next_versions(self, path: str, call: int) -> Iterator[str | None]:
        """The file in the commits made next, and any change to it that is still not committed."""
        evidence, commit = self.evidence, self.history.head_at(call).commit
        for changes in self._changes_after(commit):
            if path in changes:
                yield evidence.blobs.text(Blob(name)) if (name := changes[path]) else None
            else:
                stored = evidence.files_of(commit).blobs.get(path)
                yield evidence.blobs.text(stored) if stored else None
        if self._is_still_checked_out(commit):
            yield evidence.working.text(path)

    def _changes_after(self, commit: str) -> list[Mapping[str, str | None]]:
        if commit not in self._next_commits:
            children = self.evidence.branches.next_commits(commit)
            changes = self.evidence.repository.changes(((c, commit) for c in children), None)
            self._next_commits[commit] = [changes.get(child, {}) for child in children]
        return self._next_commits[commit]


def _overlap(one: str, other: str) -> bool:
    return "." in (one, other) or is_under(one, other) or is_under(other, one)
