"""Reads a git repository, running nothing that its config names and writing nothing.

Only plumbing commands are used. `git archive`, `git checkout` and `git status` run filters, so
blobs are read as they are stored.
"""

import os
import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from grepglass.search.backends.git_grep import SAFE_GIT
from grepglass.search.backends.runner import ProcessResult, Runner, batches
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.scope import git
from grepglass.search.scope.recent import RecentValues
from grepglass.search.scope.roots import Roots

LINK_MODE, FILE_MODE, SUBMODULE_MODE = 0o120000, 0o100644, 0o160000

_MOST_MISSING = 0.25
_TREES_KEPT = 8
_SIZE_OF_A_MISSING_BLOB = "BAD"
# A partial clone would fetch what it lacks, through programs that its config can name.
_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_LITERAL_PATHSPECS": "1",
}
_COMMIT_FORMAT = "--format=%ct %at %P%x00%s"
_COMMIT = re.compile(r"^commit (\w+)\n(\d*) (\d*) ([\w ]*)\0(.*)", re.MULTILINE)
_REVISION = re.compile(r"\w[\w./+~^-]*")
_REFLOG_LINE = re.compile(r"^(\w+) .*?@\{(\d+)\} (clone:)?", re.MULTILINE)
_LFS_POINTER = "version https://git-lfs"

_recent_blobs = RecentValues[bytes](32 * 1024 * 1024)
"""A project's sessions share most of their files, and a blob never changes."""


class Blob(NamedTuple):
    """One file of a commit."""

    id: str
    mode: int = FILE_MODE
    size: int | None = 0
    """It is None if a listing showed that the repository lacks the blob."""
    has_crlf: bool = False
    """Git gives it CRLF line endings when it checks it out."""

    def checked_out(self, data: bytes) -> bytes:
        is_converted = self.has_crlf and b"\0" not in data and b"\r\n" not in data
        return data.replace(b"\n", b"\r\n") if is_converted else data


class RefMove(NamedTuple):
    """One entry of a reflog."""

    time: int
    commit: str
    is_clone: bool


class Commit(NamedTuple):
    """What choosing among commits needs to know of one."""

    id: str
    time: int
    author_time: int
    """Earlier than `time` if the commit was rebased or amended."""
    parents: tuple[str, ...]
    subject: str


@dataclass(frozen=True, slots=True)
class Repository:
    """Paths are from `top`, the work tree's top folder."""

    top: str
    cancel: CancelToken
    _trees: dict[str, Mapping[str, Blob]] = field(default_factory=dict)
    answers: dict[Hashable, Any] | None = None
    """If it is set, git is asked each question about its history only once."""

    def resolve(self, revision: str) -> str:
        """The commit that the user named. Raises if there is none."""
        words = ("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return self._git(*words, failure=f"{self.top} has no commit {revision}").decode().strip()

    def has_folder(self, revision: str, folder: str) -> bool:
        """Raises where git is missing, or cannot read the repository."""
        if not self.find([revision]) and self._git("rev-parse", "--revs-only", revision):
            raise GrepglassError(
                ErrorKind.MISSING, f"the repository has lost the commit {revision}"
            )
        name = f"{revision}:{'' if folder == '.' else folder}"
        return self._git("cat-file", "--batch-check=%(objecttype)", stdin=f"{name}\n") == b"tree\n"

    def setting(self, name: str) -> str:
        records = os.fsdecode(self._git("config", "--list", "-z")).split("\0")
        pairs = (record.partition("\n") for record in reversed(records))
        return next((value for key, _, value in pairs if key == name), "")

    def find(self, names: Iterable[str], kind: str = "commit") -> dict[str, str]:
        """The ids of those of the named objects that are here. The names may be a log's."""
        if not (wanted := [name for name in dict.fromkeys(names) if _REVISION.fullmatch(name)]):
            return {}
        query = "".join(f"{name}^{{{kind}}}\n" for name in wanted)
        answers = self._git("cat-file", "--batch-check=%(objectname)", stdin=query).decode()
        pairs = zip(wanted, answers.splitlines(), strict=True)
        return {name: answer for name, answer in pairs if " " not in answer}

    def commits(self, *selection: str) -> list[Commit]:
        """The commits that `git rev-list` selects, newest first."""
        listing = self._git("rev-list", _COMMIT_FORMAT, *selection, "--").decode(errors="replace")
        return [
            Commit(name, int(time or 0), int(authored or 0), tuple(parents.split()), subject)
            for name, time, authored, parents, subject in _COMMIT.findall(listing)
        ]

    def refs(self) -> dict[str, str]:
        """The object that each branch and tag names today, by the ref's full name."""
        listing = self._git("for-each-ref", "--format=%(objectname) %(refname)")
        pairs = (line.split(" ", 1) for line in os.fsdecode(listing).splitlines())
        return {name: target for target, name in pairs}

    def reflog(self, ref: str) -> list[RefMove]:
        """The moves of `HEAD` or a full ref, oldest first."""
        words = ("log", "--walk-reflogs", "--no-show-signature", "--no-color", "--date=unix")
        listing = self._git(*words, "--format=%H %gd %gs", ref, "--").decode(errors="replace")
        moves = _REFLOG_LINE.findall(listing)[::-1]
        return [RefMove(int(time), commit, bool(clone)) for commit, time, clone in moves]

    def files(self, commit: str) -> Mapping[str, Blob]:
        """A commit's files by path. Raises if the repository lacks too many to go on."""
        if (files := self._trees.get(commit)) is None:
            files, listing = {}, self._afresh._git("ls-tree", "-rzl", "--full-tree", commit)
            for record in os.fsdecode(listing).split("\0")[:-1]:
                facts, _, name = record.partition("\t")
                mode, _, blob, size = facts.split()
                known_size = None if size == _SIZE_OF_A_MISSING_BLOB else int(size.strip("-") or 0)
                files[name] = Blob(blob, int(mode, 8), known_size)
            if sum(blob.size is None for blob in files.values()) > len(files) * _MOST_MISSING:
                message = f"the repository lacks many files of {commit[:12]}"
                raise GrepglassError(ErrorKind.MISSING, message)
            if len(self._trees) >= _TREES_KEPT:
                self._trees.clear()
            self._trees[commit] = files
        return files

    def changes(
        self, pairs: Iterable[tuple[str, str]], paths: Collection[str] | None
    ) -> dict[str, dict[str, str | None]]:
        """For the first commit of each pair, its blobs where the second differs in `paths`.

        Where the second is empty, the commit's parents stand for it. An absent file's id is None.
        With no `paths`, every file is compared.
        """
        query = "".join(f"{commit} {other}".strip() + "\n" for commit, other in pairs)
        found: dict[str, dict[str, str | None]] = {}
        flags = ("-r", "-z", "-m")
        for batch in [[]] if paths is None else batches(paths):
            words = ("diff-tree", "--stdin", *flags, "--root", "--no-renames", "--", *batch)
            records = iter(os.fsdecode(self._git(*words, stdin=query)).split("\0")[:-1])
            changed: dict[str, str | None] = {}
            for record in records:
                if record.startswith(":"):
                    _, mode, _, blob, status = record.split()
                    is_absent = status == "D" or int(mode, 8) == SUBMODULE_MODE
                    changed[next(records)] = None if is_absent else blob
                else:
                    changed = found.setdefault(record, {})
        return found

    def blobs_in(
        self, commits: Sequence[str], paths: Collection[str]
    ) -> dict[str, Mapping[str, str | None]]:
        """The blob id that each path has in each commit."""
        first, *others = commits
        files = self.files(first)
        base = {path: files[path].id if path in files else None for path in paths}
        changes = self.changes(((commit, first) for commit in others), paths) if others else {}
        return {commit: base | changes.get(commit, {}) for commit in commits}

    def contents(self, blobs: Iterable[Blob]) -> Iterator[tuple[str, bytes]]:
        """Each blob's id and bytes. Blobs that a partial clone lacks are left out."""
        unread = []
        for blob in {blob.id: blob for blob in blobs}.values():
            if (data := _recent_blobs.get((self.top, blob.id))) is None:
                unread.append(blob)
            else:
                yield blob.id, data
        for name, data in self._read(unread) if unread else ():
            _recent_blobs.put((self.top, name), data, len(data))
            yield name, data

    def _read(self, blobs: Sequence[Blob]) -> Iterator[tuple[str, bytes]]:
        """git unpacks the next blobs while the caller deals with this one."""
        query = "".join(f"{blob.id}\n" for blob in blobs).encode()
        runner = Runner(Roots([self.top], trusted=True), self.cancel)
        argv = [*SAFE_GIT, "cat-file", "--batch", "--buffer"]
        with runner.streaming(argv, self.top, stdin=query, env=_ENVIRONMENT) as output:
            for header, blob in zip(output, blobs, strict=False):
                if (size := header.split()[-1]).isdigit():
                    data = output.read(int(size))
                    if output.read(1):  # Without the closing newline, the blob was cut short.
                        yield blob.id, data
            self._check(output.finish())

    def diff(self, revisions: str, failure: str) -> str:
        """The patch of a commit that the user named, with whole files for context.

        For a range, it is what the second branch has changed since it left the first.
        """
        if len(ends := re.split(r"\.{2,3}", revisions)) == 2:
            start, end = (name or "HEAD" for name in ends)
            base = self._git("merge-base", "--end-of-options", start, end, failure=failure)
            revisions = f"{base.decode().strip()}..{end}"
        words = ["diff-tree", "-p", "-M", "--root", "--diff-merges=first-parent", "--no-commit-id"]
        words += ["--unified=1000000", "--end-of-options", revisions, "--"]
        return self._git(*words, failure=failure).decode(errors="replace")

    def list_files(self, folder: str, *flags: str) -> str:
        """What `git ls-files -z` says of the user's folder now."""
        words = (f"--work-tree={self.top}", "ls-files", "-z", *flags, "--", folder)
        return os.fsdecode(self._afresh._git(*words))

    def attributes(self, paths: Iterable[str], folder: str, *names: str) -> dict[str, list[str]]:
        """The values of each path's attributes, by the `.gitattributes` files in `folder`."""
        words = (f"--git-dir={git.git_folders(self.top)[0]}", f"--work-tree={folder}", "-C", folder)
        query = "".join(f"{path}\0" for path in paths)
        listing = self._afresh._git(
            *words, "check-attr", "--stdin", "-z", *names, stdin=query, work_tree=folder
        )
        fields = os.fsdecode(listing).split("\0")
        values: dict[str, list[str]] = {}
        for path, value in zip(fields[::3], fields[2::3], strict=False):
            values.setdefault(path, []).append(value)
        return values

    @property
    def _afresh(self) -> "Repository":
        """For answers that are large, or that change as the user works."""
        return replace(self, answers=None)

    def _git(
        self, *words: str, stdin: str | None = None, failure: str = "", work_tree: str = ""
    ) -> bytes:
        """Given another `work_tree` than the user's, git also goes without the user's index."""
        roots, environment = Roots([self.top], trusted=True), _ENVIRONMENT
        if work_tree:
            roots = roots.widened(work_tree)
            environment = {**environment, "GIT_INDEX_FILE": f"{work_tree}/.git/index"}
        data = None if stdin is None else os.fsencode(stdin)
        runner = Runner(roots, self.cancel, self.answers)
        done = runner.run([*SAFE_GIT, *words], self.top, stdin=data, env=environment)
        self._check(done, failure)
        return done.stdout

    def _check(self, done: ProcessResult, failure: str = "") -> None:
        self.cancel.check()
        if done.status:
            said = done.stderr.strip().partition("\n")[0]
            failure = failure or f"cannot read the repository at {self.top}"
            raise GrepglassError(ErrorKind.BAD_ARGUMENT, f"{failure} (git: {said})")


def is_lfs_pointer(text: str) -> bool:
    return text.startswith(_LFS_POINTER)
