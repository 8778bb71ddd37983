"""What `grep`, `find` and `read` share: one call, under any profile, printed."""

import os
from collections.abc import Mapping
from typing import Any

import click

from grepglass.search import Call, Conversation, Engine, ErrorKind, GrepglassError, Reply, Row
from grepglass.search.harnesses import DEFAULT, Verification, load_profile, translate, values_of
from grepglass.search.words import one_line, printable
from grepglass.tui.cli.output import exit_status, say, say_json

show_hidden_option = click.option(
    "--show-hidden", is_flag=True, help="Also list every match that the reply leaves out."
)


def roots_and_path(roots: tuple[str, ...], path: str | None) -> tuple[tuple[str, ...], str | None]:
    """With no root named, a ZIP or a folder elsewhere that is given as the path is the root."""
    if roots or not path or os.environ.get("ALLOWED_ROOTS"):
        return roots, path
    is_elsewhere = os.path.isdir(path) and os.path.relpath(path).split(os.sep)[0] == os.pardir
    is_archive = os.path.isfile(path) and path.lower().endswith(".zip")
    return ((path,), None) if is_elsewhere or is_archive else (roots, path)


def in_own_words(engine: Engine, tool_name: str, args: Mapping[str, Any]) -> Call:
    """A call to one of the default tools, as the engine's profile would have it."""
    given = {name: value for name, value in args.items() if value not in (None, (), "")}
    call = Call(tool_name, {name: value for name, value in given.items() if value is not False})
    if "pattern" in args:
        call = Call(tool_name, {"pattern": args["pattern"] or "", **call.args})
    ours, theirs = load_profile(DEFAULT).tool_for(call), engine.profile.tool_for(call)
    assert ours
    if theirs and theirs.params == ours.params:
        return call
    values = values_of(ours, call)
    translated, lost = translate(engine.profile, ours.kind, values, engine.roots.cwd)
    unsaid = [p.name for p in ours.params if p.name in call.args and p.role in (None, *lost)]
    if unsaid:
        message = f"{engine.profile.name}'s {translated.tool} has no argument for {unsaid[0]}"
        raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    return translated


def answer(engine: Engine, call: Call, *, as_json: bool, show_hidden: bool = False) -> int:
    """Print the reply as the model gets it, and give the exit status."""
    reply = engine.call(call, conversation=Conversation())
    near = None
    if not reply.shown and not reply.error:
        from grepglass.search.explain import find_near_misses

        near = find_near_misses(engine, reply)
    if as_json:
        extra: dict[str, Any] = {"near_misses": [m.to_json() for m in near.misses]} if near else {}
        if show_hidden:
            extra["hidden_results"] = [
                row.to_json() | {"cause": group.cause.value}
                for group in reply.groups or ()
                for row in group.rows()
            ]
        say_json(reply.to_json() | extra)
        return exit_status(reply)
    is_ours = engine.profile.evidence is Verification.OURS
    if reply.error and is_ours:
        raise GrepglassError(reply.error.kind, reply.error.message)
    say(reply.text)
    for group in reply.groups or () if show_hidden else ():
        say(f"\n── hidden: {group.count:,} {one_line(group.label)}")
        for row in group.rows():
            say(_row_text(row))
    for note in filter(None, ("" if is_ours else status_line(reply), near and near.sentence)):
        click.echo(printable(f"grepglass: {note}"), err=True)
    return exit_status(reply)


def status_line(reply: Reply) -> str:
    """The truth about a harness's reply, whatever its text says."""
    hidden = ", ".join(f"{count:,} {cause}" for cause, count in (reply.hidden or {}).items())
    parts = [
        str(reply.backend),
        f"failed: {' '.join(reply.error.message.split())}" if reply.error else "",
        cap_status(reply),
        f"hidden: {hidden or 0}" if reply.groups is not None else "hidden: unknown",
        *(flag.message for flag in reply.flags),
        reply.backend.note,
    ]
    return " | ".join(filter(None, parts))


def cap_status(reply: Reply) -> str:
    if reply.total is None:
        return "total unknown"
    total = f"{'' if reply.total_is_exact else 'at least '}{reply.total:,}"
    return f"{'CAPPED ' * reply.capped}{reply.shown:,} of {total}"


def _row_text(row: Row) -> str:
    return one_line(row.path) + ("" if row.line is None else f":{row.line}:{row.text}")
