"""The files of one checkout at each call: a commit, and how they differed from it."""

import stat
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from grepglass.search.sessions.trees.git.repository import Blob
from grepglass.search.sessions.trees.history.file_history import FileAtCall, FileSpan
from grepglass.search.sessions.trees.history.head import CheckedOut
from grepglass.search.sessions.trees.history.playback import FileEvidence, Playback
from grepglass.search.sessions.trees.private_copy import TreeState
from grepglass.search.sessions.trees.record.observations import DiffOutput
from grepglass.search.sessions.trees.record.session_record import RecordEntry

_MOST_VERSIONS = 16
"""No more of git's versions of a file than this are tried."""


class CheckoutState(NamedTuple):
    """A checkout just before one call, and how far to trust it."""

    tree: TreeState
    unknown: Mapping[str, str]
    """The files that are not to be trusted, each with the reason."""
    rests_on_later_calls: bool


class CheckoutHistory:
    """Paths are from the repository's top, in `entries` too."""

    def __init__(
        self, evidence: FileEvidence, entries: Sequence[RecordEntry], heads: Sequence[CheckedOut]
    ) -> None:
        self.heads, self._evidence = heads, evidence
        playback = Playback(evidence, heads)
        playback.play(entries)
        self._spans, self._untracked = playback.spans, playback.untracked
        self._changed = playback.changed
        self._spellings = {
            path: listings
            for path, listings in playback.spellings.items()
            if any(name != path for _, name in listings)
        }
        self._weigh_contradicted_files()
        self._unconfirmed = {head: self._unconfirmed_files(head) for head in heads}
        self._changing = {
            path: spans
            for path, spans in self._spans.items()
            if path in playback.replaced or not all(span.never_changes for span in spans)
        }

    def head_at(self, call: int) -> CheckedOut:
        return self.heads[bisect_right(self.heads, call, key=lambda head: head.first_call) - 1]

    def changed_by(self, call: int) -> Collection[str]:
        return self._changed.get(call, ())

    def last_change_before(self, call: int, path: str | None = None) -> int:
        """The latest earlier call that changed the file, or any file. It is 0 if none did."""
        calls = (n for n, paths in self._changed.items() if path is None or path in paths)
        return max((n for n in calls if n < call), default=0)

    def is_named_by(self, call: int, path: str) -> bool:
        """Whether the call shows or changes the file in this checkout."""
        events = (event for span in self._spans.get(path, ()) for event in span.events)
        return path in self.changed_by(call) or any(event.call == call for event in events)

    def file_at(self, path: str, call: int) -> FileAtCall:
        """One file just before a call."""
        evidence = self._evidence
        if span := self._span_at(path, call):
            return span.at(call, evidence.record.change_cost, with_hindsight=True)
        if blob := evidence.repository.files(self.head_at(call).commit).get(path):
            return FileAtCall(evidence.blobs.text(blob) if stat.S_ISREG(blob.mode) else None)
        working = evidence.working
        return FileAtCall(working.text(path) if working.is_untracked(path) else None)

    def paths_at(self, call: int) -> set[str]:
        """The files just before a call, less the ignored ones that the session did not name."""
        stored = self._evidence.repository.files(self.head_at(call).commit)
        paths = {path for path, blob in stored.items() if stat.S_ISREG(blob.mode)}
        paths = (paths | self._evidence.working.unignored) - self._spans.keys()
        return paths | {path for path in self._spans if self.file_at(path, call).text is not None}

    def doubt_about(self, path: str, call: int) -> str:
        head, working = self.head_at(call), self._evidence.working
        if doubt := self.file_at(path, call).doubt or self._unconfirmed[head].get(path):
            return doubt
        is_todays = working.is_untracked(path) and not self.last_change_before(call, path)
        time = self._evidence.record.time_of(call)
        if is_todays and time and working.has(path) and working.modified(path) > time:
            return "it was changed after the call"
        return ""

    def _span_at(self, path: str, call: int) -> FileSpan | None:
        spans = self._spans.get(path, ())
        place = bisect_left(spans, call, key=lambda span: span.start)
        return spans[place - 1] if place else None

    def state_at(self, call: int, *, with_hindsight: bool) -> CheckoutState:
        """The files just before a call. See `FileSpan.at` for `with_hindsight`."""
        evidence, head = self._evidence, self.head_at(call)
        stored = evidence.repository.files(head.commit)
        changed: dict[str, str | None] = {}
        unknown, rests_on_later_calls = dict(self._unconfirmed[head]), False
        for path, spans in self._changing.items():
            if not (place := bisect_left(spans, call, key=lambda span: span.start)):
                continue
            text, doubt, is_hindsight = spans[place - 1].at(
                call, evidence.record.change_cost, with_hindsight=with_hindsight
            )
            if not self._is_there_already(path, text, stored):
                changed[path] = text
            rests_on_later_calls |= is_hindsight
            if doubt:
                unknown[path] = doubt
        for path, name in self._renamed_in_case(call):
            if path in stored or changed.get(path) is not None:
                text = changed[path] if path in changed else evidence.blobs.text(stored[path])
                changed |= {path: None, name: text}
        return CheckoutState(TreeState(head.commit, changed), unknown, rests_on_later_calls)

    def _is_there_already(self, path: str, text: str | None, stored: Mapping[str, Blob]) -> bool:
        """Whether the commit, or a link to the user's folder, gives the file this text."""
        if path in stored:
            return text == self._evidence.blobs.text(stored[path])
        return path in self._untracked and text == self._untracked[path]

    def _unconfirmed_files(self, head: CheckedOut) -> dict[str, str]:
        """The files that the repository lacks, and a later commit's changes that no call shows."""
        files = self._evidence.repository.files
        missing = (path for path, blob in files(head.commit).items() if blob.size is None)
        unknown = dict.fromkeys(missing, "this clone lacks its contents")
        if not head.older:
            return unknown
        paths = {path for path, _ in files(head.older).items() ^ files(head.commit).items()}
        confirmed = {path for path, spans in self._spans.items() if spans[0].is_confirmed}
        return unknown | dict.fromkeys(
            paths - confirmed, "it comes from a commit that was made later"
        )

    def _renamed_in_case(self, call: int) -> Iterator[tuple[str, str]]:
        """Each file that other searches, by the end of this turn, listed in another case."""
        turn_start = self._evidence.record.turn_start
        for path, listings in self._spellings.items():
            names = [name for n, name in listings if n != call and turn_start(n) <= call]
            if names and names[-1] != path:
                yield path, names[-1]

    def _weigh_contradicted_files(self) -> None:
        evidence = self._evidence
        contradicted = {
            path: spans
            for path, spans in self._spans.items()
            if any(span.is_contradicted for span in spans)
        }
        versions = self._versions_in_git(list(contradicted))
        for path, spans in contradicted.items():
            stored, today = versions.pop(path, ()), evidence.working.text(path)
            for before, span in zip([None, *spans], spans, strict=False):
                if span.is_contradicted:
                    carried = [before.latest] if before else []
                    texts = [*self._diffed_texts(span), *carried, *stored, today, None]
                    span.weigh(dict.fromkeys(texts), evidence.record.change_cost)

    def _versions_in_git(self, paths: Sequence[str]) -> dict[str, list[str]]:
        """The texts that each file has in commits from around the session, likeliest first.

        Work that was not committed at the time is most often in one of the next commits.
        """
        if not paths:
            return {}
        evidence, start = self._evidence, self._evidence.record.start or 0
        commits = sorted(evidence.branches.near_commits, key=lambda c: c.author_time < start)
        changes = evidence.repository.changes(((commit.id, "") for commit in commits), paths)
        found: dict[str, dict[str, None]] = {}
        for commit in commits:
            for path, blob in changes.get(commit.id, {}).items():
                if blob:
                    found.setdefault(path, {})[blob] = None
        versions = {path: list(blobs)[:_MOST_VERSIONS] for path, blobs in found.items()}
        texts = dict(evidence.blobs.each_once(chain.from_iterable(versions.values())))
        return {path: [texts[b] for b in blobs if b in texts] for path, blobs in versions.items()}

    def _diffed_texts(self, span: FileSpan) -> Iterator[str]:
        """The texts that `git diff` described: as stored since, or made from its hunks."""
        evidence = self._evidence
        diffs = [
            e.observation
            for e in span.events
            if isinstance(e.observation, DiffOutput) and not e.is_reply
        ]
        names = (name for diff in diffs for name in (diff.blob, diff.base_blob))
        blobs = evidence.repository.find(names, "blob")
        for diff in diffs:
            name = blobs.get(diff.blob) or blobs.get(diff.base_blob)
            text = evidence.blobs.text(Blob(name)) if name else ""
            if text is not None and diff.blob not in blobs:
                text = diff.hunks.apply(text)
            if text is not None and diff.fits(text):
                yield text
