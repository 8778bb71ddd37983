"""`grepglass compare`: one search or read, as each agent gets it."""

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
    group_alike,
    visibility_by_file,
)
from grepglass.search.harnesses import values_of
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
@options.profiles_option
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
    names = options.named_profiles(profiles) or compared_profiles(with_variants=variants)
    roots, args["path"] = roots_and_path(roots, args["path"])
    with Engine(roots, prefix=prefix) as engine:
        entries = list(compare(engine, ToolKind(tool), _request_values(engine, tool, args), names))
    grid = visibility_by_file(entries)
    if as_json:
        files = {path: {p: asdict(seen) for p, seen in row.items()} for path, row in grid.items()}
        say_json({"profiles": [entry.to_json() for entry in entries], "files": files})
    else:
        _say_comparison(entries, grid, with_text)
    replies = [entry.reply for entry in entries if entry.reply]
    if any(reply.shown for reply in replies):
        return 0
    return 2 if all(reply.error for reply in replies) else 1


def _request_values(engine: Engine, tool: str, args: dict[str, Any]) -> Mapping[Role, Any]:
    if tool == "shell":
        return {Role.COMMAND: args["pattern"]}
    if tool == "read":
        args["path"] = args.pop("pattern")
    call = in_own_words(engine, _TOOLS[tool], args)
    if not (ours := engine.profile.tool_for(call)):
        raise GrepglassError(ErrorKind.UNKNOWN_TOOL, f"there is no {tool} tool")
    ours.read_arguments(call.args)
    return values_of(ours, call)


def _say_comparison(
    entries: Sequence[ProfileReply],
    grid: Mapping[str, Mapping[str, FileVisibility]],
    with_text: bool,
) -> None:
    groups = group_alike(entries)
    heading = ("group", "profile", "backend", "shown", "hidden", "tokens", "flags")
    say_table(
        heading, [(group.letter, *_row(entry)) for group in groups for entry in group.members]
    )
    if grid:
        say("\nWhat each group sees:  ● all  ◐ some  ○ none  · no match")
        rows = [
            (*(_mark(row.get(group.members[0].profile)) for group in groups), path)
            for path, row in list(grid.items())[:_FILES_LISTED]
        ]
        say_table((*(group.letter for group in groups), "file"), rows)
    if len(grid) > _FILES_LISTED:
        say(f"and {len(grid) - _FILES_LISTED:,} more files; --json has them all")
    for entry in entries if with_text else ():
        say(f"\n── {entry.profile}\n{entry.reply.text if entry.reply else ''}")


def _row(entry: ProfileReply) -> tuple[str, ...]:
    if not (reply := entry.reply):
        return entry.profile, "-", "-", "-", "-", "; ".join(entry.notes)
    hidden = "unknown" if reply.hidden_count is None else f"{reply.hidden_count:,}"
    failure = ["failed"] if reply.error else []
    flags = [*failure, *(flag.message for flag in reply.flags), *entry.notes]
    shown = cap_status(reply)
    return entry.profile, str(reply.backend), shown, hidden, f"~{reply.tokens:,}", "; ".join(flags)


def _mark(visibility: FileVisibility | None) -> str:
    if visibility is None:
        return "·"
    if not visibility.shown:
        return "○"
    return "◐" if visibility.hidden else "●"
