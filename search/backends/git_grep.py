"""git grep as a backend."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from types import MappingProxyType

from grepglass.search.backends.matcher import (
    MatchCounts,
    MatchedLine,
    Pattern,
    PatternError,
    UnprintedMatches,
    parse_counts,
)
from grepglass.search.backends.posix import PosixMatcher, dialect, pattern_flags
from grepglass.search.backends.runner import ProcessResult, Runner, batches
from grepglass.search.model import Backend, Cause
from grepglass.search.scope import git, text
from grepglass.search.scope.area import Scope
from grepglass.search.scope.inventory import EntryKinds, FileInventory
from grepglass.search.scope.roots import as_prefix, is_under, outermost
from grepglass.search.scope.spelling import as_on_disk

SAFE_GIT = ("git", "--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=")
"""These flags keep git from running a program that the repository's settings name."""

_GREP = ("grep", "-a", "-z", "--no-textconv", "--no-recurse-submodules", "--no-column")
_PLAIN = ("filename", "linenumber", "separator", "selected")
_COLOURS = ("color.grep.match=#010203", *(f"color.grep.{part}=normal" for part in _PLAIN))
_SNIFF_BYTES = 8000
_FILES_A_RUN = 500
"""git tests every path against every pathspec, so long lists of files are slow."""


class GitGrep(PosixMatcher):
    """git grep obeys .gitignore, searches dotfiles, and stays out of nested repositories."""

    name = "git-grep"
    program = "git"
    scope = Scope(
        dotfiles=True,
        dot_folders=True,
        require_git=False,
        ignore_files=(),
        excluded=(".git",),
        nested_repositories=False,
        named_paths=False,
    )
    counts_as_it_walks = False
    """Its own walk reads UTF-16 as raw bytes, and `count` decodes it."""
    env = MappingProxyType({"GIT_LITERAL_PATHSPECS": "1", "GIT_DIR": os.devnull})
    """With no repository, git searches any file that it is given, and reads no settings there."""

    def describe(self, pattern: Pattern | None = None) -> Backend:
        return Backend(f"git grep {self.version()}", dialect(pattern))

    def count_area(self, pattern: Pattern, inventory: FileInventory, runner: Runner) -> MatchCounts:
        if not self._can_walk(inventory, runner):
            return PosixMatcher.count_area(self, pattern, inventory, runner)
        argv = [*_GREP, "--untracked", "-c", "--no-color", *pattern_flags(pattern)]
        counts = {
            as_prefix(top) + path: count
            for top in inventory.tops.values()
            for path, count in parse_counts(_git_output(argv, top, runner)).items()
        }
        counts = _spelled_as_on_disk(counts, inventory)
        listed = self.list_files(inventory, runner.unlogged()).counts
        # git lists a tracked file that is ignored, but does not search it; nor can it read UTF-16.
        read = (path for path in inventory.in_scope(list(listed)) if not text.is_utf16(path))
        matching = {path: count for path, count in counts.items() if path in listed}
        return MatchCounts(dict.fromkeys(read, 0) | matching)

    def list_files(self, inventory: FileInventory, runner: Runner) -> MatchCounts:
        if inventory.kinds is not EntryKinds.FILES or not self._can_walk(inventory, runner):
            return PosixMatcher.list_files(self, inventory, runner)
        argv = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        printed = {
            as_prefix(top) + path: 1
            for top in inventory.tops.values()
            for path in os.fsdecode(_git_output(argv, top, runner)).split("\0")[:-1]
        }
        listed = _spelled_as_on_disk(printed, inventory)
        return MatchCounts({path: 1 for path in inventory.entries if path in listed})

    def count_plain(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
        real = {path: runner.roots.follow_links(path) for path in files if os.access(path, os.R_OK)}
        counts: dict[str, int] = {}
        runs = list(_by_folder(sorted(set(real.values())), runner))
        # With no files, git still has to run, so that a bad pattern is reported.
        for folder, names in runs or [(runner.roots.folders[0], [".git/no-such-file"])]:
            argv = [*SAFE_GIT, *_GREP, "--no-index", "-c", "--no-color", *pattern_flags(pattern)]
            done = _unless_failed(runner.run([*argv, "--", *names], folder, env=self.env))
            counts |= {as_prefix(folder) + p: n for p, n in parse_counts(done.stdout).items()}
        return {path: counts.get(target, 0) for path, target in real.items()}

    def plain_lines(
        self, pattern: Pattern, files: Sequence[str], runner: Runner
    ) -> Iterator[MatchedLine]:
        colours = [word for setting in _COLOURS for word in ("-c", setting)]
        argv = [*SAFE_GIT, *colours, *_GREP, "--no-index", "-n", "--color=always"]
        for run in _ascending_runs(files):
            for folder, names in _by_folder(list(run), runner):
                command = [*argv, *pattern_flags(pattern), "--", *names]
                for line in self.coloured_lines(command, folder, runner):
                    yield line._replace(path=run[line.path])

    def withheld_files(
        self, pattern: Pattern, counts: Mapping[str, int], inventory: FileInventory, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        """A file's `diff` attribute, where it has one, says whether it is binary."""
        stated = {} if inventory.area.scope.binary else _diff_attributes(counts, inventory, runner)
        for path in (path for path, is_text in stated.items() if not is_text):
            yield path, UnprintedMatches(Cause.BINARY, 0, counts[path])
        for path, held in PosixMatcher.withheld_files(self, pattern, counts, inventory, runner):
            if path not in stated or held.cause is not Cause.BINARY:
                yield path, held

    def skip_cause(self, path: str, scope: Scope) -> Cause | None:
        head = text.head_of(path, _SNIFF_BYTES)
        if head[:2] in text.UTF16_MARKS:
            return Cause.ENCODING
        return Cause.BINARY if b"\0" in head and not scope.binary else None

    def _can_walk(self, inventory: FileInventory, runner: Runner) -> bool:
        """Whether git's own walk answers this search. If not, ours finds the files."""
        area = inventory.area
        if area.scope != self.scope or area.globs or inventory.has_mount_in_scope:
            return False
        return all(
            os.path.isdir(top) and _is_in_repository(top) and _git_opens(top, runner)
            for top in inventory.tops.values()
        )


def refuses_owner(done: ProcessResult) -> bool:
    """Whether git failed because another user owns the repository."""
    return done.status != 0 and "safe.directory" in done.stderr


def _git_opens(folder: str, runner: Runner) -> bool:
    """Whether git will use the folder's repository. It refuses one that another user owns."""
    return runner.unlogged().run([*SAFE_GIT, "rev-parse", "--git-dir"], folder).status == 0


def _spelled_as_on_disk(found: dict[str, int], inventory: FileInventory) -> dict[str, int]:
    """On a Mac, git prints composed Unicode and its index's case, whatever the disk holds."""
    if not inventory.roots.ignores_case:
        return found
    on_disk = set(inventory.entries)
    return {path if path in on_disk else as_on_disk(path): count for path, count in found.items()}


def _is_in_repository(folder: str) -> bool:
    """ripgrep takes any `.git` for a repository; git itself wants a real one."""
    top = git.repository_of(folder)
    return top is not None and os.path.isfile(os.path.join(git.git_folders(top)[0], "HEAD"))


def _diff_attributes(
    paths: Collection[str], inventory: FileInventory, runner: Runner
) -> dict[str, bool]:
    """Whether `diff` is set or unset, for the files that .gitattributes says either of."""
    stated = {}
    tops = (top if os.path.isdir(top) else os.path.dirname(top) for top in inventory.tops.values())
    for top in filter(_is_in_repository, outermost(tops)):
        base, argv = as_prefix(top), [*SAFE_GIT, "check-attr", "-z", "--stdin", "diff"]
        names = os.fsencode("".join(f"{p[len(base) :]}\0" for p in paths if p.startswith(base)))
        fields = os.fsdecode(runner.unlogged().run(argv, top, stdin=names).stdout).split("\0")
        for name, value in zip(fields[::3], fields[2::3], strict=False):
            if value in ("set", "unset"):
                stated[base + name] = value == "set"
    return stated


def _git_output(argv: Sequence[str], folder: str, runner: Runner) -> bytes:
    return _unless_failed(
        runner.run([*SAFE_GIT, "-c", "grep.fullName=false", *argv], folder)
    ).stdout


def _unless_failed(done: ProcessResult) -> ProcessResult:
    if done.status not in (0, 1):
        raise PatternError(done)
    return done


def _ascending_runs(files: Sequence[str]) -> Iterator[dict[str, str]]:
    """git prints files in its own order, so each run of it gets files that are in that order."""
    run: dict[str, str] = {}
    for path in files:
        real = os.path.realpath(path)
        if run and os.fsencode(real) <= os.fsencode(next(reversed(run))):
            yield run
            run = {}
        run[real] = path
    if run:
        yield run


def _by_folder(files: Sequence[str], runner: Runner) -> Iterator[tuple[str, list[str]]]:
    """git takes only paths below its working folder."""
    for root in sorted(runner.roots.folders):
        inside = (path[len(as_prefix(root)) :] for path in files if is_under(path, root))
        for names in batches(inside, _FILES_A_RUN):
            yield root, names
