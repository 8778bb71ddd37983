"""Gives the digests of sessions, from the cache or from new audits."""

import os
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.registry import load_profile
from grepglass.search.logs.session import Session, SessionSummary, stamp_of
from grepglass.search.sessions.auditor import open_audit
from grepglass.search.sessions.loading import load_summary
from grepglass.search.sessions.reports.team.cache import CacheEntry, DigestCache, tree_state
from grepglass.search.sessions.reports.team.copies import CallMark, CountedCalls, hash_of
from grepglass.search.sessions.reports.team.digest import SessionDigest, digest_of
from grepglass.search.sessions.reports.team.patches import PatchFolder, PatchRecall
from grepglass.search.sessions.reports.team.report import TeamReport, team_report
from grepglass.search.sessions.reports.team.what_if import what_ifs
from grepglass.search.sessions.reports.team.workers import in_parallel

_DATABASES = (".db", ".sqlite", ".sqlite3")

Digested = tuple[SessionSummary, SessionDigest]


class _DigestTask(NamedTuple):
    summary: SessionSummary
    copied: tuple[int, ...] = ()
    """The numbers of the calls to leave out."""


@dataclass(frozen=True, slots=True)
class SessionDigester:
    """Audits sessions as `grepglass audit` does with the same options.

    It looks at each tree once, so make a new one when the files may have changed.
    """

    root: str | None = None
    at: str | None = None
    profile: str | None = None
    replays: bool = True
    patches: PatchFolder | None = None
    refresh: bool = False
    """Whether to audit again, whatever the cache holds."""
    today: bool = False
    reveal: bool = False
    """Whether to leave secrets unmasked. Such digests are never cached."""
    what_ifs: tuple[str, ...] = ()
    """The profiles to try the calls under."""
    for_list: bool = True
    """Whether to review each session's changes for the app's list. No report shows that."""
    _tree_states: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def cached(self, summary: SessionSummary, *, stale: bool = False) -> SessionDigest | None:
        """The digest, if it needs no audit. With `stale`, the log or the tree may have changed."""
        return self._cached(_DigestTask(summary), stale=stale)

    def digest(self, summary: SessionSummary, cancel: CancelToken | None = None) -> SessionDigest:
        """Raises `GrepglassError` if the log cannot be read, and `Cancelled`."""
        return self._digest(_DigestTask(summary), cancel or CancelToken())

    def digests(
        self, summaries: Sequence[SessionSummary]
    ) -> Generator[tuple[SessionSummary, SessionDigest | str], None, None]:
        """Use every core. Give each digest as it is ready, or else why there is none."""
        if self.replays and self.root:
            self._state_of(os.path.realpath(self.root))
        due = []
        for summary in summaries:
            if digest := self.cached(summary):
                yield summary, digest
            else:
                due.append(_DigestTask(summary))
        due.sort(key=lambda job: stamp_of(job.summary.path) or (0, 0), reverse=True)
        with closing(in_parallel(self._digest_or_problem, due)) as results:
            yield from ((job.summary, result) for job, result in results)

    def report(
        self,
        digested: Sequence[Digested],
        *,
        unreadable: int = 0,
        split: float | None = None,
        totals_only: bool = False,
        cancel: CancelToken | None = None,
    ) -> TeamReport:
        """Sum the digests up. It may audit sessions again, so in an app it belongs in a worker.

        With a `cancel` it does that in the calling thread, and otherwise on every core.
        """
        distinct = self._without_copies(digested, cancel)
        own_calls = sum(digest.calls - digest.copied_calls for digest in distinct)
        return team_report(
            distinct,
            unreadable=unreadable,
            copied_calls=sum(digest.calls for _, digest in digested) - own_calls,
            split=split,
            what_ifs=[os.path.basename(profile) for profile in self.what_ifs],
            totals_only=totals_only,
        )

    def _without_copies(
        self, digested: Iterable[Digested], cancel: CancelToken | None
    ) -> list[SessionDigest]:
        """Count each call once, in the first session that has it.

        A log that adds no call is left out. One that was resumed or forked keeps its new calls.
        """
        counted = CountedCalls()
        distinct: list[SessionDigest | _DigestTask] = []
        for summary, digest in sorted(digested, key=_age):
            marks = digest.marks or (CallMark(f"{digest.harness} {digest.id} {digest.started}"),)
            copied = counted.add(marks)
            if not copied:
                distinct.append(digest)
            elif len(copied) < len(marks):
                job = _DigestTask(summary, copied)
                distinct.append(self._cached(job) or job)
        due = [each for each in distinct if isinstance(each, _DigestTask)]
        done = {id(job): digest for job, digest in self._audited(due, cancel)}
        return [done[id(each)] if isinstance(each, _DigestTask) else each for each in distinct]

    def _audited(
        self, jobs: Sequence[_DigestTask], cancel: CancelToken | None
    ) -> Iterator[tuple[_DigestTask, SessionDigest]]:
        if cancel:
            yield from ((job, self._digest(job, cancel)) for job in jobs)
            return
        with closing(in_parallel(self._digest_or_problem, jobs)) as results:
            for job, result in results:
                if isinstance(result, str):
                    raise GrepglassError(ErrorKind.LOG, result)
                yield job, result

    def _cached(self, job: _DigestTask, *, stale: bool = False) -> SessionDigest | None:
        entry = self._load(job) if stale else self._entry(job)
        return entry.digest if entry and (stale or entry.has_same_log) else None

    def _digest_or_problem(self, job: _DigestTask, cancel: CancelToken) -> SessionDigest | str:
        try:
            return self._digest(job, cancel)
        except GrepglassError as error:
            return error.message

    def _digest(self, job: _DigestTask, cancel: CancelToken) -> SessionDigest:
        entry = self._entry(job)
        if entry and entry.has_same_log:
            return entry.digest
        session = load_summary(job.summary, self.profile, self.root)
        content = _content_of(session)
        if entry and content and entry.content == content:
            entry = replace(entry, stamps=dict(session.stamps))
            is_sound = True
        else:
            digest, trees, is_sound = self._audit(session, job.copied, cancel)
            entry = CacheEntry(digest, dict(session.stamps), content, trees)
        if is_sound and not self.reveal:
            self._cache(job).save(entry)
        return entry.digest

    def _audit(
        self, session: Session, copied: Sequence[int], cancel: CancelToken
    ) -> tuple[SessionDigest, dict[str, str], bool]:
        """Also give the state of its trees, and whether nothing failed on this machine."""
        with open_audit(
            session,
            root=self.root,
            at=self.at,
            today=self.today,
            replay=self.replays,
            wait=False,
            count_dependencies=False,
            review=self.for_list,
            cancel=cancel,
        ) as audit:
            roots = audit.checkout.engine.roots.given if audit.checkout.engine else ()
            trees = {root: self._state_of(root) for root in map(os.path.realpath, roots)}
            audit, skipped = audit.finished(cancel), set(copied)
            digest = digest_of(
                audit, self.root, skipped, reveal=self.reveal, for_list=self.for_list
            )
            if patch := self._patch_for(session):
                coverage = audit.patch_coverage(audit.read_patch(str(patch)), cancel, explain=False)
                digest = replace(digest, recall=PatchRecall.of(coverage))
            if self.what_ifs:
                calls = [call for call in audit.searches_and_reads if call.number not in skipped]
                digest = replace(digest, what_ifs=what_ifs(audit, calls, self.what_ifs, cancel))
            return digest, trees, not (audit.has_tree and audit.problem)

    def _entry(self, job: _DigestTask) -> CacheEntry | None:
        """The cached entry, if its trees are as they were."""
        entry = None if self.refresh or self.reveal else self._load(job)
        if entry and all(self._state_of(root) == state for root, state in entry.trees.items()):
            return entry
        return None

    def _load(self, job: _DigestTask) -> CacheEntry | None:
        entry = self._cache(job).load()
        return entry if entry and (entry.digest.is_for_list or not self.for_list) else None

    def _state_of(self, root: str) -> str:
        if root not in self._tree_states:
            self._tree_states[root] = tree_state(root)
        return self._tree_states[root]

    def _patch_for(self, summary: SessionSummary) -> Path | None:
        return self.patches.patch_for(summary) if self.patches else None

    def _cache(self, job: _DigestTask) -> DigestCache:
        summary = job.summary
        folder = Path(os.path.abspath(self.root) if self.root else summary.cwd or "")
        # These decide whether there is a tree, and which.
        places = [os.path.exists(place) for place in (folder, *folder.parents)]
        tree = (folder, places, os.environ.get("ALLOWED_ROOTS"), self.at, self.today)
        patch = self._patch_for(summary)
        profiles = [name and _described(name) for name in (self.profile, *self.what_ifs)]
        options = (self.replays, tree, patch, patch and stamp_of(patch), profiles)
        return DigestCache((os.path.abspath(summary.path), summary.id, job.copied, options))


def _age(digested: Digested) -> tuple[float, float, int, str]:
    """A sort key that puts a session before its copies, which start later or run for longer."""
    summary, digest = digested
    first_call = next((mark.time for mark in digest.marks if mark.time), 0)
    return digest.started or 0, first_call, digest.calls, f"{summary.id} {summary.path}"


def _content_of(session: Session) -> str:
    """Hash a session that lives in a database, whose file changes with every other session."""
    if session.path.suffix not in _DATABASES:
        return ""
    return hash_of([hash_of(event) for event in session.timeline])


def _described(profile: str) -> str:
    """A profile's settings, whichever of the user's files they come from."""
    return re.sub(r" at 0x\w+", "", repr([tool.behaviour for tool in load_profile(profile).tools]))
