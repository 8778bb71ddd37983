"""The ripgrep backend. It matches Rust regexes, and has a walk of its own."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence

from grepglass.search.backends.matcher import (
    MatchCounts,
    MatchedLine,
    Matcher,
    Pattern,
    TextCounts,
    UnprintedMatches,
)
from grepglass.search.backends.ripgrep_counts import (
    AreaCounter,
    count_files,
    count_matching_files,
    list_area,
    matching_lines,
)
from grepglass.search.backends.ripgrep_flags import (
    RG,
    can_express,
    pattern_flags,
    walk_argv,
)
from grepglass.search.backends.ripgrep_output import by_absolute_path, lines_in, match_records
from grepglass.search.backends.runner import Runner
from grepglass.search.backends.shared_counts import SharedCounts
from grepglass.search.model import Backend, Cause
from grepglass.search.scope import text
from grepglass.search.scope.area import Scope
from grepglass.search.scope.inventory import EntryKinds, FileInventory
from grepglass.search.scope.rules import FileTypes


class Ripgrep(Matcher):
    """Leaves the walk to ripgrep wherever its flags can express the scope."""

    name = "ripgrep"
    program = "rg"
    scope = Scope()

    def describe(self, pattern: Pattern | None = None) -> Backend:
        is_pcre = pattern and not {"-P", "--pcre2"}.isdisjoint(pattern.flags)
        return Backend(f"ripgrep {self.version()}", "PCRE2" if is_pcre else "Rust regex")

    def count(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
        return count_files(pattern, files, runner)

    def lines(
        self, pattern: Pattern, files: Sequence[str], runner: Runner, skip: int = 0
    ) -> Iterator[MatchedLine]:
        return matching_lines(pattern, files, runner, skip)

    def count_area(self, pattern: Pattern, inventory: FileInventory, runner: Runner) -> MatchCounts:
        walked = _if_walk_holds(AreaCounter(pattern, inventory, runner).count, inventory, runner)
        return walked or Matcher.count_area(self, pattern, inventory, runner)

    def count_unread(
        self, pattern: Pattern, files: Sequence[str], inventory: FileInventory, runner: Runner
    ) -> TextCounts:
        shared = SharedCounts.of(pattern, runner)
        new, found = shared.uncounted(files), None
        if _can_walk(inventory) and 2 * len(new) > len(files):
            found = count_matching_files(pattern, new, runner, inventory)
        found = found or self.count_matching(pattern, new, runner)
        if not found.unreadable:
            shared.add(new, found.matching)
        if len(new) == len(files):
            return found
        return found._replace(matching={**shared.matching_among(set(files)), **found.matching})

    def count_matching(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> TextCounts:
        found = count_matching_files(pattern, files, runner)
        return found or Matcher.count_matching(self, pattern, files, runner)

    def list_files(self, inventory: FileInventory, runner: Runner) -> MatchCounts:
        listed = None
        if inventory.kinds is EntryKinds.FILES:
            listed = _if_walk_holds(lambda: list_area(inventory, runner), inventory, runner)
        return listed or Matcher.list_files(self, inventory, runner)

    def first_lines(
        self, pattern: Pattern, inventory: FileInventory, runner: Runner
    ) -> Iterator[MatchedLine] | None:
        tops = list(inventory.tops.values())
        if len(tops) > 1 or not os.path.isdir(tops[0]) or not _may_walk(inventory):
            return None
        flags = ["--json", "--sort=path", "--line-buffered", *pattern_flags(pattern)]
        records = match_records(walk_argv(flags, inventory), inventory.area.cwd, runner)
        return (
            line._replace(path=path)
            for line in lines_in(records)
            for path in by_absolute_path({line.path: None}, inventory)
        )

    def withheld_files(
        self, pattern: Pattern, counts: Mapping[str, int], inventory: FileInventory, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        if _can_walk(inventory):
            return iter(())
        walked = {path: count for path, count in counts.items() if not inventory.is_named(path)}
        return Matcher.withheld_files(self, pattern, walked, inventory, runner)

    def skip_cause(self, path: str, scope: Scope) -> Cause | None:
        return None if scope.binary or text.first_nul(path) is None else Cause.BINARY

    def file_types(self, runner: Runner) -> FileTypes:
        listed = runner.unlogged().run([*RG, "--type-list"], "/").stdout.decode()
        rows = (row.partition(": ") for row in listed.splitlines())
        types = {name: globs.split(", ") for name, _, globs in rows}
        return types | {"all": [glob for globs in types.values() for glob in globs]}


def _can_walk(inventory: FileInventory) -> bool:
    """Whether ripgrep's own walk finds the right files. If not, ours hands them over."""
    return _may_walk(inventory) and not inventory.has_rules_outside_roots


def _may_walk(inventory: FileInventory) -> bool:
    """The part of `_can_walk` that is known before we have walked the area."""
    return can_express(inventory.area.scope) and not inventory.has_mount_in_scope


def _if_walk_holds(
    run: Callable[[], MatchCounts], inventory: FileInventory, runner: Runner
) -> MatchCounts | None:
    """Run ripgrep without waiting for our walk, and discard its answer if ours then says so."""
    if not _may_walk(inventory):
        return None
    logged = len(runner.log)
    found = run()
    if _can_walk(inventory):
        return found
    del runner.log[logged:]
    return None
