"""ripgrep: Rust regex, and a walk of its own."""

import json
import os
import re
from binascii import a2b_base64
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse, groupby, islice
from typing import Any, TypeVar

from grepglass.search.backends.matcher import (
    MAX_SPANS,
    MatchCounts,
    MatchedLine,
    Matcher,
    Pattern,
    PatternError,
    UnprintedMatches,
    parse_counts,
)
from grepglass.search.backends.ripgrep_flags import area_flags, can_express, pattern_flags
from grepglass.search.backends.runner import ProcessResult, Runner, batches, line_too_long
from grepglass.search.model import Backend, Cause
from grepglass.search.scope import text
from grepglass.search.scope.area import Scope
from grepglass.search.scope.globs import escape_glob
from grepglass.search.scope.inventory import EntryKinds, FileInventory
from grepglass.search.scope.roots import as_prefix
from grepglass.search.scope.rules import FileTypes

T = TypeVar("T")

_RG = ("rg", "--no-config")
_COUNT = ("--count", "--include-zero", "--with-filename", "--null")
_MATCH_RECORD = b'{"type":"match"'
_SUBMATCHES = b'"submatches":['
_SPAN = re.compile(rb'"start":\d+,"end":\d+}')
_BUFFER_BYTES = 64 * 1024
_LONG_RUN = 20
_NOT_FATAL = ("(os error", "No files were searched", ": line ")


class Ripgrep(Matcher):
    name = "ripgrep"
    program = "rg"
    scope = Scope()

    def describe(self, pattern: Pattern | None = None) -> Backend:
        pcre = pattern and not {"-P", "--pcre2"}.isdisjoint(pattern.flags)
        return Backend(f"ripgrep {self.version()}", "PCRE2" if pcre else "Rust regex")

    def count(self, pattern: Pattern, files: Sequence[str], runner: Runner) -> dict[str, int]:
        counts: dict[str, int] = {}
        for batch in batches(files or [os.devnull]):
            argv = [*_RG, *_COUNT, "--text", *pattern_flags(pattern), "--", *batch]
            counts |= parse_counts(_checked(runner.run(argv, runner.roots.cwd)).stdout)
        counts.pop(os.devnull, None)
        return self._in_lines(pattern, counts, runner)

    def lines(
        self, pattern: Pattern, files: Sequence[str], runner: Runner, skip: int = 0
    ) -> Iterator[MatchedLine]:
        argv = [*_RG, "--json", "--text", "--threads=1", *pattern_flags(pattern), "--"]
        runs = (_records([*argv, *batch], runner.roots.cwd, runner) for batch in batches(files))
        records = (record for run in runs for record in run)
        if _spans_lines(pattern):
            return islice(_lines(records), skip, None)
        return _lines(islice(records, skip, None))

    def count_area(self, pattern: Pattern, inventory: FileInventory, runner: Runner) -> MatchCounts:
        if not can_express(inventory.area.scope):
            return Matcher.count_area(self, pattern, inventory, runner)
        area = inventory.area
        if runner.memo is None or list(inventory.tops.values()) != [area.cwd]:
            return self._swept(pattern, inventory, runner)
        # Profiles spell "this folder" in many ways, which only ripgrep's complaints would show.
        key = (pattern, area.cwd, area.only, area.accepts, *area_flags(area, inventory.roots.cwd))
        logged = len(runner.log)
        sweep, ran = runner.remembered(
            key, lambda: (self._swept(pattern, inventory, runner), runner.log[logged:])
        )
        runner.log[logged:] = () if sweep.stderr else ran
        return self._swept(pattern, inventory, runner) if sweep.stderr else sweep

    def list_files(self, inventory: FileInventory, runner: Runner) -> MatchCounts:
        if inventory.kinds is not EntryKinds.FILES or not can_express(inventory.area.scope):
            return Matcher.list_files(self, inventory, runner)
        argv = self._argv(["--files", "--null"], inventory, list(inventory.tops))
        done = _checked(runner.run(argv, inventory.area.cwd, meanwhile=lambda: inventory.entries))
        listed = dict.fromkeys(os.fsdecode(done.stdout).split("\0")[:-1], 1)
        return MatchCounts(_located(listed, inventory), done.status, done.stderr)

    def first_lines(
        self, pattern: Pattern, inventory: FileInventory, runner: Runner
    ) -> Iterator[MatchedLine] | None:
        tops = list(inventory.tops.values())
        if len(tops) > 1 or not os.path.isdir(tops[0]) or not can_express(inventory.area.scope):
            return None
        flags = ["--json", "--sort=path", "--line-buffered", *pattern_flags(pattern)]
        argv = self._argv(flags, inventory, list(inventory.tops))
        return (
            line._replace(path=path)
            for line in _lines(_records(argv, inventory.area.cwd, runner))
            for path in _located({line.path: None}, inventory)
        )

    def withheld_files(
        self, pattern: Pattern, counts: Mapping[str, int], inventory: FileInventory, runner: Runner
    ) -> Iterator[tuple[str, UnprintedMatches]]:
        if can_express(inventory.area.scope):
            return iter(())
        walked = {path: count for path, count in counts.items() if not inventory.is_named(path)}
        return Matcher.withheld_files(self, pattern, walked, inventory, runner)

    def skip_cause(self, path: str, scope: Scope) -> Cause | None:
        return None if scope.binary or text.first_nul(path) is None else Cause.BINARY

    def file_types(self, runner: Runner) -> FileTypes:
        listed = runner.unlogged().run([*_RG, "--type-list"], "/").stdout.decode()
        rows = (row.partition(": ") for row in listed.splitlines())
        types = {name: globs.split(", ") for name, _, globs in rows}
        return types | {"all": [glob for globs in types.values() for glob in globs]}

    def _swept(self, pattern: Pattern, inventory: FileInventory, runner: Runner) -> MatchCounts:
        # A named file is read as text: what to do about a binary one is the harness's choice.
        named = [top for top in dict.fromkeys(inventory.tops.values()) if os.path.isfile(top)]
        named = list(filter(inventory.passes_extra_filters, named))
        folders = [typed for typed, top in inventory.tops.items() if not os.path.isfile(top)]
        counts = self.count(pattern, named, runner) if named or not folders else {}
        if not folders:
            return MatchCounts(counts)
        walked = None if named else self._from_earlier_sweeps(pattern, inventory, runner)
        walked = walked or self._walked(pattern, inventory, folders, runner)
        partial = self._late_binaries(pattern, walked.counts, inventory, runner)
        counts |= {path: rest.stop for path, rest in partial.items()}
        if not counts:
            return walked
        return replace(walked, counts={**walked.counts, **counts}, partial=partial)

    def _walked(
        self, pattern: Pattern, inventory: FileInventory, folders: Sequence[str], runner: Runner
    ) -> MatchCounts:
        argv = self._argv([*_COUNT, *pattern_flags(pattern)], inventory, folders)
        done = _checked(runner.run(argv, inventory.area.cwd, meanwhile=lambda: inventory.entries))
        found = self._in_lines(pattern, _located(parse_counts(done.stdout), inventory), runner)
        if runner.memo is not None and not inventory.area.scope.binary:
            _text_counts(pattern, runner).update(found)
        return MatchCounts(found, done.status, done.stderr)

    def _from_earlier_sweeps(
        self, pattern: Pattern, inventory: FileInventory, runner: Runner
    ) -> MatchCounts | None:
        """Scopes mostly overlap. If most of the files are counted already, a listing is enough."""
        if not (known := _text_counts(pattern, runner)) or inventory.area.scope.binary:
            return None
        listed = self.list_files(inventory, runner)
        new = list(filterfalse(known.__contains__, listed.counts))
        if listed.stderr or not listed.counts or len(new) > len(known):
            return None
        texts = [
            path
            for path in inventory.cancellable(new)
            if not self.skip_cause(path, inventory.area.scope)
        ]
        counted = self.count(pattern, texts, runner) if texts else {}
        if len(counted) < len(texts):  # Only a real search gives the words for an unreadable file.
            return None
        known |= dict.fromkeys(new) | counted
        return MatchCounts(
            {path: count for path in listed.counts if (count := known[path]) is not None}
        )

    def _argv(
        self, flags: Sequence[str], inventory: FileInventory, typed: Sequence[str]
    ) -> list[str]:
        paths = [_as_passed(path, inventory) for path in typed if inventory.area.paths]
        return [*_RG, *flags, *area_flags(inventory.area, inventory.roots.cwd), "--", *paths]

    def _in_lines(self, pattern: Pattern, counts: dict[str, int], runner: Runner) -> dict[str, int]:
        """Across lines, ripgrep counts matches; we count the lines that they cover."""
        if _spans_lines(pattern):
            matched = [path for path, count in counts.items() if count]
            counts |= Counter(line.path for line in self.lines(pattern, matched, runner.unlogged()))
        return counts

    def _late_binaries(
        self, pattern: Pattern, read: Mapping[str, int], inventory: FileInventory, runner: Runner
    ) -> dict[str, UnprintedMatches]:
        """ripgrep prints a binary file's matches up to the buffer that holds its first NUL."""
        starts_as_text = runner.remembered("starts as text", lambda: cache(_starts_as_text))
        suspects = inventory.cancellable(_maybe_binary(read, inventory))
        late = [
            path for path in suspects if starts_as_text(path) and not inventory.exclusion_of(path)
        ]
        runner, found = runner.unlogged(), {}
        for path, count in self.count(pattern, late, runner).items() if late else ():
            if count and not inventory.is_named(path):
                folder, name = os.path.split(path)
                alone = ["--max-depth=1", f"--glob=/{escape_glob(name)}", "--", "."]
                argv = [*_RG, "--json", *pattern_flags(pattern), *alone]
                printed = sum(1 for _ in _lines(_records(argv, folder, runner)))
                found[path] = UnprintedMatches(Cause.BINARY, printed, count)
        return found


def _text_counts(pattern: Pattern, runner: Runner) -> dict[str, int | None]:
    """What calls that share their work have learnt of each file; None for a binary one."""
    return runner.remembered(("text counts", pattern), dict)


def _as_passed(typed: str, inventory: FileInventory) -> str:
    """As typed, since ripgrep matches globs against that, unless it names another place."""
    top = inventory.tops[typed]
    same = os.path.normpath(os.path.join(inventory.area.cwd, typed)) == top
    return typed if same and typed not in ("", "-") else top


def _located(found: dict[str, T], inventory: FileInventory) -> dict[str, T]:
    """Key by absolute path, and apply the filters that ripgrep does not know."""
    area, base = inventory.area, as_prefix(inventory.area.cwd)
    passed = [_as_passed(typed, inventory) for typed in area.paths]
    if not passed:
        located = {base + path: value for path, value in found.items()}
    elif len(passed) == 1 and os.path.isdir(top := inventory.tops[area.paths[0]]):
        base, start = as_prefix(top), len(as_prefix(passed[0]))
        located = found if passed == [top] else {base + p[start:]: v for p, v in found.items()}
    else:
        located = {os.path.normpath(os.path.join(base, p)): value for p, value in found.items()}
    if not (area.only or area.accepts):
        return located
    # The file type that stands for `only` lets dotfiles through, which a mere filter must not.
    passing = inventory.apply_extra_filters(located)
    return {
        path: located[path]
        for path in passing
        if not ("/." in path and inventory.exclusion_of(path))
    }


def _checked(done: ProcessResult) -> ProcessResult:
    """Status 2 also means that one file could not be read; the search then stands."""
    complaint = done.stderr.removeprefix("rg: ")
    is_usage = complaint.startswith(("regex ", "error parsing", "PCRE2"))
    is_partial = done.status == 2 and not is_usage and any(s in complaint for s in _NOT_FATAL)
    if done.status not in (0, 1) and not (is_partial or (done.status == 2 and done.stdout)):
        raise PatternError(done)
    return done


def _spans_lines(pattern: Pattern) -> bool:
    return pattern.multiline or not {"-U", "--multiline"}.isdisjoint(pattern.flags)


def _maybe_binary(read: Mapping[str, int], inventory: FileInventory) -> list[str]:
    """The unread files. A long run of them is mostly a skipped folder, and quick to rule out."""
    suspects: list[str] = []
    for was_read, paths in groupby(inventory.entries, read.__contains__):
        if not was_read:
            run = list(paths)
            is_long = len(run) > _LONG_RUN
            suspects += (
                filterfalse(inventory.exclusion_of, inventory.cancellable(run)) if is_long else run
            )
    return suspects


def _starts_as_text(path: str) -> bool:
    head = text.head_of(path, _BUFFER_BYTES + 1)
    # ripgrep decodes UTF-16 in smaller pieces, and first reads just enough to look for a mark.
    if head[:2] in text.UTF16_MARKS or b"\n" in head[: len(text.UTF8_MARK)]:
        return True
    return len(head) > _BUFFER_BYTES and b"\0" not in head[:-1]


def _records(argv: Sequence[str], cwd: str, runner: Runner) -> Iterator[bytes]:
    with runner.streaming(argv, cwd) as stream:
        for record in stream.cut_to_limit():
            if record.startswith(_MATCH_RECORD):
                yield record if len(record) < _BUFFER_BYTES else _trimmed(record, runner)


def _trimmed(record: bytes, runner: Runner) -> bytes:
    """A record lists every match of its line, which in minified code can be millions."""
    start = record.find(_SUBMATCHES)
    if start < 0:
        named = json.loads(record[: record.index(b',"lines":{')] + b"}}")["data"]["path"]
        raise line_too_long(f"{runner.roots.display(os.fsdecode(_bytes(named)))}: a matching line")
    spans = islice(_SPAN.finditer(record, start), MAX_SPANS)
    return record[:start] + _SUBMATCHES + b",".join(b"{" + span[0] for span in spans) + b"]}}"


def _lines(records: Iterable[bytes]) -> Iterator[MatchedLine]:
    for record in records:
        data = json.loads(record)["data"]
        path, rest = os.fsdecode(_bytes(data["path"])), _bytes(data["lines"])
        spans = [(match["start"], match["end"]) for match in data["submatches"][:MAX_SPANS]]
        number, start = data["line_number"], 0
        while start < len(rest):  # One record holds every line of a match across lines.
            stop = rest.find(b"\n", start) + 1 or len(rest)
            own = [(max(a, start) - start, b - start) for a, b in spans if a < stop and b >= start]
            yield MatchedLine(path, number, rest[start:stop], own)
            number, start = number + 1, stop


def _bytes(value: Mapping[str, Any]) -> bytes:
    return str(value["text"]).encode() if "text" in value else a2b_base64(value["bytes"])
