"""The options that commands share."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import click

from grepglass.search.backends import MATCHERS
from grepglass.search.harnesses import DEFAULT, load_profile, profile_names

Command = Callable[..., Any]


def _complete_profile(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    return [name for name in profile_names() if name.startswith(typed)]


root_option = click.option(
    "--root",
    "roots",
    multiple=True,
    type=click.Path(readable=False),
    metavar="DIR_OR_ZIP",
    help="What may be searched; repeatable. Default: ALLOWED_ROOTS, or else this folder.",
)
prefix_option = click.option(
    "--prefix", metavar="FOLDER", help="Show only this subfolder of the root."
)
profile_option = click.option(
    "--profile",
    default=DEFAULT,
    metavar="NAME_OR_TOML",
    shell_complete=_complete_profile,
    help="Answer as this harness would. See `grepglass profiles`.",
)
profiles_option = click.option(
    "--profile",
    "profiles",
    multiple=True,
    metavar="NAME_OR_TOML",
    shell_complete=_complete_profile,
    help="Only this profile; repeatable. See `grepglass profiles`.",
)
backend_option = click.option(
    "--backend",
    type=click.Choice(list(MATCHERS)),
    help="Search with this program, and not with the profile's own.",
)
in_shell_option = click.option(
    "--in-shell",
    type=click.Choice(["bash", "zsh"]),
    help="The shell that reads command lines. Default: bash.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
path_argument = click.argument("path", required=False, type=click.Path(readable=False))


def named_profiles(given: Iterable[str]) -> list[str]:
    """The names that `--profile a,b --profile c` gives. An unknown one is an error."""
    names = [name for value in given for name in value.split(",")]
    for name in names:
        load_profile(name)
    return names


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, add: add(inner), reversed(decorators), command)


engine_options = together(root_option, prefix_option, profile_option, backend_option)
paging_options = together(
    click.option("--limit", type=int, help="The most results to show; by default, the profile's."),
    click.option("--offset", type=int, help="Results to skip."),
)
grep_options = together(
    click.option("-g", "--glob", metavar="GLOB", help="Only the files that match, such as '*.py'."),
    click.option(
        "--file", "files", multiple=True, metavar="PATH", help="Exactly this file; repeatable."
    ),
    click.option("-i", "--ignore-case", is_flag=True, help="Match either case."),
    click.option("-F", "--literal", is_flag=True, help="The pattern is plain text."),
    click.option("-C", "--context", type=int, help="Lines to show around each match."),
)
