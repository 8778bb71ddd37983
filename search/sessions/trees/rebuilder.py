"""Works out a session's past from a git repository and the session's log."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from grepglass.search.cancel import CancelToken
from grepglass.search.logs.session import Session
from grepglass.search.scope.roots import Roots, is_under
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.change_times import ChangeTimes
from grepglass.search.sessions.trees.copies import Copies
from grepglass.search.sessions.trees.git.blobs import BlobTexts
from grepglass.search.sessions.trees.git.branches import Branches
from grepglass.search.sessions.trees.git.checked_out import CheckedOutFiles
from grepglass.search.sessions.trees.git.repository import Repository
from grepglass.search.sessions.trees.git.working_folder import WorkingFolder, is_safe_name
from grepglass.search.sessions.trees.history.checkout_history import CheckoutHistory
from grepglass.search.sessions.trees.history.evidence import FileEvidence
from grepglass.search.sessions.trees.history.head import HeadFinder
from grepglass.search.sessions.trees.history.worktrees import other_checkouts
from grepglass.search.sessions.trees.logged_lines import is_masked
from grepglass.search.sessions.trees.rebuilt import RebuiltTree
from grepglass.search.sessions.trees.record.events import (
    ChangedUnseen,
    Copied,
    Observed,
    Prompted,
    RecordEvent,
    Removed,
)
from grepglass.search.sessions.trees.record.session_record import (
    RecordEntry,
    SessionRecord,
    record_of,
)


class Rebuilder:
    """Makes the tree for a session, and makes it again, cheaply, each time that the log grows."""

    def __init__(self, roots: Roots, top: str, start: str | None) -> None:
        """`start` is the commit that the user named for the start of the session."""
        self.roots, self.top, self.start = roots, top, start
        self._inner = os.path.relpath(roots.cwd, top)
        self._copies = Copies(roots, self._inner)
        self._latest: FileEvidence | None = None

    def close(self) -> None:
        self._copies.close()

    def rebuild(
        self, session: Session, calls: Sequence[AuditedCall], cancel: CancelToken
    ) -> RebuiltTree:
        """Work out the files at each call. None is written until a call asks for them."""
        # The result goes on using the repository, long after `cancel` may have been used up.
        own_cancel, earlier = CancelToken(), self._latest.record if self._latest else None
        with cancel.on_cancel(own_cancel.cancel):
            record = record_of(session, calls, self.roots, self._inner, earlier)
            evidence = self._evidence(session, record, own_cancel)
            named = self._named_commit(session, evidence.repository)
            likely = next(iter(named), None) or evidence.branches.tip("HEAD", record.start)
            others = other_checkouts(record.folder, evidence, likely or "HEAD")
            folder, checkouts = LogFolder(record.folder.path, others), {}
            for checkout in (own := folder.absolute("."), *others):
                entries = list(_entries_in(checkout, folder, record, self._inner))
                start = (session.branch or "", named) if checkout == own else ("", {})
                checkouts[checkout] = self._history_of(checkout, evidence, entries, *start)
        cancel.check()
        self._latest = evidence
        return RebuiltTree(folder, calls, self.roots, self._copies, evidence, checkouts)

    def _evidence(
        self, session: Session, record: SessionRecord, cancel: CancelToken
    ) -> FileEvidence:
        """What was read for the last tree is kept, unless the new calls may have changed it."""
        earlier, times = self._latest, ChangeTimes.for_session(session, record.end)
        if earlier and (earlier.record.start, earlier.record.folder) != (
            record.start,
            record.folder,
        ):
            earlier = None
        if earlier and not record.may_have_moved_refs_since(earlier.record):
            working = WorkingFolder(earlier.repository, self._inner)
            return replace(earlier, record=record, working=working, times=times)
        base = earlier.repository if earlier else Repository(self.top, cancel)
        repository = replace(base, cancel=cancel, answers={})
        working = WorkingFolder(repository, self._inner)
        is_own = self._is_this_checkout(record.folder.path)
        return FileEvidence(
            record,
            repository,
            Branches(repository, record.start, record.end),
            replace(earlier.blobs, repository=repository) if earlier else BlobTexts(repository),
            working,
            earlier.checked_out
            if earlier
            else CheckedOutFiles(repository, working, record.start, is_own),
            times,
            is_commit_given=self.start is not None,
        )

    def _history_of(
        self,
        checkout: str,
        evidence: FileEvidence,
        entries: Sequence[RecordEntry],
        branch: str,
        named: Mapping[str, str],
    ) -> CheckoutHistory:
        events, files = (entry.event for entry in entries), evidence.checked_out
        # Git lists the files outside a sparse checkout too, so a name alone shows nothing.
        seen = (
            event for event in events if isinstance(event, Observed) and not event.is_only_a_name
        )
        shown = (event.path for event in seen if not event.observation.fits(None))
        evidence = replace(
            evidence,
            is_sparse=bool(files.sparse_folders) and not any(map(files.is_left_out, shown)),
            is_this_checkout=self._is_this_checkout(checkout),
        )
        return CheckoutHistory(
            evidence, entries, HeadFinder(evidence).follow(entries, branch, named)
        )

    def _is_this_checkout(self, folder: str) -> bool:
        return "\0" not in folder and os.path.realpath(folder) == self.roots.cwd

    def _named_commit(self, session: Session, repository: Repository) -> dict[str, str]:
        if self.start:
            return {self.start: "--at names it"}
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
