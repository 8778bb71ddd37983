"""`grepglass why`."""

import json
from typing import Any

import click

from grepglass.search import Call, Engine
from grepglass.search.calls import parse_call
from grepglass.search.explain import why
from grepglass.search.harnesses import translate
from grepglass.search.pipeline import Role, ToolKind
from grepglass.tui.cli import options
from grepglass.tui.cli.answers import in_own_words
from grepglass.tui.cli.output import say, say_json

_ONE_CALL = "give the call as one of PATTERN, --find, --search, --shell or --call"


@click.command("why", short_help="Say why a call missed a file or line, and what finds it.")
@click.argument("target")
@click.argument("pattern", required=False)
@options.path_argument
@click.option("--find", metavar="GLOB", help="The call is a find.")
@click.option("--search", metavar="QUERY", help="The call is a file_search.")
@click.option("--shell", metavar="COMMAND", help="The call is a command line.")
@click.option("--call", metavar="JSON", help="Any call, in the profile's own names.")
@options.grep_options
@options.paging_options
@options.engine_options
@options.in_shell_option
@options.json_option
def command(
    target: str,
    roots: tuple[str, ...],
    prefix: str | None,
    profile: str,
    backend: str | None,
    in_shell: str | None,
    as_json: bool,
    **args: Any,
) -> int:
    """Say whether a call shows TARGET (path[:line]), and if not, why, and what would.

    The call is a grep for PATTERN unless an option gives another. Exits with 0 if the
    target was seen, and 1 if it was missed.
    """
    with Engine(roots, profile=profile, backend=backend, prefix=prefix, shell=in_shell) as engine:
        call = _call(engine, args)
        explanation = why(engine, call, target)
    if as_json:
        say_json({"call": call.to_json(), "target": target} | explanation.to_json())
    else:
        say(f"{explanation.cause or 'seen'}: {explanation.sentence}")
        if remedy := explanation.remedy:
            say(f"remedy: {json.dumps(remedy.to_json(), ensure_ascii=False)}")
    return 0 if explanation.seen else 1


def _call(engine: Engine, args: dict[str, Any]) -> Call:
    forms = {name: args.pop(name) for name in ("find", "search", "shell", "call")}
    if sum(form is not None for form in (*forms.values(), args["pattern"])) != 1:
        raise click.UsageError(_ONE_CALL)
    if forms["call"] is not None:
        return parse_call(forms["call"])[0]
    if forms["shell"] is not None:
        values = {Role.COMMAND: forms["shell"]}
        return translate(engine.profile, ToolKind.SHELL, values, engine.roots.cwd).call
    if forms["search"] is not None:
        return in_own_words(
            engine, "file_search", {"query": forms["search"], "limit": args["limit"]}
        )
    if forms["find"] is not None:
        return in_own_words(engine, "find", args | {"pattern": forms["find"]})
    return in_own_words(engine, "grep", args)
