"""Writes one commit's files into a folder, running nothing that the repository's config names.

`git archive` and `git checkout` run filters, and the former drops files by their attributes. So
the blobs are read as they are stored.
"""

import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grepglass.search.backends.git_grep import SAFE_GIT
from grepglass.search.backends.runner import Runner, find_program
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.scope import git
from grepglass.search.scope.roots import Roots, is_under

_LINK, _SUBMODULE = b"120000", b"160000"
_BATCH_BYTES = 32 * 1024 * 1024
# A partial clone would fetch what it lacks, through programs that its config can name.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class _Entry(NamedTuple):
    mode: bytes
    blob: bytes
    size: int
    name: str


def export(root: str, revision: str, into: Path, cancel: CancelToken) -> tuple[Path, str]:
    """Give the folder under `into` that stands for `root`, and the commit's id.

    Every file has the commit's time. Of the files outside `root`, only ignore files are written.
    """
    if not (top := git.repository_of(root)):
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, f"--at needs a git repository; {root} is none")
    repository, inner = _Repository(top, cancel), os.path.relpath(root, top)
    commit, time = repository.commit(revision)
    entries = [entry for entry in repository.entries(commit) if _is_wanted(entry.name, inner)]
    try:
        # Links come last, so that no file is written through one.
        for entry, data in repository.contents(sorted(entries, key=lambda e: e.mode == _LINK)):
            _write(into, entry, data, time)
        _make_repository(into, entries, git.read_small(git.exclude_file(top)))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise GrepglassError(ErrorKind.UNREADABLE, f"cannot export {revision}: {reason}") from None
    if not (folder := into / inner).is_dir() or folder.resolve() != folder:
        raise GrepglassError(ErrorKind.MISSING, f"{revision} has no folder {inner}")
    return folder, commit


class _Repository:
    def __init__(self, top: str, cancel: CancelToken) -> None:
        self._top, self._runner = top, Runner(Roots([top], trusted=True), cancel)

    def commit(self, revision: str) -> tuple[str, int]:
        failure = f"{self._top} has no commit {revision}"
        name = f"{revision}^{{commit}}"
        commit = self._git(failure, "rev-parse", "--verify", "--end-of-options", name).strip()
        header = self._git(failure, "cat-file", "commit", commit.decode()).partition(b"\n\n")[0]
        stamp = header.partition(b"\ncommitter ")[2].partition(b"\n")[0].split()[-2:-1]
        return commit.decode(), int(stamp[0][:11]) if stamp and stamp[0].isdigit() else 0

    def entries(self, commit: str) -> Iterator[_Entry]:
        listing = self._git(f"cannot list {commit}", "ls-tree", "-rzl", "--full-tree", commit)
        for record in filter(None, listing.split(b"\0")):
            facts, _, name = record.partition(b"\t")
            mode, _, blob, size = facts.split()
            if mode != _SUBMODULE:
                yield _Entry(mode, blob, int(size) if size.isdigit() else 0, os.fsdecode(name))

    def contents(self, entries: Sequence[_Entry]) -> Iterator[tuple[_Entry, bytes]]:
        for batch in _batches(entries):
            names = b"".join(entry.blob + b"\n" for entry in batch)
            output, start = (
                self._git("cannot read the commit", "cat-file", "--batch", stdin=names),
                0,
            )
            for entry in batch:
                header_end = output.index(b"\n", start)
                if output.endswith(b" missing", start, header_end):
                    raise GrepglassError(ErrorKind.MISSING, f"the repository lacks {entry.name}")
                start = header_end + 1 + entry.size + 1
                yield entry, output[header_end + 1 : start - 1]

    def _git(self, failure: str, *words: str, stdin: bytes | None = None) -> bytes:
        done = self._runner.run([*SAFE_GIT, *words], self._top, stdin=stdin, env=_OFFLINE)
        if done.status:
            said = done.stderr.strip().partition("\n")[0]
            raise GrepglassError(ErrorKind.BAD_ARGUMENT, f"{failure} (git: {said})")
        return done.stdout


def _batches(entries: Sequence[_Entry]) -> Iterator[Sequence[_Entry]]:
    start = size = 0
    for stop, entry in enumerate(entries, 1):
        if (size := size + entry.size) >= _BATCH_BYTES or stop == len(entries):
            yield entries[start:stop]
            start, size = stop, 0


def _is_wanted(name: str, inner: str) -> bool:
    if {"", ".", "..", ".git"} & set(name.lower().split("/")):
        return False
    folder, base = os.path.split(name)
    is_above = base.endswith("ignore") and (not folder or is_under(inner, folder))
    return inner == "." or is_above or is_under(name, inner)


def _write(into: Path, entry: _Entry, data: bytes, time: int) -> None:
    path = into / entry.name
    if os.path.realpath(path) != str(path):
        return  # A link of the same commit is in its way.
    path.parent.mkdir(parents=True, exist_ok=True)
    if entry.mode == _LINK:
        path.symlink_to(os.fsdecode(data))
    else:
        path.write_bytes(data)
        path.chmod(int(entry.mode, 8) & 0o755 | 0o600)
    os.utime(path, (time, time), follow_symlinks=False)


def _make_repository(into: Path, entries: Sequence[_Entry], excludes: str) -> None:
    """Ignore rules need a repository, and `git grep` its index. This one has no objects."""
    index = b"".join(b"%b %b\t%b\0" % (e.mode, e.blob, os.fsencode(e.name)) for e in entries)
    hashing = ["--object-format=sha256"] * any(len(entry.blob) == 64 for entry in entries[:1])
    steps = (["init", "-q", "--template=", *hashing], ["update-index", "-z", "--index-info"])
    for words in steps:
        done = subprocess.run(
            [*SAFE_GIT, *words],
            executable=find_program("git"),
            cwd=into,
            input=index,
            env={"GIT_CONFIG_NOSYSTEM": "1"},
            capture_output=True,
            check=False,
        )
        if done.returncode:
            raise ValueError(done.stderr.decode(errors="replace").strip())
    (into / ".git/info").mkdir(exist_ok=True)
    (into / ".git/info/exclude").write_bytes(os.fsencode(excludes))
