"""Counts matches with ripgrep, so that each file is searched once and few paths are printed.

ripgrep resolves every path that it prints, which costs as much as searching the file. So asking
it for a zero from each file nearly doubles the time, unless most files match anyway.
"""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import filterfalse, islice

from grepglass.search.backends.matcher import (
    MANY_FILES,
    CountsOnDemand,
    MatchCounts,
    MatchedLine,
    Pattern,
    PatternError,
    TextCounts,
    UnprintedMatches,
    parse_counts,
)
from grepglass.search.backends.ripgrep_flags import (
    RG,
    pattern_flags,
    reads_line_by_line,
    spans_lines,
    walk_argv,
)
from grepglass.search.backends.ripgrep_output import (
    by_absolute_path,
    lines_in,
    match_records,
    unless_failed,
)
from grepglass.search.backends.runner import Runner, batches
from grepglass.search.backends.shared_counts import SharedCounts
from grepglass.search.model import Cause
from grepglass.search.scope import text
from grepglass.search.scope.area import VCS_FOLDERS
from grepglass.search.scope.globs import escape_glob
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.scope.roots import as_prefix, is_under
from grepglass.search.scope.rules import file_size
from grepglass.search.scope.walk import UNREADABLE

_COUNT = ("--count", "--with-filename", "--null")
_COUNT_WITH_ZEROS = ("--count", "--include-zero", "--with-filename", "--null")
_EVERY_FILE = ("--no-ignore", "--hidden", "--text", *(f"--glob=!{n}/" for n in VCS_FOLDERS))
_SAMPLE_SIZE = 100
_LARGEST_SAMPLED_FILE = 256 * 1024
_RARE_SHARE = 0.1
"""Past this share of files, reading the matched ones for NUL bytes costs more than the zeros."""
_BUFFER_BYTES = 64 * 1024


def matching_lines(
    pattern: Pattern, files: Sequence[str], runner: Runner, skip: int = 0
) -> Iterator[MatchedLine]:
    """The matching lines of these files, read as text, leaving out the first `skip`."""
    argv = [*RG, "--json", "--text", "--threads=1", *pattern_flags(pattern), "--"]
    runs = (match_records([*argv, *batch], runner.roots.cwd, runner) for batch in batches(files))
    records = (record for run in runs for record in run)
    if spans_lines(pattern):
        return islice(lines_in(records), skip, None)
    return lines_in(islice(records, skip, None))


def count_files(pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
    """Count the matching lines in each readable one of these files, read as text."""
    counts: dict[str, int] = {}
    for batch in batches(files or [os.devnull]):
        argv = [*RG, *_COUNT_WITH_ZEROS, "--text", *pattern_flags(pattern), "--", *batch]
        counts |= parse_counts(unless_failed(runner.run(argv, runner.roots.cwd)).stdout)
    counts.pop(os.devnull, None)
    return _as_line_counts(pattern, counts, runner)


def count_matching_files(
    pattern: Pattern, files: Sequence[str], runner: Runner, inventory: FileInventory | None = None
) -> TextCounts | None:
    """Count without the zeros. Give None if ripgrep could not read every file.

    With an `inventory`, the files are all that a search skipped, so whole folders can be walked.
    """
    counts: dict[str, int] = {}
    folders, named = _folders_and_paths(files, inventory) if inventory else ([], files)
    runs: list[tuple[str, list[str]]] = [(folder, []) for folder in folders]
    runs += ((runner.roots.cwd, batch) for batch in batches(named))
    for cwd, paths in runs:
        argv = [*RG, *_COUNT, *_EVERY_FILE, *pattern_flags(pattern), "--", *paths]
        done = runner.run(argv, cwd)
        if done.status not in (0, 1):
            return None
        prefix = "" if paths else as_prefix(cwd)
        counts.update((prefix + path, count) for path, count in parse_counts(done.stdout).items())
    # A folder can also hold files that were not asked for.
    wanted = {path: counts[path] for path in filter(counts.__contains__, files)}
    return TextCounts(_as_line_counts(pattern, wanted, runner), unreadable=0)


def list_area(inventory: FileInventory, runner: Runner) -> MatchCounts:
    """The files that ripgrep's own walk finds, kept from an earlier call if nothing has changed."""
    argv, cwd = walk_argv(["--files", "--null"], inventory), inventory.area.cwd

    def run() -> MatchCounts:
        # One thread costs least, and keeps up with a walk of ours that has to read every folder.
        threads = ["--threads=1"] if inventory.roots.folder_cache.is_empty else []
        quick = [argv[0], *threads, *argv[1:]]
        done = runner.unlogged().run(quick, cwd, meanwhile=lambda: inventory.entries)
        listed = dict.fromkeys(os.fsdecode(unless_failed(done).stdout).split("\0")[:-1], 1)
        return MatchCounts(by_absolute_path(listed, inventory), done.status, done.stderr)

    runner.log_command(argv, cwd)
    # Keeping a listing means walking first, and the first walk is quicker beside ripgrep's.
    if not inventory.has_been_walked:
        return run()
    listing = inventory.cached(tuple(argv), run)
    return run() if listing.stderr else listing


class AreaCounter:
    """Runs the agent's own search of an area, counting the matches in each file."""

    def __init__(self, pattern: Pattern, inventory: FileInventory, runner: Runner) -> None:
        self._pattern, self._inventory, self._runner = pattern, inventory, runner
        self._folders = [typed for typed, top in inventory.tops.items() if not os.path.isfile(top)]
        self._early_listing: MatchCounts | None = None
        self._shared = SharedCounts.of(pattern, runner)

    def count(self) -> MatchCounts:
        pattern, inventory, runner = self._pattern, self._inventory, self._runner
        # A named file is read as text, since each harness treats a binary one in its own way.
        named = filter(os.path.isfile, dict.fromkeys(inventory.tops.values()))
        files = list(filter(inventory.passes_extra_filters, named))
        if not self._folders:
            return MatchCounts(count_files(pattern, files, runner))
        if files:
            counts = count_files(pattern, files, runner)
            walked = self._with_zeros()
            return replace(walked, counts={**walked.counts, **counts}, unread=None)
        quickly = self._from_earlier_searches() or (self._is_rare() and self._without_zeros())
        return quickly or self._with_zeros()

    def _with_zeros(self) -> MatchCounts:
        """Ask for every file's count. Files that get none were out of scope, or binary."""
        found = self._with_late_binaries(self._search(_COUNT_WITH_ZEROS))
        self._shared.add(found.counts, found.nonzero)
        return found

    def _without_zeros(self) -> MatchCounts | None:
        """Count every file as text. If ripgrep complains, its listing won't tell what it read."""
        logged = len(self._runner.log)
        found = self._search([*_COUNT, "--text"])
        if found.stderr:
            del self._runner.log[logged:]
            return None
        return self._from_text_counts(found.counts)

    def _from_earlier_searches(self) -> MatchCounts | None:
        """Scopes mostly overlap, so a listing is enough if most files have been counted."""
        if not self._shared.files:
            return None
        listed = list_area(self._inventory, self._runner.unlogged())
        new = self._shared.uncounted(listed.counts)
        if listed.stderr or not listed.counts or len(new) > len(self._shared.files):
            return None
        # Only a real search gives the words for an unreadable file.
        if not (counted := count_matching_files(self._pattern, new, self._runner.unlogged())):
            return None
        self._runner.log_command(self._argv(_COUNT), self._inventory.area.cwd)
        self._shared.add(new, counted.matching)
        return self._from_text_counts(self._shared.matching_among(listed.counts))

    def _from_text_counts(self, counts: Mapping[str, int]) -> MatchCounts:
        """Look for NUL bytes in the files that match, and take the rest from ripgrep's listing."""
        binaries = self._binaries_among(list(counts))
        partial = self._late_binaries(binaries)
        skipped = [path for path in binaries if path not in partial]
        matching = dict(counts)
        for path in skipped:
            del matching[path]

        def unread() -> list[str]:
            unlisted = self._unlisted()
            listed = filterfalse(set(unlisted).__contains__, self._inventory.entries)
            self._shared.add(listed, counts)
            return [*filterfalse(counts.__contains__, unlisted), *skipped]

        again = AreaCounter(self._pattern, self._inventory, self._runner.unlogged())
        every_count = CountsOnDemand(matching, lambda: again._with_zeros().counts)
        return MatchCounts(every_count, partial=partial, matching=matching, unread=unread)

    def _is_rare(self) -> bool:
        """Whether a sample suggests that few of many files match. Only the speed depends on it."""
        inventory = self._inventory
        if not reads_line_by_line(self._pattern):
            return False
        if inventory.roots.folder_cache.is_empty:
            # An engine's first walk is slow and uses one core, so the listing runs beside it.
            with suppress(PatternError):
                self._early_listing = list_area(inventory, self._runner.unlogged())
        if not (sample := inventory.hint("sample", lambda: _sample_in_scope(inventory))):
            return False
        counts = count_files(self._pattern, sample, self._runner.unlogged())
        return sum(map(bool, counts.values())) <= _RARE_SHARE * len(sample)

    def _search(self, flags: Sequence[str]) -> MatchCounts:
        pattern, inventory, runner = self._pattern, self._inventory, self._runner
        done = runner.run(
            self._argv(flags), inventory.area.cwd, meanwhile=lambda: inventory.entries
        )
        counts = by_absolute_path(parse_counts(unless_failed(done).stdout), inventory)
        return MatchCounts(_as_line_counts(pattern, counts, runner), done.status, done.stderr)

    def _argv(self, flags: Sequence[str]) -> list[str]:
        return walk_argv([*flags, *pattern_flags(self._pattern)], self._inventory, self._folders)

    def _unlisted(self) -> list[str]:
        inventory = self._inventory

        def compare() -> list[str]:
            listing = self._early_listing or list_area(inventory, self._runner.unlogged())
            return list(filterfalse(listing.counts.__contains__, inventory.entries))

        if self._early_listing:
            return compare()  # That listing began before the walk, so it is not safe to keep.
        return inventory.cached(("unlisted", *walk_argv([], inventory)), compare)

    def _binaries_among(self, paths: list[str]) -> list[str]:
        if self._inventory.area.scope.binary:
            return []
        first_nul = self._runner.remembered("first NUL", lambda: cache(text.first_nul))
        return [path for path in self._inventory.cancellable(paths) if first_nul(path) is not None]

    def _with_late_binaries(self, found: MatchCounts) -> MatchCounts:
        unread = list(filterfalse(found.counts.__contains__, self._inventory.entries))
        if not (partial := self._late_binaries(self._inventory.in_scope(unread))):
            return replace(found, unread=lambda: unread)
        counts = {path: rest.stop for path, rest in partial.items()}
        unread = [path for path in unread if path not in partial]
        all_counts = {**found.counts, **counts}
        return replace(found, counts=all_counts, partial=partial, unread=lambda: unread)

    def _late_binaries(self, suspects: list[str]) -> dict[str, UnprintedMatches]:
        """ripgrep prints a binary file's matches up to the buffer that holds its first NUL."""
        pattern, inventory, runner = self._pattern, self._inventory, self._runner.unlogged()
        starts_as_text = runner.remembered("starts as text", lambda: cache(_starts_as_text))
        walked = filterfalse(inventory.is_named, inventory.cancellable(suspects))
        if not (late := list(filter(starts_as_text, walked))):
            return {}
        found = {}
        for path, count in count_files(pattern, late, runner).items():
            if count:
                folder, name = os.path.split(path)
                alone = ["--max-depth=1", f"--glob=/{escape_glob(name)}", "--", "."]
                argv = [*RG, "--json", *pattern_flags(pattern), *alone]
                printed = sum(1 for _ in lines_in(match_records(argv, folder, runner)))
                found[path] = UnprintedMatches(Cause.BINARY, printed, count)
        return found


def _sample_in_scope(inventory: FileInventory) -> list[str]:
    """Small files from all over the scope, or none if the scope seems to hold few files."""
    # ripgrep would complain of an unreadable folder, and then the zeros are needed after all.
    if len(inventory.entries) < MANY_FILES or inventory.skipped[UNREADABLE]:
        return []
    step = max(1, len(inventory.entries) // _SAMPLE_SIZE)
    sample = inventory.in_scope(inventory.entries[::step])
    if len(sample) * step < MANY_FILES:
        return []
    return [path for path in sample if file_size(path) < _LARGEST_SAMPLED_FILE]


def _as_line_counts(pattern: Pattern, counts: dict[str, int], runner: Runner) -> dict[str, int]:
    """In a search across lines ripgrep counts matches, but we count the lines that they cover."""
    if spans_lines(pattern):
        matched = [path for path, count in counts.items() if count]
        counts |= Counter(line.path for line in matching_lines(pattern, matched, runner.unlogged()))
    return counts


def _folders_and_paths(
    files: Sequence[str], inventory: FileInventory
) -> tuple[list[str], Sequence[str]]:
    """Cover these files with folders for ripgrep to run in, and paths for it to be given.

    ripgrep is quicker to walk a folder than to take its files by name. It is quicker still inside
    the folder, where paths are short, so a large one gets a run of its own with no paths.
    """
    area, folders, paths = inventory.area, [], list(files)
    if len(files) >= MANY_FILES and not area.has_filters and area.max_depth is None:
        # ripgrep's walk follows no link, so what lies behind one has to be named.
        linked = set(inventory.behind_links())
        paths = list(filter(linked.__contains__, files)) if linked else []
        walkable = list(filterfalse(linked.__contains__, files)) if linked else files
        for folder, run in inventory.by_skipped_folder(walkable):
            if not folder or _holds_a_mount(folder, inventory):
                paths += run
            elif len(run) < MANY_FILES:
                paths.append(folder)
            else:
                folders.append(folder)
    return folders, list(dict.fromkeys(paths))


def _holds_a_mount(folder: str, inventory: FileInventory) -> bool:
    return any(mount != folder and is_under(mount, folder) for mount in inventory.roots.mounts)


def _starts_as_text(path: str) -> bool:
    head = text.head_of(path, _BUFFER_BYTES + 1)
    # ripgrep decodes UTF-16 in smaller pieces, and first reads just enough to look for a mark.
    if head[:2] in text.UTF16_MARKS or b"\n" in head[: len(text.UTF8_MARK)]:
        return True
    return len(head) > _BUFFER_BYTES and b"\0" not in head[:-1]
