"""rg: the engine's own search, printed as the typed command would print it."""

import os
from collections.abc import Callable
from typing import Any

from grepglass.search.backends.choice import RIPGREP
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause, FlagKind, Rule
from grepglass.search.scope import text
from grepglass.search.scope.area import Area, Links
from grepglass.search.scope.survey import Survey
from grepglass.search.shell.pipes import Line
from grepglass.search.shell.programs.listing import followed_links
from grepglass.search.shell.programs.piped import filter_input
from grepglass.search.shell.programs.printer import Layout
from grepglass.search.shell.programs.ripgrep_flags import (
    area_of,
    filter_argv,
    layout_of,
    pattern_of,
)
from grepglass.search.shell.programs.searching import Mode, Report, refusal_to_search, unknown_flag
from grepglass.search.shell.run import Complaint, Run, Running, about
from grepglass.search.shell.syntax import NotReplayed
from grepglass.search.tools.order import Order
from grepglass.search.tools.searches import AreaSearch
from grepglass.search.tools.selection import Selection

SEARCHED_STDIN = Rule("rg was given no path, so it searched its empty input")

_SORTS = {"path": Order.PATH, "modified": Order.OLDEST, "none": Order.THREADS}
_SNIFFED_BYTES = 64 * 1024


def ripgrep(run: Run) -> Running:
    command = run.command
    if complaint := unknown_flag(run):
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


def _filter(run: Run) -> Running:
    pattern = pattern_of(run.command)
    if run.command.has("--multiline"):
        raise NotReplayed("rg -U on a pipe is not modelled")
    layout = layout_of(run, pattern, many_files=False)
    return filter_input(run, filter_argv(pattern), layout, "<stdin>")


def _search(run: Run) -> Running:
    command, area = run.command, area_of(run)
    operands = [(typed, run.resolve(typed)) for typed in command.paths] or [("", run.resolve("."))]
    pattern = None if command.has("--files") else pattern_of(command)
    mode = Mode.of(command) if pattern or command.has("--quiet") else Mode.FILES
    many_files = len(operands) > 1 or os.path.isdir(operands[0][1])
    layout, order = layout_of(run, pattern, many_files=many_files), _order(run)
    faults = _faults(run, area, operands, is_threaded=many_files and order is Order.THREADS)
    context = run.searching(RIPGREP, order)
    found: Selection[Any] = (
        context.grep(pattern, area, mode.unit) if pattern else context.files(area)
    )
    source: AreaSearch = found.source
    if complaint := refusal_to_search(source):
        yield complaint
        return 2
    if pattern and not command.paths and run.shell.stdin_is_pipe:
        return _searched_stdin(run, found)
    notices = {}
    if mode is Mode.LINES and not command.has("--text"):
        found, notices = _binary_notices(run, found, layout)
    remarks = "".join(x for x in source.stderr.splitlines(True) if "(os error" not in x)
    if remarks:
        yield Complaint(remarks, ErrorKind.MISSING if "No files were" in remarks else None)
    backwards = command.chosen("--sort", "--sortr") == "--sortr"
    report = Report(run, found, layout, mode, operands, faults, notices, order, backwards)
    yield from report.parts()
    if mode is Mode.OTHER_FILES:
        has_results = len(found) < len(source.counts)
    else:
        has_results = bool(found or notices) and command.count("--max-count") != 0
    has_failed = bool(faults) or "No files were" in remarks
    return 2 if has_failed and not (has_results and mode is Mode.QUIET) else int(not has_results)


def _order(run: Run) -> Order:
    option = run.command.last("--sort", "--sortr")
    if not option:
        return Order.WALK if run.command.count("--threads") == 1 else Order.THREADS
    if option.text not in _SORTS or (option.text == "modified" and len(run.command.paths) > 1):
        raise NotReplayed(f"rg {option.typed} {option.text} is not modelled here")
    return _SORTS[option.text]


def _faults(
    run: Run, area: Area, operands: list[tuple[str, str]], *, is_threaded: bool
) -> dict[str, Complaint]:
    if area.scope.links is Links.ALL:
        survey = Survey(run.context.roots, area, run.context.cancel)
        links = followed_links(run, [top for _, top in operands], lambda p: not survey.verdict(p))
        if not all(map(os.path.exists, links)):
            raise NotReplayed("following a broken link is not modelled")
    middle = "" if is_threaded else "IO error for operation on {path}: "
    is_muted = run.command.has("--no-messages")
    return {
        top: about(f"rg: {{path}}: {middle}{{why}} (os error {{n}})", typed, fault)._replace(
            is_muted=is_muted
        )
        for typed, top in operands
        if run.command.paths and (fault := run.fault(typed))
    }


def _searched_stdin(run: Run, found: Selection[Any]) -> int:
    found.source.drop(Cause.ERROR, SEARCHED_STDIN, found.slices)
    found.source.order_varies = False
    run.flag(FlagKind.MISLEADING, f"{SEARCHED_STDIN}, and not the folder")
    return 1


def _binary_notices(
    run: Run, found: Selection[Any], layout: Layout
) -> tuple[Selection[Any], dict[str, Callable[[str], Line | Complaint]]]:
    """A binary file that is searched at all gets a notice in place of its lines."""
    source = found.source
    searches_all = source.survey.area.scope.binary
    suspects = (path for path in found.paths if searches_all or source.survey.is_named(path))
    binary = {p for p in suspects if text.looks_binary(text.head_of(p, _SNIFFED_BYTES))}
    words = dict.fromkeys(binary, "binary file matches")
    words |= dict.fromkeys(source.cut_short, "WARNING: stopped searching binary file after match")

    def notice(path: str) -> Callable[[str], Line | Complaint]:
        said = f'{words[path]} (found "\\0" byte around offset {text.first_nul(path)})\n'
        return lambda name: Line(layout.name(name, b": ") * layout.names + said.encode())

    return found.keep(lambda path: path not in binary, Cause.BINARY), {p: notice(p) for p in words}
