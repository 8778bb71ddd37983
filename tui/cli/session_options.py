"""The options of the commands that open agents' logs."""

from pathlib import Path

import click

from grepglass.tui.cli.options import together

home_option = click.option(
    "--home",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Look under this home folder, and ignore variables such as CODEX_HOME.",
)
replay_profile_option = click.option(
    "--profile",
    metavar="NAME_OR_TOML",
    help="Replay under this profile. Default: that of the log's harness.",
)
checkout_options = together(
    click.option(
        "--root",
        type=click.Path(readable=False),
        metavar="DIR",
        help="The local checkout of the session's folder. Default: that folder, if it is here.",
    ),
    click.option(
        "--at", metavar="REV", help="The commit that the session started from. Default: find it."
    ),
    click.option("--today", is_flag=True, help="Replay on today's files, not those of the time."),
)
