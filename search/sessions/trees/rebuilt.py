"""The files as they were at each call, rebuilt from a git repository and the session's log."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grepglass.search.cancel import CancelToken
from grepglass.search.pipeline.params import Role
from grepglass.search.scope.file_roles import is_installed
from grepglass.search.scope.roots import Roots, is_under
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.trees.copies import Copies
from grepglass.search.sessions.trees.files import (
    CommitUsed,
    FilesAtCall,
    for_reading,
    is_ignored,
    places_of,
)
from grepglass.search.sessions.trees.git.working_folder import is_safe_name
from grepglass.search.sessions.trees.history.checkout_history import CheckoutHistory, CheckoutState
from grepglass.search.sessions.trees.history.doubts import MAY_BE_IGNORED, POINTER, Doubts
from grepglass.search.sessions.trees.history.evidence import FileEvidence
from grepglass.search.words import counted

_BRANCH_IN_A_PATH = re.compile(r"""[\s'"](?!HEAD\b)(\w[\w./-]*)[~^\d]*:[\w.]""")
"""As in `git show main:a.py`."""
_GIT_GREP = re.compile(r"\bgit\b[^\n;&|]*\bgrep\b.*")
_BARE_BRANCH = re.compile(r"\s(?!HEAD\b)(\w[\w./-]*)[~^\d]*(?![^\s;&|])")
"""As in `git grep total main`."""


@dataclass(frozen=True)
class RebuiltTree:
    """Gives each call of one session the files as they were."""

    folder: LogFolder
    _calls: Sequence[AuditedCall]
    roots: Roots
    _copies: Copies
    _evidence: FileEvidence
    _histories: Mapping[str, CheckoutHistory]
    """By each checkout's folder, the session's own first."""
    problem: str = ""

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
        text = f"{self.roots.cwd} as it was, from {first.commit[:12]} ({first.reason})"
        return f"{text} and {counted(len(later), 'other commit')}" if later else text

    def text_of(self, path: str, before: int | None) -> str | None:
        if not (name := self.name_from_top(path)):
            return None
        call = self._evidence.record.moment(before)
        return for_reading(self._history_of_file(name, call).file_at(name, call).text)

    def load(self, paths: Iterable[str], before: int | None) -> None:
        history = self._history_at(call := self._evidence.record.moment(before))
        stored = history.evidence.files_of(history.head_at(call).commit).blobs
        names = map(self.name_from_top, paths)
        history.evidence.blobs.load(stored[name] for name in names if name and name in stored)

    def paths(self, before: int | None) -> Sequence[str]:
        call = self._evidence.record.moment(before)
        names = self._history_at(call).paths_at(call)
        return sorted(filter(None, map(self.name_from_folder, names)))

    def doubt_about(self, path: str, before: int | None, line: str = "") -> str:
        call, name = self._evidence.record.moment(before), self.name_from_top(path)
        history = self._history_of_file(name or "", call)
        return _RebuiltDoubts(self, self._doubts[history], call, ()).about(path, line)

    def changed_by(self, call: int) -> Sequence[str]:
        names = {name for history in self._histories.values() for name in history.changed_by(call)}
        return sorted(filter(None, map(self.name_from_folder, names)))

    def files_at(
        self, before: int | None, cancel: CancelToken, *, is_lasting: bool = True
    ) -> FilesAtCall:
        history = self._history_at(call := self._evidence.record.moment(before))
        state = history.state_at(call, with_hindsight=True)
        return self._files(history, call, state, cancel, is_lasting=is_lasting)

    def files_for(
        self, call: AuditedCall, cancel: CancelToken, *, is_lasting: bool, with_hindsight: bool
    ) -> FilesAtCall:
        state = self._state_for(call, with_hindsight=with_hindsight)
        history, moment = self._history_for(call), self._moment_of(call)
        return self._files(history, moment, state, cancel, is_lasting=is_lasting)

    def files_without_dependencies(
        self, call: AuditedCall, cancel: CancelToken
    ) -> FilesAtCall | None:
        installed = {path for path in self._evidence.working.untracked if is_installed(f"{path}/")}
        if not installed:
            return None
        state = self._state_for(call, with_hindsight=True)
        state = state._replace(
            tree=replace(state.tree, links=state.tree.links - installed),
            unknown={**state.unknown, **dict.fromkeys(installed, "it was left out to save time")},
        )
        history, moment = self._history_for(call), self._moment_of(call)
        return self._files(history, moment, state, cancel, is_lasting=False)

    def commit_for(self, call: AuditedCall) -> str:
        return self._history_for(call).head_at(self._moment_of(call)).commit

    def changes_for(self, call: AuditedCall) -> int:
        places = filter(None, map(self.name_from_top, places_of(call)))
        differences = self._history_for(call).differences_under(list(places), self._moment_of(call))
        return hash(frozenset(differences))

    def _moment_of(self, call: AuditedCall) -> int:
        return call.number + self._evidence.record.changes_come_first(call)

    def _state_for(self, call: AuditedCall, *, with_hindsight: bool) -> CheckoutState:
        history = self._history_for(call)
        state = history.state_at(self._moment_of(call), with_hindsight=with_hindsight)
        refs = self._branches_named_in(call.command, self._evidence.record.time_of(call.number))
        return state._replace(tree=replace(state.tree, refs=refs))

    def _files(
        self,
        history: CheckoutHistory,
        call: int,
        state: CheckoutState,
        cancel: CancelToken,
        *,
        is_lasting: bool,
    ) -> FilesAtCall:
        bring = self._copies.lasting if is_lasting else self._copies.moving
        record, repository = self._evidence.record, self._evidence.repository
        copy, engine = bring(state.tree, replace(repository, cancel=cancel), record.time_of(call))
        unknown = dict.fromkeys(copy.pointers, POINTER) | dict(state.unknown)
        return FilesAtCall(
            engine,
            _RebuiltDoubts(self, self._doubts[history], call, unknown),
            state.tree.commit,
            {self.name_from_folder(name) or name: why for name, why in unknown.items()},
            state.rests_on_later_calls,
            record.last_writer_before(call),
        )

    @cached_property
    def _doubts(self) -> Mapping[CheckoutHistory, Doubts]:
        return {history: Doubts(history) for history in self._histories.values()}

    def name_from_top(self, path: str) -> str | None:
        name = os.path.normpath(os.path.join(self._evidence.working.inner, path))
        return name if name == "." or is_safe_name(name) else None

    def name_from_folder(self, name: str) -> str | None:
        inner = self._evidence.working.inner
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
        names = _BRANCH_IN_A_PATH.findall(line) if "git" in line else []
        names += _BARE_BRANCH.findall(" ".join(_GIT_GREP.findall(line)))
        branches = self._evidence.branches
        tips = {name: branches.tip(name, time) for name in names if branches.has(name)}
        return {name: commit for name, commit in tips.items() if commit}


@dataclass(frozen=True, slots=True)
class _RebuiltDoubts:
    """A checkout's doubts at one call, by paths from the session's folder."""

    tree: RebuiltTree
    doubts: Doubts
    call: int
    unknown: Collection[str]

    def about(self, path: str, line: str = "") -> str:
        if not (name := self.tree.name_from_top(path)):
            return "it is outside the repository"
        if doubt := self.doubts.about(name, self.call, line):
            return doubt
        history = self.doubts.history
        is_absent = not (history.evidence.working.has(name) or history.is_known(name, self.call))
        if is_absent and is_ignored(self.tree.roots, path):
            return MAY_BE_IGNORED
        return ""

    def is_newer(self, path: str) -> bool:
        name = self.tree.name_from_top(path)
        return name is not None and self.doubts.is_newer(name, self.call)

    def allow_exact_count(self, places: Sequence[str], hidden: Collection[str]) -> bool:
        for name in map(self.tree.name_from_top, places):
            if not (name and self.doubts.knows_all_under(name, self.call, self.unknown)):
                return False
        suspects = map(self.tree.name_from_folder, self.doubts.changed_next(self.call))
        return not any(self.about(path) for path in suspects if path and path in hidden)
