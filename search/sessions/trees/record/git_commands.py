"""What a logged git command did, and what its output says of the checkout."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grepglass.search.sessions.trees.record.events import (
    ChangedUnseen,
    Committed,
    Copied,
    HeadMoved,
    HeadSeen,
    ListedAsChanged,
    Observed,
    ProgramRan,
    RecordEvent,
    Removed,
    Restored,
    Stashed,
    Unstashed,
    WorktreeNamed,
    Writing,
)
from grepglass.search.sessions.trees.record.observations import DiffOutput, WholeText
from grepglass.search.sessions.trees.record.patches import parse_patch

_ID = r"([0-9a-f]{7,64})"
_COMMITTED = re.compile(rf"^\[[^\]\n]+ {_ID}\] ", re.MULTILINE)
_NOW_AT = re.compile(rf"^HEAD is now at {_ID}", re.MULTILINE)
_FAST_FORWARD = re.compile(rf"^Updating {_ID}\.\.{_ID}\s+Fast-forward", re.MULTILINE)
_STASHED_AT = re.compile(rf"WIP on [^:\n]+: {_ID} ")
_LOGGED = re.compile(rf"^(?:\* )?(?:commit {_ID}|{_ID} )", re.MULTILINE)
_BARE_ID = re.compile(rf"^{_ID}$", re.MULTILINE)
_LISTED_WORKTREE = re.compile(rf"^(/\S+) +{_ID} [\[(]", re.MULTILINE)
_CONFLICT = re.compile(r"^CONFLICT \(content\): Merge conflict in (.+)", re.MULTILINE)
_FAILED = re.compile(r"^(?:fatal|error): ", re.MULTILINE)
_NOTHING_NEW = re.compile(r"Already up.to.date|is up to date\.")
_CHANGED_FILE = re.compile(
    r"^(?:(?:[MA][ M]| M|\?\?) |\t(?:modified|new file): +)([^\s\"]*[^\s\"/])$", re.MULTILINE
)
_DELETED_FILE = re.compile(r"^(?:(?:D | D) |\tdeleted: +)([^\s\"]+)$", re.MULTILINE)
_LOG_OF_HEAD = re.compile(
    r"-\d+|-n\d*|\d+|--(?:oneline|graph|(?:no-)?decorate.*|max-count.*|stat|name-\w+)"
    r"|HEAD|[\w/~^-]+\.\.(?:HEAD)?"
)
"""With no other words than these, the first commit that `git log` prints is HEAD."""
_FILE_NAME = re.compile(r"\.|.*\.[A-Za-z]\w*|.*/")
_NEW_BRANCH_FLAGS = ("-b", "-B", "-c", "-C")
_MERGES = ("pull", "merge", "rebase", "cherry-pick", "revert", "am")


@dataclass(frozen=True, slots=True)
class GitCommand:
    """One git command of a logged line."""

    name: str
    """Such as `checkout`."""
    words: Sequence[str]
    folder: str
    """Where it ran."""
    top: str
    """The folder that git prints paths from, as far as we can tell."""
    output: str
    """That of the whole line."""
    is_alone: bool
    """No other command of the line could have printed a commit or a diff."""

    def events(self) -> Iterator[RecordEvent]:
        if self.name in ("checkout", "switch", "restore", "reset"):
            yield from self._checkout_or_reset()
        elif self.name in _MERGES:
            yield from self._merge()
        elif self.name in ("commit", "stash", "worktree"):
            yield from self._commit_or_stash()
        elif self.name in ("rm", "mv", "apply", "clean"):
            yield from self._file_changes()
        elif self.name == "status":
            folder = self.top if "--porcelain" in self.words else self.folder
            for name in _CHANGED_FILE.findall(self.output):
                yield ListedAsChanged(os.path.normpath(os.path.join(folder, name)))
            for name in _DELETED_FILE.findall(self.output):
                yield Observed(os.path.normpath(os.path.join(folder, name)), WholeText(None))
        elif self.is_alone:
            yield from self._reports()

    @property
    def _operands(self) -> list[str]:
        return [word for word in self.words if not word.startswith("-")]

    def _located(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))

    def _checkout_or_reset(self) -> Iterator[RecordEvent]:
        operands, words = self._operands, self.words
        paths = list(words[words.index("--") + 1 :]) if "--" in words else []
        makes_branch = any(flag in words for flag in _NEW_BRANCH_FLAGS)
        if self.name == "restore":
            paths = operands
        elif not (paths or makes_branch or self.name == "switch" or "Switched to" in self.output):
            paths = list(filter(_FILE_NAME.fullmatch, operands))
        revisions = [word for word in operands if word not in paths]
        if paths:
            yield from self._restored(paths, revisions)
        elif _FAILED.search(self.output) and "Switched to" not in self.output:
            return
        elif self.name == "reset":
            yield from self._reset(revisions[0] if revisions else "HEAD")
        elif makes_branch and len(revisions) == 1:
            yield HeadMoved(self.folder, branch=revisions[0], keeps_files=True)
        elif revisions:
            yield HeadMoved(self.folder, revisions[-1], revisions[0])
            yield from self._printed(_NOW_AT)

    def _restored(self, paths: Sequence[str], revisions: Sequence[str]) -> Iterator[RecordEvent]:
        only_unstages = "--staged" in self.words and "--worktree" not in self.words
        if self.name == "reset" or only_unstages:
            return
        is_unknown = any(word.startswith(("--ours", "--theirs", "--source")) for word in self.words)
        revision = next((name for name in revisions if name != "HEAD"), "")
        for path in map(self._located, paths):
            yield ChangedUnseen(path) if is_unknown else Restored(path, revision)

    def _reset(self, revision: str) -> Iterator[RecordEvent]:
        is_hard = "--hard" in self.words
        if revision != "HEAD":
            yield HeadMoved(self.folder, revision, keeps_files=not is_hard)
        if is_hard:
            yield Restored(self.top)
            yield from self._printed(_NOW_AT)

    def _merge(self) -> Iterator[RecordEvent]:
        if forward := _FAST_FORWARD.search(self.output):
            yield HeadSeen(self.folder, forward[1])
            yield HeadMoved(self.folder)
            yield HeadSeen(self.folder, forward[2])
        elif not _NOTHING_NEW.search(self.output):
            yield HeadMoved(self.folder)
        for name in _CONFLICT.findall(self.output):
            yield ChangedUnseen(os.path.join(self.top, name.strip()))

    def _commit_or_stash(self) -> Iterator[RecordEvent]:
        action, *operands = self._operands or ["push"]
        if self.name == "commit":
            if _COMMITTED.search(self.output) or not self.output.strip():
                yield Committed(self.folder)
                yield HeadMoved(self.folder, keeps_files=True)
                yield from self._printed(_COMMITTED)
        elif self.name == "worktree":
            if action == "add" and operands:
                yield from self._worktree_added(operands)
            elif action == "list":
                for place, commit in _LISTED_WORKTREE.findall(self.output):
                    yield WorktreeNamed(place, self.folder)
                    yield HeadSeen(place, commit)
        elif action in ("pop", "apply"):
            yield Unstashed(self.folder)
        elif action not in ("list", "show", "drop", "clear") and "No local" not in self.output:
            yield from self._printed(_STASHED_AT)
            yield Stashed(self.folder)

    def _worktree_added(self, operands: list[str]) -> Iterator[RecordEvent]:
        pairs = zip(self.words, self.words[1:], strict=False)
        branch = next((name for flag, name in pairs if flag in _NEW_BRANCH_FLAGS), "")
        if branch in operands:
            operands.remove(branch)
        for place in map(self._located, operands[:1]):
            yield WorktreeNamed(place, self.folder)
            yield HeadMoved(place, operands[-1] if operands[1:] else "", branch)
            if printed := _NOW_AT.search(self.output):
                yield HeadSeen(place, printed[1])

    def _file_changes(self) -> Iterator[RecordEvent]:
        paths = list(map(self._located, self._operands))
        if self.name == "mv":
            yield from (Copied(paths[-1], source, is_move=True) for source in paths[:-1])
        elif "--cached" in self.words or "--check" in self.words:
            return
        elif self.name == "rm":
            yield from map(Removed, paths)
        else:
            yield ProgramRan(
                self.folder, Writing.CERTAIN if self.name == "apply" else Writing.LIKELY
            )

    def _reports(self) -> Iterator[RecordEvent]:
        if self.name == "log" and all(map(_LOG_OF_HEAD.fullmatch, self.words)):
            if first := _LOGGED.search(self.output):
                yield HeadSeen(self.folder, first[1] or first[2])
        elif self.name == "rev-parse" and list(self.words) in (["HEAD"], ["--short", "HEAD"]):
            if printed := _BARE_ID.search(self.output):
                yield HeadSeen(self.folder, printed[1])
        elif self.name == "diff" and self._compares_the_files():
            for patch in parse_patch(self.output):
                if patch.new_path and patch.new_blob and patch.old_blob:
                    diffed = DiffOutput(patch.new_blob, patch.old_blob, patch.hunks)
                    yield Observed(os.path.normpath(os.path.join(self.top, patch.new_path)), diffed)

    def _compares_the_files(self) -> bool:
        """Whether a diff compares the working folder with HEAD or the index."""
        words = self.words[: self.words.index("--")] if "--" in self.words else self.words
        if {"--cached", "--staged", "--no-index", "-R"}.intersection(words):
            return False
        operands = (word for word in words if not word.startswith("-") and word != "HEAD")
        return all(_FILE_NAME.fullmatch(word) and ".." not in word for word in operands)

    def _printed(self, pattern: re.Pattern[str]) -> Iterator[HeadSeen]:
        for commit in pattern.findall(self.output)[-1:]:
            yield HeadSeen(self.folder, commit)
