"""The result of auditing a session."""

import os
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Protocol

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.translation import values_of
from grepglass.search.logs.session import Session
from grepglass.search.model import Call, Reply, Rule
from grepglass.search.pipeline.params import Role
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.change import (
    FailedPlace,
    PlaceToCheck,
    ReviewedChange,
    SessionChanges,
    StrandedUse,
)
from grepglass.search.sessions.context.costs import ContextUse
from grepglass.search.sessions.context.file_use import FileUse, files_worked_on, with_files_seen
from grepglass.search.sessions.context.patch_coverage import PatchCoverage, patch_coverage
from grepglass.search.sessions.context.seen import SeenIndex
from grepglass.search.sessions.context.stays import AuditedEvent, Windows
from grepglass.search.sessions.context.target import TargetAnswer, TargetQuestion
from grepglass.search.sessions.findings.closest import ClosestCalls
from grepglass.search.sessions.findings.finding import Finding, Severity
from grepglass.search.sessions.findings.verdict import Verdict
from grepglass.search.sessions.log_paths import LogFolder
from grepglass.search.sessions.replay.opened import OpenedCall, open_call
from grepglass.search.sessions.replay.replayer import Replayer, ReplaySummary
from grepglass.search.sessions.trees.checkout import NO_REPLAY, Checkout
from grepglass.search.sessions.trees.files import CommitUsed, FilesAtCall, SessionTree
from grepglass.search.sessions.trees.patch_lines import ChangedFile, read_patch
from grepglass.search.sessions.variants import Variant


class _AuditSource(Protocol):
    """The `Auditor`, which cannot be imported here because it imports this module."""

    def follow(self, cancel: CancelToken) -> "Iterator[Audit]": ...

    def finished(self, cancel: CancelToken | None) -> "Audit": ...

    def with_tree(self, cancel: CancelToken) -> "Audit": ...


@dataclass(frozen=True)
class Audit:
    """What is known of a session at one moment. It never changes; `follow` gives newer ones.

    Calls are numbered from 1. `before=N` means just before call N, and None means as the session
    left things. Paths are from the session's folder. Any method may read files, so in an app it
    belongs in a worker.
    """

    session: Session
    variant: Variant
    folder: LogFolder
    checkout: Checkout
    replayer: Replayer | None
    """It is None with no tree, and until the session's files have been worked out."""
    events: Sequence[AuditedEvent]
    """The session's timeline, with each call as the audit sees it."""
    calls: Sequence[AuditedCall]
    replays: Mapping[int, ReplaySummary]
    """The replays that have been tried, by the call's number."""
    findings: Sequence[Finding]
    """The worst come first, and those that may not have existed last."""
    _changes: SessionChanges | None
    windows: Windows
    seen: SeenIndex
    context: ContextUse
    _source: _AuditSource = field(repr=False)
    _moving_files: threading.Lock = field(repr=False)
    """Held by whoever uses the one copy of the files that moves from call to call."""

    def follow(self, cancel: CancelToken | None = None) -> "Iterator[Audit]":
        """Take in what the log has gained, and replay the calls that are due.

        It gives newer audits as it goes, of which the last is complete. Raises `Cancelled`.
        """
        return self._source.follow(cancel or CancelToken())

    def finished(self, cancel: CancelToken | None = None) -> "Audit":
        """The audit with every call replayed. It reads no more of the log."""
        return self._source.finished(cancel)

    def with_tree(self, cancel: CancelToken | None = None) -> "Audit":
        """The audit with the session's files worked out, and no further call replayed."""
        return self._source.with_tree(cancel or CancelToken())

    @property
    def tree(self) -> SessionTree | None:
        """The files at each call."""
        return self.replayer.tree if self.replayer else None

    @property
    def has_tree(self) -> bool:
        """Whether there is a folder to replay on, even if `tree` is not ready."""
        return self.checkout.engine is not None

    @property
    def tree_description(self) -> str:
        """The tree that calls are replayed on, or why there is none."""
        return (self.tree or self.checkout).description

    @property
    def commits(self) -> Sequence[CommitUsed]:
        """The commits that the files were rebuilt from. There are none for today's files."""
        return self.tree.commits if self.tree else ()

    @property
    def needs_root(self) -> bool:
        """Whether replay was wanted, but the session's own folder could not be used."""
        return not self.has_tree and self.checkout is not NO_REPLAY

    @property
    def problem(self) -> str:
        """Why replay could not check the session as asked, for a reason that is not in its log.

        Such an audit proves nothing by having no findings, and another try may give another.
        """
        if self.needs_root:
            return f"{self.tree_description}; give --root"
        if problem := (self.tree or self.checkout).problem:
            return f"the session's files could not be rebuilt: {problem}"
        return next((r.refusal or "" for r in self.replays.values() if r.is_our_failure), "")

    @cached_property
    def files(self) -> Sequence[FileUse]:
        """The project's files that the session saw or changed, costliest first."""
        return with_files_seen(self.files_worked_on, self.seen)

    @cached_property
    def files_worked_on(self) -> Sequence[FileUse]:
        """Those of `files` that it read or changed. They are much quicker to find."""
        return files_worked_on(self.folder, self.windows, self.tree, self.seen, self.context)

    def engine_at(self, before: int | None, cancel: CancelToken | None = None) -> Engine:
        """An engine on the files as they were, with the session's profile. Do not close it."""
        if not self.replayer:
            message = f"the session's files are not known: {self.tree_description}"
            raise GrepglassError(ErrorKind.MISSING, message + "; give --root" * self.needs_root)
        if before is not None and not 0 < before <= len(self.calls) + 1:
            message = f"there is no call {before}: the session's calls are 1 to {len(self.calls)}"
            raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
        files = self.replayer.tree.files_at(before, cancel or CancelToken())
        engine = self.replayer.engine_for(self.variant, files)
        return engine.doubting(partial(_rests_on_unknown_files, files))

    def for_engine(self, call: Call, engine: Engine) -> Call:
        """Point a call's paths at the copy of the files that `engine_at` searches."""
        today, tool = self.checkout.engine, engine.profile.tool_for(call)
        if not (today and tool):
            return call
        folder = LogFolder(self.folder.path, (*self.folder.others, today.roots.cwd))
        return folder.moved(call, tool, None, engine.roots.cwd)

    def open_call(self, call: AuditedCall, cancel: CancelToken | None = None) -> OpenedCall:
        """Replay a search or a read again, for its hidden rows."""
        opened = open_call(call, self.replayer, self.tree_description, cancel or CancelToken())
        reply = replace(opened.reply, logged_tokens=self.context.cost_of(call).tokens)
        if (
            (replay := self.replays.get(call.number))
            and replay.hidden
            and not replay.hidden_is_exact
        ):
            reply = reply.as_estimate()
        return replace(opened, reply=reply)

    def target(
        self, target: str, cancel: CancelToken | None = None, *, as_before: int | None = None
    ) -> TargetAnswer:
        """Whether the agent saw `path[:line]` or some text, and if not, what came closest.

        A line counts in the file as it was before the call `as_before`. Without one, it counts in
        the commit that the user named, or else in today's file.
        """
        cancel = cancel or CancelToken()
        today, rebuilder = self.checkout.engine, self.checkout.rebuilder
        as_before = as_before or (1 if rebuilder and rebuilder.start else None)
        with self._closest_calls(cancel) as closest:
            question = TargetQuestion(
                self.folder, self.windows, self.seen, self.tree, today, closest.to, cancel
            )
            return question.answer(target, as_before)

    def read_patch(self, source: str, cancel: CancelToken | None = None) -> Sequence[ChangedFile]:
        """Read a patch from a diff's file, or from a commit or range of the repository."""
        today, tree = self.checkout.engine, self.tree
        has_file = (lambda path: tree.text_of(path, 1) is not None) if tree else None
        return read_patch(source, today.roots.cwd if today else ".", cancel, has_file)

    def patch_coverage(
        self,
        patch: Sequence[ChangedFile],
        cancel: CancelToken | None = None,
        *,
        explain: bool = True,
    ) -> PatchCoverage:
        """Which lines of a fix the agent saw. `explain` also finds the call closest to the rest."""
        with self._closest_calls(cancel or CancelToken()) as closest:
            return patch_coverage(patch, self.seen, self.tree, closest.to if explain else None)

    @contextmanager
    def _closest_calls(self, cancel: CancelToken) -> Iterator[ClosestCalls]:
        """Pause any replay and borrow its files, so that no call needs a copy of its own."""
        with self._moving_files:
            replayer = self.replayer and replace(self.replayer, is_lasting=False)
            yield ClosestCalls(self.calls, self.seen, replayer, cancel)

    @property
    def has_reviewed_changes(self) -> bool:
        """Whether the four lists below are filled. That needs a tree, and follows replay."""
        return self._changes is not None and self._changes.is_reviewed

    @property
    def changes(self) -> Sequence[ReviewedChange]:
        """The names that the agent removed or changed, the likeliest to break something first."""
        return self._changes.names if self._changes else ()

    @property
    def to_check(self) -> Sequence[PlaceToCheck]:
        """The uses of changed names that the agent has not touched since, in the same order."""
        return self._changes.to_check if self._changes else ()

    @property
    def stranded(self) -> Sequence[StrandedUse]:
        return self._changes.stranded if self._changes else ()

    @property
    def failed_places(self) -> Mapping[int, Sequence[FailedPlace]]:
        """Where builds and tests failed, by the call that ran them."""
        return self._changes.failed_places if self._changes else {}

    @property
    def top(self) -> Finding | None:
        """The worst finding that is not in doubt."""
        return next((f for f in self.findings if not f.may_not_have_existed), None)

    @cached_property
    def verdict(self) -> Verdict:
        return self.verdict_on(self.calls)

    def verdict_on(self, calls: Sequence[AuditedCall]) -> Verdict:
        """The totals of some of the calls."""
        findings = [finding for call in calls for finding in self.findings_of(call)]
        severities = Counter(finding.severity for finding in findings)
        looks = [call for call in calls if call.kind]
        replays = filter(None, (self.replays.get(call.number) for call in looks))
        return Verdict(
            misled=len({f.call for f in findings if f.severity is Severity.MISLED}),
            wasted=severities[Severity.WASTED],
            notes=severities[Severity.NOTE],
            verified=sum(replay.verified for replay in replays),
            searches_and_reads=len(looks),
            tokens=sum(self.context.cost_of(call).tokens for call in looks),
            tokens_lost=sum(finding.tokens_lost for finding in findings),
        )

    @property
    def verified(self) -> int:
        """How many replays were compared with the log, and agree with it."""
        return sum(replay.verified for replay in self.replays.values())

    def call_of(self, finding: Finding) -> AuditedCall:
        return self.calls[finding.call - 1]

    @cached_property
    def searches_and_reads(self) -> Sequence[AuditedCall]:
        return [call for call in self.calls if call.kind]

    @property
    def replayed(self) -> int:
        return sum(replay.refusal is None for replay in self.replays.values())

    @property
    def caveats(self) -> list[str]:
        """Why some searches and reads are not verified."""
        counts = {
            "could not be replayed": len(self.searches_and_reads) - self.replayed,
            "did not agree with the log": self.replayed - self.verified,
        }
        return [f"{count:,} {words}" for words, count in counts.items() if count]

    @property
    def progress(self) -> str:
        return f"replayed {self.replayed:,} of {len(self.searches_and_reads):,}"

    @property
    def refusals(self) -> Counter[str]:
        """How many calls were not replayed for each reason."""
        return Counter(r.refusal for r in self.replays.values() if r.refusal)

    @property
    def settings(self) -> list[Rule]:
        """The harness's settings that replay applied to any call, each with its file."""
        return list(dict.fromkeys(rule for r in self.replays.values() for rule in r.settings))

    def variant_of(self, call: AuditedCall) -> Variant:
        return replay.variant if (replay := self.replays.get(call.number)) else call.variant

    def findings_of(self, call: AuditedCall) -> Sequence[Finding]:
        return self._by_call.get(call.number, ())

    @cached_property
    def _by_call(self) -> Mapping[int, Sequence[Finding]]:
        found: dict[int, list[Finding]] = {}
        for finding in self.findings:
            found.setdefault(finding.call, []).append(finding)
        return found


def _rests_on_unknown_files(files: FilesAtCall, engine: Engine, reply: Reply) -> bool:
    """Whether the agent may have had other files where a reply was counted."""
    tool, folder = engine.profile.tool_for(reply.call), engine.roots.cwd
    if not tool or reply.groups is None:
        return False
    path = os.path.join(folder, values_of(tool, reply.call).get(Role.PATH, "."))
    place = os.path.relpath(path, folder) if os.path.exists(path) else "."
    counted = {row.path for row in reply.results}.union(*(g.files() for g in reply.groups))
    return not files.doubts.allow_exact_count([place], counted)
