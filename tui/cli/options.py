"""The options that commands share."""

import click

from grepglass.search.backends.choice import MATCHERS
from grepglass.search.harnesses.registry import DEFAULT, profile_names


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
prefix_option = click.option("--prefix", metavar="FOLDER", help="Only this folder of the root.")
profile_option = click.option(
    "--profile",
    default=DEFAULT,
    metavar="NAME_OR_TOML",
    shell_complete=_complete_profile,
    help="Answer as this harness would. See `grepglass profiles`.",
)
backend_option = click.option(
    "--backend", type=click.Choice(list(MATCHERS)), help="Search with this program instead."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
