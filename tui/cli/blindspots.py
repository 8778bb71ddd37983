"""`grepglass blindspots`: what each agent cannot see in a repository."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate

import click
from more_itertools import map_reduce

from grepglass.search import Cause, Engine
from grepglass.search.explain import (
    BlindSpots,
    LongFile,
    UnsearchedPath,
    compared_profiles,
    find_blind_spots,
)
from grepglass.search.model import cause_label
from grepglass.search.words import counted, one_line
from grepglass.tui.cli import options
from grepglass.tui.cli.output import say, say_json
from grepglass.tui.cli.progress import with_progress

_RULE_CAUSES = (Cause.EXCLUDED, Cause.IGNORED, Cause.DOTFILE, Cause.SYMLINK, Cause.TOO_LARGE)
_CONTENT_CAUSES = (Cause.BINARY, Cause.ENCODING)
_MOST_LINES = 8
_ROOM_FOR_PATHS = 60


@click.command("blindspots", short_help="List what each agent cannot search or read here.")
@options.profiles_option
@click.option(
    "--fail-on",
    multiple=True,
    type=click.Choice(["any", *(cause.value for cause in (*_RULE_CAUSES, *_CONTENT_CAUSES))]),
    help="Exit with 1 if this keeps a tracked file from a grep; repeatable. "
    "`any` is every cause but binary.",
)
@click.option(
    "--all",
    "in_full",
    is_flag=True,
    help="List every path, and read each to say how much of it is shown. This is slower.",
)
@options.root_option
@options.prefix_option
@options.json_option
def command(
    profiles: tuple[str, ...],
    fail_on: tuple[str, ...],
    in_full: bool,
    roots: tuple[str, ...],
    prefix: str | None,
    as_json: bool,
) -> int:
    """List what each agent's default grep never reaches, and what its reader refuses or cuts.

    Exits with 0, with 1 if --fail-on is met, and with 2 if a profile could not be tried.
    """
    names = options.named_profiles(profiles) or compared_profiles()
    with Engine(roots, prefix=prefix) as engine:
        spots_by_profile = find_blind_spots(engine, names, read_all=in_full)
        found = list(with_progress(spots_by_profile, len(names), "Trying agents"))
    if as_json:
        for spots in found:
            say_json(spots.to_json())
    else:
        _say_report(found, in_full)
    if any(spots.error for spots in found):
        return 2
    if fail_on and any(spots.tracked is None for spots in found):
        raise click.UsageError("--fail-on guards tracked files, and this is no git repository")
    return int(any(_fails(each, fail_on) for spots in found for each in spots.unsearched))


def _fails(unsearched: UnsearchedPath, fail_on: Sequence[str]) -> bool:
    is_named = unsearched.cause in fail_on
    is_any = "any" in fail_on and unsearched.cause is not Cause.BINARY
    return bool(unsearched.tracked) and (is_named or is_any)


def _say_report(found: Sequence[BlindSpots], in_full: bool) -> None:
    """Print each part once for all the profiles that it is true of."""
    parts = {
        "What grep never reaches": _unsearched_lines,
        "What the reader refuses": _refused_lines,
        "What takes several reads": _long_file_lines,
    }
    tried = [spots for spots in found if not spots.error]
    for title, lines_of in parts.items():
        say(title)
        groups = map_reduce(tried, partial(lines_of, in_full=in_full))
        for lines, alike in groups.items():
            say(f"  {', '.join(spots.profile for spots in alike)}")
            for line in _limited(lines, in_full) or ["nothing"]:
                say(f"    {one_line(line)}")
        say()
    for spots in found:
        if spots.error:
            say(f"{spots.profile} is unknown: {spots.error}")


def _unsearched_lines(spots: BlindSpots, in_full: bool) -> tuple[str, ...]:
    lines = []
    groups = map_reduce(spots.unsearched, lambda each: (bool(each.tracked), each.cause, each.rule))
    for (is_tracked, cause, rule), alike in groups.items():
        files = sum(each.files for each in alike)
        amount = counted(files, "file")
        if is_tracked:
            tracked = sum(each.tracked or 0 for each in alike)
            amount = counted(tracked, "tracked file")
            amount += f" and {files - tracked:,} untracked" if files > tracked else ""
        paths = [f"{each.path}/" if each.is_folder else each.path for each in alike]
        lines.append(f"{amount} {cause_label(cause, rule)}: {_listed(paths, in_full)}")
    return tuple(lines)


def _refused_lines(spots: BlindSpots, in_full: bool) -> tuple[str, ...]:
    groups = map_reduce(spots.refused, lambda each: (each.cause, each.rule))
    lines = [
        f"{counted(len(alike), 'file')} ({rule or cause}): "
        + _listed([each.path for each in alike], in_full)
        for (cause, rule), alike in groups.items()
    ]
    if spots.untried:
        amount = counted(len(spots.untried), "file")
        lines.append(f"unknown for {amount}: {_listed(spots.untried, in_full)}")
    return tuple(lines)


def _long_file_lines(spots: BlindSpots, in_full: bool) -> tuple[str, ...]:
    return tuple(
        f"{counted(len(alike), 'file')} past {rule or 'the cap'}: "
        + _listed(list(map(_with_lines, alike)), in_full)
        for rule, alike in map_reduce(spots.long_files, lambda each: each.rule).items()
    )


def _with_lines(file: LongFile) -> str:
    shown = "" if file.shown is None else f"{file.shown:,} of "
    return f"{file.path} ({shown}{file.lines:,} lines)"


def _listed(names: Sequence[str], in_full: bool) -> str:
    widths = accumulate(len(name) + len(", ") for name in names)
    count = max(1, sum(width <= _ROOM_FOR_PATHS for width in widths))
    if in_full or count == len(names):
        return ", ".join(names)
    return f"{', '.join(names[:count])} and {len(names) - count:,} more"


def _limited(lines: Sequence[str], in_full: bool) -> Sequence[str]:
    if in_full or len(lines) <= _MOST_LINES:
        return lines
    return [
        *lines[:_MOST_LINES],
        f"and {counted(len(lines) - _MOST_LINES, 'more rule')}; see --all",
    ]
