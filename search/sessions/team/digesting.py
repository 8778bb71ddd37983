"""Gives the digests of sessions, from the cache or from a new audit."""

import os
from dataclasses import dataclass

from grepglass.search.cancel import CancelToken
from grepglass.search.logs.session import SessionSummary
from grepglass.search.sessions.auditor import Auditor
from grepglass.search.sessions.loading import load_summary
from grepglass.search.sessions.team.cache import DigestCache, hash_of
from grepglass.search.sessions.team.digest import SessionDigest, digest_of
from grepglass.search.sessions.trees.checkout import NO_REPLAY, open_checkout


@dataclass(frozen=True, slots=True)
class SessionDigester:
    """Audits sessions as `grepglass audit` does with the same options."""

    root: str | None = None
    at: str | None = None
    replays: bool = True
    refresh: bool = False
    """Whether to audit again, whatever the cache holds."""

    def cached(self, summary: SessionSummary) -> SessionDigest | None:
        """The digest, if it can be had without reading the log."""
        entry = None if self.refresh else self._cache(summary).load()
        return entry.digest if entry and entry.has_same_files else None

    def digest(self, summary: SessionSummary, cancel: CancelToken | None = None) -> SessionDigest:
        """Raises `GrepglassError` if the log cannot be read, and `Cancelled`."""
        cache = self._cache(summary)
        entry = None if self.refresh else cache.load()
        if entry and entry.has_same_files:
            return entry.digest
        session = load_summary(summary, root=self.root)
        content = hash_of([hash_of(event) for event in session.timeline])
        if entry and entry.content == content:
            digest = entry.digest
        else:
            tree = open_checkout(session, self.root, self.at, cancel) if self.replays else NO_REPLAY
            with tree as checkout:
                digest = digest_of(Auditor(session, checkout).finished(cancel), self.root)
        cache.save(digest, dict(session.stamps), content)
        return digest

    def _cache(self, summary: SessionSummary) -> DigestCache:
        folder = os.path.abspath(self.root) if self.root else summary.cwd or ""
        log = os.path.abspath(summary.path)
        return DigestCache((log, summary.id, folder, os.path.exists(folder), self.at, self.replays))
