"""`grepglass compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import click

from grepglass.search import Engine, ErrorKind, GrepglassError
from grepglass.search.explain import (
    FileVisibility,
    ProfileReply,
    compare,
    compared_profiles,
    visibility_by_file,
)
from grepglass.search.harnesses import load_profile, values_of
from grepglass.search.pipeline import Role, ToolKind
from grepglass.tui.cli import options
from grepglass.tui.cli.answers import cap_status, in_own_words, roots_and_path
from grepglass.tui.cli.output import say, say_json
from grepglass.tui.cli.tables import say_table

_TOOLS = {"grep": "grep", "find": "find", "read": "read_file", "shell": "shell"}
_FILES_LISTED = 20


@click.command("compare", short_help="Show who sees what when many agents make one search.")
@click.argument("pattern")
@options.path_argument
@click.option(
    "--tool",
    type=click.Choice(list(_TOOLS)),
    default="grep",
    help="What PATTERN is for: a grep (the default), a find, a file to read or a command line.",
)
@click.option("--profile", "profiles", multiple=True, help="Only this profile; repeatable.")
@click.option("--variants", is_flag=True, help="Also each harness's fallbacks and settings.")
@click.option("--text", "with_text", is_flag=True, help="Also print each reply.")
@options.grep_options
@options.paging_options
@options.root_option
@options.prefix_option
@options.json_option
def command(
    tool: str,
    profiles: tuple[str, ...],
    variants: bool,
    with_text: bool,
    roots: tuple[str, ...],
    prefix: str | None,
    as_json: bool,
    **args: Any,
) -> int:
    """Run one search or read under many profiles, and show who sees what."""
    names = [name for given in profiles for name in given.split(",")]
    for name in names:
        load_profile(name)
    names = names or compared_profiles(with_variants=variants)
    roots, args["path"] = roots_and_path(roots, args["path"])
    with Engine(roots, prefix=prefix) as engine:
        entries = list(compare(engine, ToolKind(tool), _values(engine, tool, args), names))
    grid = visibility_by_file(entries)
    if as_json:
        files = {path: {p: asdict(sight) for p, sight in row.items()} for path, row in grid.items()}
        say_json({"profiles": [entry.to_json() for entry in entries], "files": files})
    else:
        _report(entries, grid, with_text)
    replies = [entry.reply for entry in entries if entry.reply]
    if any(reply.shown for reply in replies):
        return 0
    return 2 if all(reply.error for reply in replies) else 1


def _values(engine: Engine, tool: str, args: dict[str, Any]) -> Mapping[Role, Any]:
    if tool == "shell":
        return {Role.COMMAND: args["pattern"]}
    if tool == "read":
        args["path"] = args.pop("pattern")
    call = in_own_words(engine, _TOOLS[tool], args)
    if not (ours := engine.profile.tool_for(call)):
        raise GrepglassError(ErrorKind.UNKNOWN_TOOL, f"there is no {tool} tool")
    ours.read_arguments(call.args)
    return values_of(ours, call)


def _report(
    entries: Sequence[ProfileReply],
    grid: Mapping[str, Mapping[str, FileVisibility]],
    with_text: bool,
) -> None:
    heading = ("#", "profile", "backend", "shown", "hidden", "tokens", "flags")
    say_table(heading, [(str(n), *_row(entry)) for n, entry in enumerate(entries, 1)])
    if grid:
        say("\nWho sees what, by #:  ● all  ◐ some  ○ none  · no match")
        rows = [
            (*(_mark(row.get(entry.profile)) for entry in entries), path)
            for path, row in list(grid.items())[:_FILES_LISTED]
        ]
        say_table((*map(str, range(1, len(entries) + 1)), "file"), rows)
    if len(grid) > _FILES_LISTED:
        say(f"and {len(grid) - _FILES_LISTED:,} more files; --json has them all")
    for entry in entries if with_text else ():
        say(f"\n── {entry.profile}\n{entry.reply.text if entry.reply else ''}")


def _row(entry: ProfileReply) -> tuple[str, ...]:
    if not (reply := entry.reply):
        return entry.profile, "-", "-", "-", "-", "; ".join(entry.notes)
    hidden = "unknown" if reply.hidden_count is None else f"{reply.hidden_count:,}"
    flags = [*["failed"] * bool(reply.error), *(flag.message for flag in reply.flags), *entry.notes]
    shown = cap_status(reply)
    return entry.profile, str(reply.backend), shown, hidden, f"~{reply.tokens:,}", "; ".join(flags)


def _mark(sight: FileVisibility | None) -> str:
    if sight is None:
        return "·"
    return "○" if not sight.shown else "◐" if sight.hidden else "●"
