"""Where a repository's branches stood at a time in the past."""

from collections.abc import Sequence
from functools import cached_property

from grepglass.search.sessions.trees.git.repository import Commit, RefMove, Repository

_EVERYTHING = ("--all", "--reflog")
_COMMITS_A_BRANCH = 200
_NEAR_COMMITS = 400
"""How many are tried on each side of a session's start."""
_SOON = 2 * 24 * 3600
"""Work that was not committed during a session is expected in a commit within this many seconds."""


class Branches:
    """Answers for times from `start` to `end`. Either is None if the log has no times."""

    def __init__(self, repository: Repository, start: float | None, end: float | None) -> None:
        self._repository, self._start, self._end = repository, start, end
        self._lines: dict[str, Sequence[Commit]] = {}
        self._reflogs: dict[str, list[RefMove]] = {}

    def tip(self, name: str, time: float | None) -> str | None:
        """The commit that a branch or a tag named then, going by its reflog or its history."""
        ref = self._ref_named(name)
        if ref and (logged := self.from_reflog(ref, time)):
            return logged
        if name not in self._lines:
            tip = ref or self._merged_tip(name)
            before = [f"--before=@{int(self._end)}"] if self._end else []
            selection = ("--first-parent", f"--max-count={_COMMITS_A_BRANCH}", *before)
            self._lines[name] = self._repository.commits(*selection, tip) if tip else ()
        return next((c.id for c in self._lines[name] if time is None or c.time <= time), None)

    def has(self, name: str) -> bool:
        return self._ref_named(name) is not None

    def from_reflog(self, ref: str, time: float | None) -> str | None:
        """Where `HEAD` or a full ref stood then."""
        if not time:
            return None
        if ref not in self._reflogs:
            self._reflogs[ref] = self._repository.reflog(ref)
        return next((m.commit for m in reversed(self._reflogs[ref]) if m.time <= time), None)

    def next_commits(self, commit: str) -> list[str]:
        """Those made on top of a commit during the session, or soon after it."""
        if not (self._start and self._end):
            return []
        children = (each for each in self._since_start if each.parents == (commit,))
        return [child.id for child in children if child.time <= self._end + _SOON]

    @cached_property
    def near_commits(self) -> Sequence[Commit]:
        """Those of every branch from around the session, the nearest to its start first."""
        most = f"--max-count={_NEAR_COMMITS}"
        if not (start := self._start):
            return self._repository.commits(*_EVERYTHING, most)
        earlier = self._repository.commits(*_EVERYTHING, most, f"--before=@{int(start)}")
        later = [commit for commit in reversed(self._since_start) if commit.time > start]
        during = sum(commit.time <= (self._end or start) for commit in later)
        # A rebase gives commits a later time, but their authors' times stay.
        later.sort(key=lambda commit: abs(commit.author_time - start))
        near = [*earlier, *later[: min(during, _NEAR_COMMITS) + _NEAR_COMMITS]]
        return sorted(near, key=lambda commit: abs(commit.author_time - start))

    @cached_property
    def _since_start(self) -> Sequence[Commit]:
        """The commits of every branch that were made since the session began, newest first."""
        return self._repository.commits(*_EVERYTHING, f"--since=@{int(self._start or 0)}")

    def _ref_named(self, name: str) -> str | None:
        if name == "HEAD":
            return name
        refs = self._refs
        exact = (f"refs/{kind}/{name}" for kind in ("tags", "heads", "remotes", "remotes/origin"))
        remote = (r for r in refs if r.startswith("refs/remotes/") and r.split("/", 3)[-1] == name)
        return next((ref for ref in (*exact, *remote) if ref in refs), None)

    def _merged_tip(self, name: str) -> str | None:
        """A deleted branch lives on as the second parent of the merge that names it."""
        for merge in (commit for commit in reversed(self._since_start) if commit.parents[1:]):
            source = merge.subject.partition(" into ")[0]
            if source.endswith((f"/{name}", f"'{name}'")):
                return merge.parents[1]
        return None

    @cached_property
    def _refs(self) -> dict[str, str]:
        return self._repository.refs()
