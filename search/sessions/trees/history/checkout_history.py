"""The files of one checkout at each call: a commit, and how they differed from it."""

import stat
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from grepglass.search.sessions.trees.git.repository import SUBMODULE_MODE, Blob
from grepglass.search.sessions.trees.history.evidence import FileEvidence
from grepglass.search.sessions.trees.history.file_history import FileAtCall, FileSpan
from grepglass.search.sessions.trees.history.head import CheckedOut
from grepglass.search.sessions.trees.history.playback import Playback
from grepglass.search.sessions.trees.private_copy import TreeState
from grepglass.search.sessions.trees.record.events import ProgramRan, Writing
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
        self.heads, self.evidence = heads, evidence
        playback = Playback(evidence, heads)
        playback.play(entries)
        self._spans, self._untracked = playback.spans, playback.untracked
        self._changed, self._suspected = playback.changed, playback.suspected
        self._spellings = {
            path: listings
            for path, listings in playback.spellings.items()
            if any(name != path for _, name in listings)
        }
        self._weigh_contradicted_files()
        self.programs = [(call, ran) for call, ran, _ in entries if isinstance(ran, ProgramRan)]
        self._changing = [
            path
            for path, spans in self._spans.items()
            if path in playback.replaced or not all(span.never_changes for span in spans)
        ]

    def head_at(self, call: int) -> CheckedOut:
        return self.heads[bisect_right(self.heads, call, key=lambda head: head.first_call) - 1]

    def changed_by(self, call: int) -> Collection[str]:
        """A file that a script may only have read counts if a later call shows another text."""
        confirmed = (p for p in self._suspected.get(call, ()) if self._differs_after(p, call))
        return {*self._changed.get(call, ()), *confirmed}

    def last_change_before(self, call: int, path: str | None = None) -> int:
        """The latest earlier call that may have changed the file, or any file. Otherwise 0."""
        writes = chain(self._changed.items(), self._suspected.items())
        calls = (n for n, paths in writes if path is None or path in paths)
        return max((n for n in calls if n < call), default=0)

    def is_named_by(self, call: int, path: str) -> bool:
        """Whether the call shows or changes the file in this checkout."""
        events = (event for span in self._spans.get(path, ()) for event in span.events)
        is_written = any(path in own.get(call, ()) for own in (self._changed, self._suspected))
        return is_written or any(event.call == call for event in events)

    def is_known(self, path: str, call: int) -> bool:
        """Whether the commit or the log says anything of a file."""
        return (
            path in self._spans or path in self.evidence.files_of(self.head_at(call).commit).blobs
        )

    def is_written(self, path: str) -> bool:
        return any(span.is_written for span in self._spans.get(path, ()))

    def calls_confirming(self, path: str, call: int) -> list[int]:
        """The calls, earlier or later, that bear out our account of the file at this one."""
        return span.calls_confirming if (span := self._span_at(path, call)) else []

    def programs_reaching(self, path: str, least: Writing) -> list[int]:
        """The calls that ran a program which is at least that likely to have changed the file."""
        return [call for call, ran in self.programs if ran.writing >= least and ran.reaches(path)]

    @cached_property
    def has_ignore_rules(self) -> bool:
        """Whether the first commit has files that git does not hold, or rules that expect some."""
        files = self.evidence.repository.files(self.heads[0].commit).items()
        return any(p.endswith(".gitignore") or blob.mode == SUBMODULE_MODE for p, blob in files)

    def file_at(self, path: str, call: int, *, with_hindsight: bool = True) -> FileAtCall:
        """One file just before a call. See `FileSpan.at` for `with_hindsight`."""
        evidence = self.evidence
        if span := self._span_at(path, call):
            had_chance = evidence.record.had_chance_to_change
            picks = not evidence.is_commit_given
            return span.at(call, had_chance, with_hindsight=with_hindsight, reply_picks=picks)
        files = evidence.files_of(self.head_at(call).commit)
        if blob := files.blobs.get(path):
            if not stat.S_ISREG(blob.mode):
                return FileAtCall(None)
            # Reading the user's file is far quicker than asking git.
            is_at_hand = not evidence.blobs.has(blob) and evidence.checked_out.has(path, blob)
            today = evidence.working.text(path) if is_at_hand else None
            return FileAtCall(evidence.blobs.text(blob) if today is None else today)
        return FileAtCall(evidence.working.text(path) if evidence.is_todays(path, files) else None)

    def texts_from(self, path: str, call: int) -> list[str | None]:
        """A file's text just before a call, and as the session left it on that commit."""
        moves = (head.first_call - 1 for head in self.heads if head.first_call > call)
        last = next(moves, self.evidence.record.moment(None))
        return [self.file_at(path, call).text, self.file_at(path, last).text]

    def paths_at(self, call: int) -> list[str]:
        """The files just before a call, less the ignored ones that the session did not name.

        They keep git's order. Sorting a shuffled 100,000 would hold up every other thread.
        """
        evidence = self.evidence
        commit = self.head_at(call).commit
        stored, files = evidence.repository.files(commit), evidence.files_of(commit)
        regular = (path for path, blob in stored.items() if stat.S_ISREG(blob.mode))
        tracked = (path for path in regular if path not in files.left_out)
        paths = dict.fromkeys(chain(tracked, evidence.working.unignored, self._spans))
        return [p for p in paths if p not in self._spans or self.file_at(p, call).text is not None]

    def _differs_after(self, path: str, call: int) -> bool:
        text, span = self.file_at(path, call).text, self._span_at(path, call)
        later = (event for event in span.events if event.call > call) if span else ()
        shown = next((event.observation for event in later if not event.is_unseen_change), None)
        return text != self.file_at(path, call + 1).text or bool(shown and not shown.fits(text))

    def _span_at(self, path: str, call: int) -> FileSpan | None:
        spans = self._spans.get(path, ())
        place = bisect_left(spans, call, key=lambda span: span.start)
        return spans[place - 1] if place else None

    def state_at(self, call: int, *, with_hindsight: bool) -> CheckoutState:
        """The files just before a call. See `FileSpan.at` for `with_hindsight`."""
        evidence, head = self.evidence, self.head_at(call)
        files = evidence.files_of(head.commit)
        stored, unknown, rests_on_later_calls = files.blobs, dict(files.unknown), False
        changed: dict[str, str | None] = {}
        for path in (path for path in self._changing if self._span_at(path, call)):
            text, doubt, is_hindsight = self.file_at(path, call, with_hindsight=with_hindsight)
            if not self._is_there_already(path, text, stored):
                changed[path] = text
            rests_on_later_calls |= is_hindsight
            if doubt:
                unknown[path] = doubt
        for path, name in self._renamed_in_case(call):
            if path in stored or changed.get(path) is not None:
                text = changed[path] if path in changed else evidence.blobs.text(stored[path])
                changed |= {path: None, name: text}
        links = evidence.working.untracked | files.linked
        state = TreeState(head.commit, files, changed, links)
        return CheckoutState(state, unknown, rests_on_later_calls)

    def differences_under(self, places: Collection[str], call: int) -> set[tuple[str, FileAtCall]]:
        """How the files under some paths differ from the commit's, with hindsight or without."""
        stored = self.evidence.files_of(self.head_at(call).commit).blobs
        prefixes = tuple("" if place == "." else f"{place}/" for place in places)
        files = (
            (path, self.file_at(path, call, with_hindsight=with_hindsight))
            for path in self._changing
            if f"{path}/".startswith(prefixes)
            for with_hindsight in (True, False)
        )
        return {(p, f) for p, f in files if not self._is_there_already(p, f.text, stored)}

    def _is_there_already(self, path: str, text: str | None, stored: Mapping[str, Blob]) -> bool:
        """Whether the commit, or a link to the user's folder, gives the file this text."""
        if path in stored:
            return text == self.evidence.blobs.text(stored[path])
        return path in self._untracked and text == self._untracked[path]

    def _renamed_in_case(self, call: int) -> Iterator[tuple[str, str]]:
        """Each file that other searches, by the end of this turn, listed in another case."""
        turn_start = self.evidence.record.turn_start
        for path, listings in self._spellings.items():
            names = [name for n, name in listings if n != call and turn_start(n) <= call]
            if names and names[-1] != path:
                yield path, names[-1]

    def _weigh_contradicted_files(self) -> None:
        evidence = self.evidence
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
                    span.weigh(dict.fromkeys(texts), evidence.record.had_chance_to_change)

    def _versions_in_git(self, paths: Sequence[str]) -> dict[str, list[str]]:
        """The texts that each file has in commits from around the session, likeliest first.

        Work that was not committed at the time is most often in one of the next commits.
        """
        if not paths:
            return {}
        evidence, start = self.evidence, self.evidence.record.start or 0
        commits = sorted(evidence.branches.near_commits, key=lambda c: c.author_time < start)
        changes = evidence.repository.changes(((commit.id, "") for commit in commits), paths)
        found: dict[str, dict[str, None]] = {}
        for commit in commits:
            for path, blob in changes.get(commit.id, {}).items():
                if blob:
                    found.setdefault(path, {})[blob] = None
        versions = {path: list(map(Blob, ids))[:_MOST_VERSIONS] for path, ids in found.items()}
        evidence.blobs.load(chain.from_iterable(versions.values()))
        texts = {path: map(evidence.blobs.text, blobs) for path, blobs in versions.items()}
        return {path: [text for text in own if text is not None] for path, own in texts.items()}

    def _diffed_texts(self, span: FileSpan) -> Iterator[str]:
        """The texts that `git diff` described: as stored since, or made from its hunks."""
        evidence = self.evidence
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
