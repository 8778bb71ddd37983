"""Gives the digests of sessions, from the cache or from a new audit."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from grepglass.search.cancel import CancelToken
from grepglass.search.logs.session import Session, SessionSummary, stamp_of
from grepglass.search.sessions.auditor import Auditor
from grepglass.search.sessions.loading import load_summary
from grepglass.search.sessions.reports.team.cache import DigestCache, hash_of
from grepglass.search.sessions.reports.team.digest import SessionDigest, digest_of
from grepglass.search.sessions.reports.team.patches import PatchFolder, PatchRecall
from grepglass.search.sessions.trees.checkout import NO_REPLAY, open_checkout
from grepglass.search.sessions.trees.patch_lines import read_patch

_COMMIT_HASH = re.compile("[0-9a-f]{7,64}")


@dataclass(frozen=True, slots=True)
class SessionDigester:
    """Audits sessions as `grepglass audit` does with the same options."""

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

    def cached(self, summary: SessionSummary) -> SessionDigest | None:
        """The digest, if it can be had without reading the log."""
        entry = self._cache(summary).load() if self._trusts_cache else None
        return entry.digest if entry and entry.has_same_files else None

    def digest(self, summary: SessionSummary, cancel: CancelToken | None = None) -> SessionDigest:
        """Raises `GrepglassError` if the log cannot be read, and `Cancelled`."""
        cache = self._cache(summary)
        entry = cache.load() if self._trusts_cache else None
        if entry and entry.has_same_files:
            return entry.digest
        session = load_summary(summary, self.profile, self.root)
        content = hash_of([hash_of(event) for event in session.timeline])
        is_unchanged = entry is not None and entry.content == content
        digest = entry.digest if entry and is_unchanged else self._audit(session, cancel)
        if not self.reveal:
            cache.save(digest, dict(session.stamps), content)
        return digest

    def _audit(self, session: Session, cancel: CancelToken | None) -> SessionDigest:
        tree = NO_REPLAY
        if self.replays:
            tree = open_checkout(session, self.root, self.at, cancel, today=self.today)
        with tree as checkout:
            auditor = Auditor(session, checkout)
            digest = digest_of(auditor.finished(cancel), self.root, reveal=self.reveal)
            if not (patch := self._patch_for(session)):
                return digest
            changes = read_patch(str(patch), checkout.engine.roots.cwd if checkout.engine else ".")
            coverage = auditor.audit.patch_coverage(changes, cancel, explain=False)
            return replace(digest, recall=PatchRecall.of(coverage))

    @property
    def _trusts_cache(self) -> bool:
        """A branch's name may stand for another commit by now."""
        return not (self.refresh or self.reveal) and (
            self.at is None or bool(_COMMIT_HASH.fullmatch(self.at))
        )

    def _patch_for(self, summary: SessionSummary) -> Path | None:
        return self.patches.patch_for(summary) if self.patches else None

    def _cache(self, summary: SessionSummary) -> DigestCache:
        folder = os.path.abspath(self.root) if self.root else summary.cwd or ""
        named = (self._patch_for(summary), self.profile)
        inputs = [(str(name), stamp_of(Path(name))) for name in named if name]
        tree = (folder, os.path.exists(folder), self.at, self.replays, self.today)
        return DigestCache((os.path.abspath(summary.path), summary.id, tree, inputs))
