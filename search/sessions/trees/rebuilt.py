"""The files as they were at each call, rebuilt from a git repository and the session's log."""

import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from grepglass.search.backends.runner import Runner
from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.logs.session import Session
from grepglass.search.pipeline.params import Role
from grepglass.search.scope.roots import Roots, is_under
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.files import CommitUsed, FilesAtCall, for_reading
from grepglass.search.sessions.trees.git.blobs import BlobTexts
from grepglass.search.sessions.trees.git.branches import Branches
from grepglass.search.sessions.trees.git.repository import Repository
from grepglass.search.sessions.trees.git.working_folder import WorkingFolder
from grepglass.search.sessions.trees.history.checkout_history import CheckoutHistory
from grepglass.search.sessions.trees.history.head import HeadFinder
from grepglass.search.sessions.trees.history.playback import FileEvidence
from grepglass.search.sessions.trees.history.worktrees import other_checkouts
from grepglass.search.sessions.trees.private_copy import PrivateCopy, TreeState, is_safe_name
from grepglass.search.sessions.trees.record.events import (
    ChangedUnseen,
    Copied,
    Prompted,
    RecordEvent,
    Removed,
)
from grepglass.search.sessions.trees.record.observations import is_masked
from grepglass.search.sessions.trees.record.session_record import (
    RecordEntry,
    SessionRecord,
    record_of,
)
from grepglass.search.temporary import TemporaryFolder
from grepglass.search.words import counted

_BRANCH_IN_A_PATH = re.compile(r"""[\s'"](?!HEAD\b)(\w[\w./-]*)[~^\d]*:[\w.]""")
"""As in `git show main:a.py`."""


class Rebuilder:
    """The repository behind a root, and the temporary folders in which its past is rebuilt."""

    def __init__(self, roots: Roots, top: str, start: str | None) -> None:
        """`start` is the commit that the user named for the start of the session."""
        self.roots, self.top, self.start = roots, top, start
        self.inner = os.path.relpath(roots.cwd, top)
        self._resources, self._lock = ExitStack(), threading.Lock()
        self._moving: tuple[PrivateCopy, Engine] | None = None
        self._lasting: list[tuple[TreeState, PrivateCopy, Engine]] = []

    def close(self) -> None:
        self._resources.close()

    def moving_engine(self, state: TreeState, evidence: FileEvidence, time: float | None) -> Engine:
        """The one engine whose files change each time that this is called."""
        copy, engine = self._moving or (self._new_copy(), None)
        copy.move_to(state, evidence.repository, evidence.working, time)
        self._moving = copy, engine or self._engine_on(copy, evidence.working)
        return self._moving[1]

    def lasting_engine(
        self, state: TreeState, evidence: FileEvidence, time: float | None
    ) -> Engine:
        with self._lock:
            for known, _, engine in self._lasting:
                if known == state:
                    return engine
            copy = self._new_copy()
            if self._lasting:
                copy.start_from(self._lasting[-1][1])
            copy.move_to(state, evidence.repository, evidence.working, time)
            self._lasting.append((state, copy, self._engine_on(copy, evidence.working)))
            return self._lasting[-1][2]

    def _new_copy(self) -> PrivateCopy:
        folder = self._resources.enter_context(TemporaryFolder()).path
        return PrivateCopy(str(folder), self.inner)

    def _engine_on(self, copy: PrivateCopy, working: WorkingFolder) -> Engine:
        roots = Roots([os.path.join(copy.top, self.inner)], self.roots.prefix, trusted=True)
        roots.mounts, roots.ignores_case = copy.mounts, self.roots.ignores_case
        if working.untracked:
            roots = roots.widened(self.roots.folders[0])
        return self._resources.enter_context(Engine(roots))


@dataclass(frozen=True, slots=True)
class RebuiltTree:
    """Gives each call of one session the files as they were."""

    folder: LogFolder
    _calls: Sequence[AuditedCall]
    _rebuilder: Rebuilder
    _evidence: FileEvidence
    _histories: Mapping[str, CheckoutHistory]
    """By each checkout's folder, the session's own first."""

    @property
    def commits(self) -> tuple[CommitUsed, ...]:
        own = self.folder.absolute(".")
        return tuple(
            CommitUsed(head.commit, head.first_call, head.reason, None if folder == own else folder)
            for folder, history in self._histories.items()
            for head in history.heads
        )

    @property
    def description(self) -> str:
        first, *later = self.commits
        text = f"{self._rebuilder.roots.cwd} as it was, from {first.commit[:12]} ({first.reason})"
        return f"{text} and {counted(len(later), 'other commit')}" if later else text

    def text_of(self, path: str, before: int | None) -> str | None:
        if not (name := self._name_from_top(path)):
            return None
        call = self._evidence.record.moment(before)
        return for_reading(self._history_of_file(name, call).file_at(name, call).text)

    def paths(self, before: int | None) -> Sequence[str]:
        call = self._evidence.record.moment(before)
        names = self._history_at(call).paths_at(call)
        return sorted(filter(None, map(self._name_from_folder, names)))

    def doubt_about(self, path: str, before: int | None) -> str:
        if not (name := self._name_from_top(path)):
            return "it is outside the repository"
        call = self._evidence.record.moment(before)
        return self._history_of_file(name, call).doubt_about(name, call)

    def changed_by(self, call: int) -> Sequence[str]:
        names = {name for history in self._histories.values() for name in history.changed_by(call)}
        return sorted(filter(None, map(self._name_from_folder, names)))

    def files_at(self, before: int | None, cancel: CancelToken) -> FilesAtCall:
        call = self._evidence.record.moment(before)
        return self._files(self._history_at(call), call, {}, cancel, True, True)

    def files_for(
        self, call: AuditedCall, cancel: CancelToken, *, is_lasting: bool, with_hindsight: bool
    ) -> FilesAtCall:
        record = self._evidence.record
        number = call.number + 1 if call.number in record.changes_come_first else call.number
        refs = self._branches_named_in(call.command, record.time_of(call.number))
        history = self._history_for(call)
        return self._files(history, number, refs, cancel, is_lasting, with_hindsight)

    def _files(
        self,
        history: CheckoutHistory,
        number: int,
        refs: Mapping[str, str],
        cancel: CancelToken,
        is_lasting: bool,
        with_hindsight: bool,
    ) -> FilesAtCall:
        rebuilder, record = self._rebuilder, self._evidence.record
        state, unknown, rests_on_later_calls = history.state_at(
            number, with_hindsight=with_hindsight
        )
        time, state = record.time_of(number), replace(state, refs=refs)
        repository = replace(self._evidence.repository, cancel=cancel)
        make = rebuilder.lasting_engine if is_lasting else rebuilder.moving_engine
        engine = make(state, replace(self._evidence, repository=repository), time)
        unknown = {os.path.relpath(path, rebuilder.inner): why for path, why in unknown.items()}
        head = history.head_at(number)
        dated_by = rebuilder.roots.cwd if head.is_later and not head.older else None
        return FilesAtCall(
            engine,
            time,
            state.commit,
            unknown,
            rests_on_later_calls,
            dated_by,
            record.last_writer_before(number),
        )

    def _name_from_top(self, path: str) -> str | None:
        name = os.path.normpath(os.path.join(self._rebuilder.inner, path))
        return name if is_safe_name(name) else None

    def _name_from_folder(self, name: str) -> str | None:
        inner = self._rebuilder.inner
        return name if inner == "." else name[len(inner) + 1 :] if is_under(name, inner) else None

    def _history_at(self, call: int) -> CheckoutHistory:
        """The checkout that the call looks at or edits, or else the one that was changed last."""
        for own in self._calls[call - 1 : call]:
            if own.kind or own.logged.edited:
                return self._history_for(own)
        return max(self._histories.values(), key=lambda history: history.last_change_before(call))

    def _history_of_file(self, name: str, call: int) -> CheckoutHistory:
        """The checkout that last changed the file, unless the call turns to another's copy."""
        latest = max(self._histories.values(), key=lambda h: h.last_change_before(call, name))
        changed_at = latest.last_change_before(call, name)
        if changed_at and changed_at == call - 1:
            return latest
        current = self._history_at(call)
        return latest if changed_at and not current.is_named_by(call, name) else current

    def _history_for(self, call: AuditedCall) -> CheckoutHistory:
        folder = self.folder
        if len(self._histories) > 1:
            cwd = folder.absolute(call.values.get(Role.WORKDIR) or ".", call.logged.cwd)
            for path in (*call.request.paths, *call.logged.edited, "."):
                if inside := folder.split(folder.absolute(path, cwd)):
                    return self._histories[inside[0]]
        return self._histories[folder.absolute(".")]

    def _branches_named_in(self, line: str, time: float | None) -> dict[str, str]:
        names = _BRANCH_IN_A_PATH.findall(line) if "git" in line else ()
        branches = self._evidence.branches
        tips = {name: branches.tip(name, time) for name in names if branches.has(name)}
        return {name: commit for name, commit in tips.items() if commit}


def rebuild(
    rebuilder: Rebuilder, session: Session, calls: Sequence[AuditedCall], cancel: CancelToken
) -> RebuiltTree:
    """Work out the files at each call. None is written until a call asks for them."""
    # The result goes on using the repository, long after `cancel` may have been used up.
    repository = Repository(rebuilder.top, CancelToken())
    with cancel.on_cancel(repository.cancel.cancel):
        folder = LogFolder(session.cwd or rebuilder.roots.cwd)
        runner = Runner(rebuilder.roots, repository.cancel)
        record = record_of(session, calls, rebuilder.inner, runner)
        branches = Branches(repository, record.start, record.end)
        working = WorkingFolder(repository, rebuilder.inner)
        evidence = FileEvidence(repository, branches, BlobTexts(repository), working, record)
        named = _named_commit(rebuilder, session, repository)
        likely = next(iter(named), None) or branches.tip("HEAD", record.start) or "HEAD"
        own = folder.absolute(".")
        folder = LogFolder(folder.path, other_checkouts(folder, evidence, likely))
        histories = {}
        for checkout in (own, *folder.others):
            entries = list(_entries_in(checkout, folder, record, rebuilder.inner))
            is_here = os.path.realpath(checkout) == rebuilder.roots.cwd
            finder = HeadFinder(repository, branches, evidence.blobs, record, is_here)
            if checkout == own:
                heads = finder.follow(entries, session.branch or "", named)
            else:
                heads = finder.follow(entries, "", {})
            histories[checkout] = CheckoutHistory(evidence, entries, heads)
    cancel.check()
    return RebuiltTree(folder, calls, rebuilder, evidence, histories)


def _named_commit(rebuilder: Rebuilder, session: Session, repository: Repository) -> dict[str, str]:
    if rebuilder.start:
        return {rebuilder.start: "--at names it"}
    found = repository.find([session.commit] if session.commit else [])
    return dict.fromkeys(found.values(), "the log names it")


def _entries_in(
    checkout: str, folder: LogFolder, record: SessionRecord, inner: str
) -> Iterator[RecordEntry]:
    """The entries that concern one checkout, with their paths from the repository's top."""
    top = checkout.removesuffix(f"/{inner}")

    def name_of(path: str) -> str | None:
        if inside := folder.split(path):
            name = os.path.normpath(f"{inner}/{inside[1]}") if inside[0] == checkout else ""
        else:
            name = os.path.relpath(path, top) if is_under(path, top) else ""
        return name if name == "." or (is_safe_name(name) and not is_masked(name)) else None

    has_begun = checkout == folder.absolute(".")
    for entry in record.entries:
        if isinstance(entry.event, Prompted):
            if has_begun:
                yield entry
        elif event := _renamed(entry.event, name_of):
            has_begun = True
            yield entry._replace(event=event)


def _renamed(event: RecordEvent, name_of: Callable[[str], str | None]) -> RecordEvent | None:
    """None if it concerns no file that `name_of` has a name for."""
    name = name_of(event.path)
    if not isinstance(event, Copied):
        return replace(event, path=name) if name else None
    source = name_of(event.source)
    if name:
        return replace(event, path=name, source=source) if source else ChangedUnseen(name)
    return Removed(source) if source and event.is_move else None
