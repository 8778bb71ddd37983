"""Plays a session's changes over its commits, and notes what happened to each file."""

import os
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.sessions.trees.git.repository import LINK_MODE, Blob
from grepglass.search.sessions.trees.git.working_folder import is_safe_name
from grepglass.search.sessions.trees.history.evidence import FileEvidence
from grepglass.search.sessions.trees.history.file_history import FileSpan
from grepglass.search.sessions.trees.history.head import CheckedOut
from grepglass.search.sessions.trees.record.events import (
    ChangedUnseen,
    Committed,
    Copied,
    Edited,
    HeadMoved,
    HeadSeen,
    ListedAsChanged,
    Observed,
    ProgramRan,
    Prompted,
    RecordEvent,
    Removed,
    Restored,
    Stashed,
    Unstashed,
    Written,
)
from grepglass.search.sessions.trees.record.observations import DifferentFrom, SomeLines, WholeText
from grepglass.search.sessions.trees.record.session_record import RecordEntry
from grepglass.search.sessions.trees.record.text_edits import Appending, TextEdit

_MOST_LINKS = 8


class Playback:
    """Plays a checkout's entries in order, and notes each file's events in its spans."""

    def __init__(self, evidence: FileEvidence, heads: Sequence[CheckedOut]) -> None:
        self.spans: dict[str, list[FileSpan]] = {}
        self.replaced: set[str] = set()
        """The files that were at some time given another whole text than their commit has."""
        self.untracked: dict[str, str | None] = {}
        """Today's text of each file that starts as it is in the user's folder."""
        self.spellings: dict[str, list[tuple[int, str]]] = {}
        """Where case does not matter: the calls that listed each file, and how they spelled it."""
        self.changed: dict[int, set[str]] = {}
        """The files that each call changed itself, and not by moving HEAD."""
        self.suspected: dict[int, set[str]] = {}
        """The files that each call may have changed, or may only have read."""
        self._names_in_lower_case: dict[str, str] = {}
        self._evidence, self._coming_heads = evidence, list(heads[1:])
        self._commit = heads[0].commit
        self._files = evidence.files_of(self._commit)
        self._stored_since: dict[str, int] = {}
        """The call that last moved HEAD to another version of a file."""
        self._committed: dict[str, str | None] = {}
        """What the agent has committed, where the repository lacks those commits."""
        self._left_on_branches: dict[str, dict[str, str | None]] = {}
        self._stashes: list[dict[str, tuple[str | None, str | None]]] = []
        self._branch, self._call = "", 0
        self._wanted: set[str] = set()
        self._touched: set[str] = set()
        """The files that the entry being played has changed."""

    def play(self, entries: Sequence[RecordEntry]) -> None:
        evidence = self._evidence
        self._wanted = {event.path for _, event, _ in entries if not _shows_only_a_name(event)}
        self._load(self._stored)
        self._take_uncommitted_changes([e for _, e, _ in entries if isinstance(e, Copied)])
        for call, event, is_reply in entries:
            self._follow_head(call)
            self._call = call
            self._touched.clear()
            if isinstance(event, HeadMoved | Committed | Stashed | Unstashed | Restored):
                self._play_git(event)
            elif isinstance(event, ProgramRan | Prompted | HeadSeen):
                continue
            elif path := self._behind_links(event.path, is_removal=isinstance(event, Removed)):
                if evidence.record.folder.ignores_case:
                    path = self._note_spelling(path, event)
                self._play_on_file(path, event, is_reply)
            if self._touched and not isinstance(event, HeadMoved):
                is_suspected = isinstance(event, ChangedUnseen) and event.may_be_only_read
                noted = self.suspected if is_suspected else self.changed
                noted.setdefault(call, set()).update(self._touched)
        self._follow_head(max((head.first_call for head in self._coming_heads), default=0))

    def _take_uncommitted_changes(self, copies: Sequence[Copied]) -> None:
        """A file keeps its time when it is moved, so one that the session moved only looks old."""
        files = self._evidence.checked_out
        is_another_checkouts = files.is_sessions_own and not self._evidence.is_this_checkout
        if is_another_checkouts or not files.uncommitted_at_start(self._commit):
            return
        moved = {f"{copy.path}/{os.path.basename(copy.source)}" for copy in copies}
        for place in (copy.path for copy in copies):
            if place in self._stored or not any(_is_at(path, place) for path in self._stored):
                moved.add(place)
        for path, text in files.uncommitted_at_start(self._commit).items():
            if not any(_is_at(path, os.path.normpath(place)) for place in moved):
                self._replace(path, text, is_written=False)

    @property
    def _stored(self) -> Mapping[str, Blob]:
        return self._files.blobs

    def _note_spelling(self, path: str, event: RecordEvent) -> str:
        """Give the name under which the file is known. Only a search shows its true name."""
        names = self._names_in_lower_case
        if not names:
            names |= {name.lower(): name for name in self._stored}
        known = path if path in self._stored else names.setdefault(path.lower(), path)
        observation = event.observation if isinstance(event, Observed) else None
        if isinstance(observation, SomeLines) and not observation.are_whole:
            self.spellings.setdefault(known, []).append((self._call, path))
        return known

    def _play_on_file(self, path: str, event: RecordEvent, is_reply: bool) -> None:
        match event:
            case Observed() if self._is_taken_as_it_is(path, event):
                pass
            case Observed(_, observation):
                self._span(path).add_observation(self._call, observation, is_reply=is_reply)
            case ListedAsChanged():
                self._span(path).add_observation(
                    self._call, DifferentFrom(self._committed_text(path))
                )
            case Edited(_, edit):
                self._edit(path, edit)
            case Written(_, text):
                self._write(path, text)
            case Removed() if path == ".":
                pass  # To remove a whole checkout is to tidy up, and not to change the project.
            case Removed():
                for each in self._files_at(path):
                    self._replace(each, None)
            case ChangedUnseen(_, only_if_present):
                for each in self._files_at(path) or ([] if only_if_present else [path]):
                    self._span(each).add_unseen_change(self._call)
                    self._touched.add(each)
            case Copied(_, source, is_move):
                self._copy(source, path, is_move)

    def _is_taken_as_it_is(self, path: str, event: Observed) -> bool:
        """Whether there is no need to load a file that was seen, or no way to."""
        if path in self.spans:
            return False
        if path in self._stored:
            return _shows_only_a_name(event)
        working = self._evidence.working
        if not (self._evidence.is_todays(path, self._files) and working.has(path)):
            return False
        return _shows_only_a_name(event) or working.text(path) is None

    def _play_git(self, event: HeadMoved | Committed | Stashed | Unstashed | Restored) -> None:
        match event:
            case HeadMoved(_, revision, branch, keeps_files):
                if branch and revision:
                    self._left_on_branches[self._branch] = dict(self._committed)
                if revision and not keeps_files:
                    self._drop_commits(self._left_on_branches.get(branch, {}) if branch else {})
                self._branch = branch or self._branch
                self._follow_head(self._call + 1, keeps_files=keeps_files)
            case Committed():
                self._committed |= {path: self._span(path).latest for path in self._modified()}
            case Stashed():
                tracked = [path for path in self._modified() if self._is_tracked(path)]
                stash = {p: (self._committed_text(p), self._span(p).latest) for p in tracked}
                self._stashes.append(stash)
                for path, (committed, _) in stash.items():
                    self._replace(path, committed)
            case Unstashed() if self._stashes:
                for path, (committed, text) in self._stashes.pop().items():
                    needs_merging = self._span(path).latest != committed
                    self._replace(path, text)
                    if needs_merging:
                        self._span(path).add_unseen_change(self._call)
            case Restored(place, revision):
                self._restore(place, revision)

    def _follow_head(self, call: int, *, keeps_files: bool = False) -> None:
        """Move to each commit that was checked out by the start of `call`."""
        while self._coming_heads and self._coming_heads[0].first_call <= call:
            head = self._coming_heads.pop(0)
            self._call = head.first_call - 1
            files = self._evidence.files_of(head.commit)
            old, new = self._stored, files.blobs
            moved = {path for path, _ in old.items() ^ new.items()}
            self._load(new)
            modified = set(self._modified()) | self._committed.keys()
            for path in moved & self.spans.keys():
                span, text = self._span(path), self._text_of(new.get(path))
                was_merged = path in modified and not WholeText(text).fits(span.latest)
                self.spans[path].append(FileSpan(self._call, text))
                if was_merged and keeps_files:
                    self._replace(path, span.latest, is_written=False)
                elif was_merged:
                    self._span(path).add_unseen_change(self._call)
                self._committed.pop(path, None)
            self._files = files
            self._stored_since |= dict.fromkeys(moved, self._call)

    def _drop_commits(self, others: Mapping[str, str | None]) -> None:
        """Leave the agent's own commits behind, for another branch's."""
        before, self._committed = self._committed, dict(others)
        for path in before.keys() | others.keys():
            self._replace(path, self._committed_text(path))

    def _restore(self, place: str, revision: str) -> None:
        if not revision:
            for path in list(filter(self._is_tracked, self.spans)):
                if _is_at(path, place):
                    self._replace(path, self._committed_text(path))
            return
        evidence = self._evidence
        commit = evidence.branches.tip(revision, evidence.record.time_of(self._call))
        if not (commit or revision.startswith("HEAD")):
            commit = evidence.repository.find([revision]).get(revision)
        files = evidence.files_of(commit).blobs if commit else self._stored
        for path in [path for path in files if _is_at(path, place)]:
            if not commit:
                self._span(path).add_unseen_change(self._call)
            elif path in self.spans or files[path] != self._stored.get(path):
                self._replace(path, self._text_of(files[path]))

    def _edit(self, place: str, edit: TextEdit) -> None:
        for path in self._files_at(place) if _is_glob(place) else [place]:
            if isinstance(edit, Appending) and self._span(path).latest is None:
                self._write(path, edit.text)
            else:
                self._span(path).add_edit(self._call, edit)
                self._touched.add(path)

    def _write(self, path: str, text: str | None) -> None:
        if path not in self.spans and path not in self._stored:
            # If the user's folder has the file today, it is this one, and was not there before.
            self.spans[path] = [FileSpan(0, None)]
        self._replace(path, text)

    def _copy(self, source: str, target: str, is_move: bool) -> None:
        files = self._files_at(source)
        is_into_folder = any(path != target for path in self._files_at(target))
        if not files and not is_into_folder:
            self._span(target).add_unseen_change(self._call)
        for path in files:
            named = next(up for up in (path, *ancestors(path)) if _is_named(up, source))
            folder = f"{target}/{os.path.basename(named)}" if is_into_folder else target
            if is_safe_name(copy := os.path.normpath(folder + path[len(named) :])):
                self._write(copy, self._span(path).latest)
                if self._span(path).has_unseen_change:
                    self._span(copy).add_unseen_change(self._call)
            if is_move:
                self._replace(path, None)

    def _replace(self, path: str, text: str | None, *, is_written: bool = True) -> None:
        self._span(path)
        self.spans[path].append(FileSpan(self._call, text, is_written))
        self.replaced.add(path)
        self._touched.add(path)

    def _span(self, path: str) -> FileSpan:
        if path not in self.spans:
            working = self._evidence.working
            if self._evidence.is_todays(path, self._files):
                text = self.untracked[path] = working.text(path)
            else:
                text = self._text_of(self._stored.get(path))
            start = self._stored_since.get(path, 0)
            self.spans[path] = [FileSpan(start, text)]
        return self.spans[path][-1]

    def _files_at(self, place: str) -> list[str]:
        """The files that exist now at a path, under it, or where a glob leads."""
        known = self.spans.keys() | self._stored.keys()
        if place in known:
            return [place] if self._span(place).latest is not None else []
        found = sorted(path for path in known if _is_at(path, place))
        self._evidence.blobs.load(self._stored[path] for path in found if path in self._stored)
        return [path for path in found if self._span(path).latest is not None]

    def _modified(self) -> list[str]:
        return [
            path
            for path, spans in self.spans.items()
            if spans[-1].latest != self._committed_text(path)
            and (path in self._stored or path in self.replaced or spans[-1].initial is None)
        ]

    def _is_tracked(self, path: str) -> bool:
        return path in self._stored or path in self._committed

    def _committed_text(self, path: str) -> str | None:
        if path in self._committed:
            return self._committed[path]
        return self._text_of(self._stored.get(path))

    def _text_of(self, blob: Blob | None) -> str | None:
        return self._evidence.blobs.text(blob) if blob else None

    def _load(self, files: Mapping[str, Blob]) -> None:
        self._evidence.blobs.load(files[path] for path in self._wanted & files.keys())

    def _behind_links(self, path: str, *, is_removal: bool) -> str | None:
        """The file that a path leads to through the commit's links. None if that is outside."""
        for _ in range(_MOST_LINKS):
            parts = ancestors(path) if is_removal else (path, *ancestors(path))
            links = (p for p in parts if p in self._stored and self._stored[p].mode == LINK_MODE)
            if (link := next(links, None)) is None:
                return path if path == "." or is_safe_name(path) else None
            target = os.path.join(os.path.dirname(link), self._text_of(self._stored[link]) or "")
            path = os.path.normpath(target + path[len(link) :])
        return None


def _shows_only_a_name(event: RecordEvent) -> bool:
    return isinstance(event, Observed) and event.is_only_a_name


def _is_at(path: str, place: str) -> bool:
    """Whether `place`, which may be a glob, names the file or a folder above it."""
    if place == "." or is_under(path, place):
        return True
    return _is_glob(place) and any(_is_named(up, place) for up in (path, *ancestors(path)))


def _is_glob(place: str) -> bool:
    return "*" in place or "?" in place


def _is_named(path: str, place: str) -> bool:
    is_as_deep = path.count("/") == place.count("/")
    return (path or ".") == place or (is_as_deep and fnmatchcase(path, place))
