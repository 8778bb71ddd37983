"""rg: the engine's own search, printed as the typed command would print it."""

import os
from dataclasses import replace

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.backends.ripgrep_notices import (
    binary_matches,
    is_plainly_binary,
    stopped_searching,
)
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, FlagKind, Rule
from grepglass.search.pipeline.order import Order
from grepglass.search.scope.area import Area, Links
from grepglass.search.scope.inventory import FileInventory
from grepglass.search.shell.pipes import OutputLine
from grepglass.search.shell.programs.listing import followed_links
from grepglass.search.shell.programs.piped import filter_input
from grepglass.search.shell.programs.report import Notice, Report
from grepglass.search.shell.programs.ripgrep_flags import (
    area_of,
    filter_argv,
    layout_of,
    pattern_of,
)
from grepglass.search.shell.programs.searching import (
    OutputMode,
    refusal_to_search,
    status_of,
    unknown_flag,
)
from grepglass.search.shell.run import Complaint, Run, Running, about
from grepglass.search.shell.syntax.nodes import NotReplayed

SEARCHED_STDIN = Rule("rg was given no path, so it searched its empty input")

_SORTS = {"path": Order.PATH, "modified": Order.OLDEST, "none": Order.THREADS}


def ripgrep(run: Run) -> Running:
    command = run.command
    if complaint := unknown_flag(run) or _unknown_encoding(run):
        yield complaint
        return 2
    if not command.has("--files"):
        if not command.patterns:
            raise NotReplayed("rg was given no pattern")
        if command.paths == ["-"] or (not command.paths and run.stdin is not None):
            return (yield from _filter(run))
    if "-" in command.paths:
        raise NotReplayed("searching the input beside files is not modelled")
    return (yield from _search(run))


def _unknown_encoding(run: Run) -> Complaint | None:
    """Agents often give rg the -E of grep, which then takes their pattern for an encoding."""
    if not (option := run.command.last("--encoding")):
        return None
    said = run.real(["rg", "--no-config", option.typed, option.text], b"").stderr
    return Complaint(said, ErrorKind.BAD_ARGUMENT) if "unknown encoding" in said else None


def _filter(run: Run) -> Running:
    pattern = pattern_of(run.command)
    if option := run.command.last("--multiline", "--encoding"):
        raise NotReplayed(f"rg {option.typed} on a pipe is not modelled")
    layout = layout_of(run, pattern, many_files=False)
    if layout.after and run.command.has("--max-count"):
        raise NotReplayed("rg -m with context on a pipe is not modelled")
    return filter_input(run, filter_argv(pattern), layout, "<stdin>")


def _search(run: Run) -> Running:
    command, area = run.command, area_of(run)
    operands = [(typed, run.resolve(typed)) for typed in command.paths] or [("", run.resolve("."))]
    pattern = None if command.has("--files") else pattern_of(command)
    mode = OutputMode.of(command) if pattern or command.has("--quiet") else OutputMode.FILES
    many_files = len(operands) > 1 or os.path.isdir(operands[0][1])
    layout, order = layout_of(run, pattern, many_files=many_files), _order(run)
    faults = _faults(run, area, operands, is_threaded=many_files and order is Order.THREADS)
    context = run.searching(RIPGREP, order)
    found = context.grep(pattern, area, mode.unit) if pattern else context.files(area)
    if complaint := refusal_to_search(found.source):
        yield complaint
        return 2
    backwards = command.chosen("--sort", "--sortr") == "--sortr"
    report = Report(run, found, layout, mode, operands, faults, order=order, backwards=backwards)
    if pattern and not command.paths and run.shell.stdin_is_pipe:
        return _searched_stdin(report)
    return (yield from _printed(_with_binary_guard(report) if pattern else report))


def _printed(report: Report) -> Running:
    found, mode = report.found, report.mode
    said = found.source.stderr.splitlines(keepends=True)
    searched_nothing = any("No files were searched" in line for line in said)
    if searched_nothing:
        yield Complaint("".join(said), ErrorKind.MISSING)
    elif warnings := [line for line in said if "error parsing glob" in line]:
        yield Complaint("".join(warnings))
    yield from report.parts()
    if mode is OutputMode.OTHER_FILES:
        has_results = len(found) < len(found.source.counts)
    else:
        has_results = bool(found or report.notices)
    return status_of(report.run.command, has_results, bool(report.faults) or searched_nothing)


def _order(run: Run) -> Order:
    option = run.command.last("--sort", "--sortr")
    if run.command.has("--sort-files"):
        if option:
            raise NotReplayed(f"rg --sort-files with {option.typed} is not modelled")
        return Order.PATH
    if not option:
        return Order.WALK if run.command.count("--threads") == 1 else Order.THREADS
    if option.text not in _SORTS or (option.text == "modified" and len(run.command.paths) > 1):
        raise NotReplayed(f"rg {option.typed} {option.text} is not modelled here")
    return _SORTS[option.text]


def _faults(
    run: Run, area: Area, operands: list[tuple[str, str]], *, is_threaded: bool
) -> dict[str, Complaint]:
    if area.scope.links is Links.ALL:
        inventory = FileInventory(run.context.roots, area, run.context.cancel)
        links = followed_links(
            run, [top for _, top in operands], lambda p: not inventory.exclusion_of(p)
        )
        if not all(map(os.path.exists, links)):
            raise NotReplayed("following a broken link is not modelled")
    middle = "" if is_threaded else "IO error for operation on {path}: "
    is_old = RIPGREP.available and RIPGREP.version().startswith("13.")
    wording = ("{path}: " if is_old else "rg: {path}: " + middle) + "{why} (os error {n})"
    return {
        top: about(wording, typed, fault)._replace(is_muted=run.command.has("--no-messages"))
        for typed, top in operands
        if run.command.paths and (fault := run.fault(typed))
    }


def _searched_stdin(report: Report) -> int:
    run, source = report.run, report.found.source
    source.drop(Cause.ERROR, SEARCHED_STDIN, report.found.slices)
    source.order_varies = False
    run.sift_as(source, report.would_print)
    run.flag(FlagKind.MISLEADING, f"{SEARCHED_STDIN}, and not the folder")
    return 1


def _with_binary_guard(report: Report) -> Report:
    """A binary file that is searched at all gets a notice in place of its lines."""
    found, layout, source = report.found, report.layout, report.found.source
    if report.mode is OutputMode.COUNT:  # It gives up on a file at the first NUL.
        whole = found.hide_unless(lambda path: path not in source.cut_short, Cause.BINARY)
        return replace(report, found=whole)
    if report.mode is not OutputMode.LINES or report.run.command.has("--text"):
        return report
    searches_all = source.inventory.area.scope.binary
    suspects = (path for path in found.paths if searches_all or source.inventory.is_named(path))
    binary = {path for path in suspects if is_plainly_binary(path)}
    if report.run.command.value("--encoding").lower().startswith("utf-16"):
        binary = set()
    words = {path: binary_matches(path) for path in binary}
    words |= {path: stopped_searching(path) for path in source.cut_short}

    def notice(said: str) -> Notice:
        return lambda name: OutputLine(
            layout.name(name, b": ") * layout.names + f"{said}\n".encode()
        )

    text_only = found.hide_unless(lambda path: path not in binary, Cause.BINARY)
    return replace(report, found=text_only, notices={p: notice(said) for p, said in words.items()})
