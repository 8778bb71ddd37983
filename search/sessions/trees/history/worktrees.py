"""Finds the other checkouts of the repository that a session worked in."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grepglass.search.scope import git
from grepglass.search.scope.file_roles import DEPENDENCY_FOLDERS
from grepglass.search.scope.roots import ancestors, is_under
from grepglass.search.sessions.log_paths import LogFolder, main_checkout_of
from grepglass.search.sessions.trees.git.repository import Blob
from grepglass.search.sessions.trees.history.evidence import FileEvidence
from grepglass.search.sessions.trees.record.events import HeadSeen, Observed, WorktreeNamed
from grepglass.search.sessions.trees.record.observations import Observation, SomeLines, WholeText

_TELLING_LINES = 5


def other_checkouts(folder: LogFolder, evidence: FileEvidence, commit: str) -> tuple[str, ...]:
    """The session's folder in each of them. `commit` is one from about the session's time.

    A folder is one if the session or git names it as a worktree, or if most of the files that
    the session saw in it are ours and one of them has our text.
    """
    entries, inner = evidence.record.entries, evidence.working.inner
    own = folder.absolute(".")
    tops = [evidence.repository.top, *_known_worktrees(evidence.repository.top)]
    ours = [each.removesuffix(f"/{inner}") for each in (*folder.checkouts, main_checkout_of(own))]
    for _, event, _ in entries:
        # The session may also have worked in other repositories, which have worktrees of their own.
        if isinstance(event, WorktreeNamed) and any(
            is_under(event.ran_in, top) for top in (*ours, *tops)
        ):
            tops.append(event.path)
    named = {os.path.normpath(os.path.join(top, inner)) for top in tops} - set(folder.checkouts)
    named |= {main_checkout_of(own)} - {own}
    listings = (WorktreeNamed, HeadSeen)
    paths = {entry.event.path for entry in entries if not isinstance(entry.event, listings)}
    # A path counts for the innermost checkout that holds it, since one can lie inside another.
    everything = LogFolder(folder.path, tuple(named))
    holders = filter(None, map(everything.split, paths if named else ()))
    used = list({checkout for checkout, _ in holders} - {own})
    known = LogFolder(folder.path, tuple(used))
    strays: dict[str, list[Observation]] = {}
    for _, event, _ in entries:
        if isinstance(event, Observed) and _may_be_in_another_checkout(event.path, known):
            strays.setdefault(event.path, []).append(event.observation)
    if strays:
        prefix = "" if inner == "." else f"{inner}/"
        stored = evidence.repository.files(commit).items()
        files = {path[len(prefix) :]: blob for path, blob in stored if path.startswith(prefix)}
        used += _folders_with_our_files(strays, files, evidence)
    return tuple(sorted(set(used) - set(folder.checkouts)))


def _known_worktrees(top: str) -> Iterator[str]:
    common = Path(git.git_folders(top)[1])
    if common.name == ".git":
        yield str(common.parent)
    for pointer in common.glob("worktrees/*/gitdir"):
        yield os.path.dirname(git.read_small(str(pointer)).strip())


def _may_be_in_another_checkout(path: str, folder: LogFolder) -> bool:
    """A copy of our files inside the folder is build output, unless it is called a worktree."""
    inside = folder.split(path)
    is_dependency = any(name in DEPENDENCY_FOLDERS for name in path.split("/"))
    return not is_dependency and (not inside or "worktree" in inside[1])


def _folders_with_our_files(
    strays: Mapping[str, Sequence[Observation]], files: Mapping[str, Blob], evidence: FileEvidence
) -> Iterator[str]:
    ours: dict[str, dict[str, Blob]] = {}
    for path in strays:
        for folder in reversed(ancestors(path)[:-1]):
            if blob := files.get(path[len(folder) + 1 :]):
                ours.setdefault(folder, {})[path] = blob
                break
    for folder, blobs in ours.items():
        if 2 * len(blobs) > sum(is_under(path, folder) for path in strays):
            evidence.blobs.load(blobs.values())
            texts = {path: evidence.blobs.text(blob) for path, blob in blobs.items()}
            if any(_is_telling(s) and s.fits(texts[path]) for path in texts for s in strays[path]):
                yield folder


def _is_telling(observation: Observation) -> bool:
    if isinstance(observation, WholeText):
        return bool(observation.text)
    return isinstance(observation, SomeLines) and len(observation.rows) >= _TELLING_LINES
