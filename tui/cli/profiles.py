"""`grepglass profiles`: how each harness's tools behave."""

import click

from grepglass.search import GrepglassError
from grepglass.search.explain import behaviour_of, profile_json
from grepglass.search.harnesses import Profile, load_profile, profile_names
from grepglass.search.pipeline import ToolKind
from grepglass.search.words import printable
from grepglass.tui.cli import options
from grepglass.tui.cli.output import say, say_json
from grepglass.tui.cli.tables import say_table

_HEADINGS = {"scope": "skips"}


@click.command("profiles")
@click.argument("names", nargs=-1)
@options.json_option
def command(names: tuple[str, ...], as_json: bool) -> int:
    """Print how each profile's tools behave. `?` marks what is unverified."""
    profiles, status = [], 0
    for name in names or profile_names():
        try:
            profiles.append(load_profile(name))
        except GrepglassError as error:
            click.echo(f"grepglass: {printable(error.message)}", err=True)
            status = 2
    if as_json:
        for profile in profiles:
            say_json(profile_json(profile))
    elif profiles:
        rows = [(p.name, p.version or "-", p.evidence.value, p.summary) for p in profiles]
        say_table(("profile", "version", "evidence", "setting"), rows)
        for kind in ToolKind:
            _say_tools(kind, profiles)
        say("\n?: unverified.  (off): not offered to the model by default.")
    return status


def _say_tools(kind: ToolKind, profiles: list[Profile]) -> None:
    tools = [(p, tool) for p in profiles for tool in p.tools if tool.kind is kind]
    if tools:
        columns = [_HEADINGS.get(c, c.replace("_", " ")) for c in behaviour_of(*tools[0])]
        rows = [
            (
                p.name,
                tool.name if tool.offered else f"{tool.name} (off)",
                *behaviour_of(p, tool).values(),
            )
            for p, tool in tools
        ]
        say()
        say_table((kind.value, "tool", *columns), rows)
