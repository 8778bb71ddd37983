"""What `grep`, `find` and `read` share: one call, under any profile, printed."""

import os
from collections.abc import Mapping
from typing import Any

import click

from grepglass.search import Call, Conversation, Engine, ErrorKind, GrepglassError, Reply, Row
from grepglass.search.harnesses import (
    DEFAULT,
    Verification,
    is_chosen_range,
    load_profile,
    translate,
    values_of,
)
from grepglass.search.words import one_line, printable
from grepglass.tui.cli.output import exit_status, say, say_json
from grepglass.tui.cli.searched import Searched, open_searched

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
    """Translate a call to one of the default tools for the engine's profile."""
    # An empty pattern is a real one, so it is kept.
    pattern = {"pattern": args["pattern"] or ""} if "pattern" in args else {}
    given = {name: value for name, value in args.items() if _was_given(value)}
    call = Call(tool_name, pattern | given)
    ours, theirs = load_profile(DEFAULT).tool_for(call), engine.profile.tool_for(call)
    assert ours
    if theirs and theirs.params == ours.params:
        return call
    values = values_of(ours, call)
    translated, lost = translate(engine.profile, ours.kind, values, engine.roots.cwd)
    for param in ours.params:
        if param.name in call.args and param.role in (None, *lost):
            message = f"{engine.profile.name}'s {translated.tool} has no argument for {param.name}"
            raise GrepglassError(ErrorKind.BAD_ARGUMENT, message)
    return translated


def _was_given(value: object) -> bool:
    """Click gives None, False or an empty value for an option that was left out."""
    return value is not False and value not in (None, (), "")


def answer_search(
    tool_name: str,
    roots: tuple[str, ...],
    prefix: str | None,
    profile: str,
    backend: str | None,
    as_json: bool,
    show_hidden: bool,
    session: str | None,
    before: int | None,
    **args: Any,
) -> int:
    """Run a grep or a find from its command's options, and return the exit status."""
    roots, args["path"] = roots_and_path(roots, args["path"])
    with open_searched(roots, prefix, session, before, profile, backend) as searched:
        call = in_own_words(searched.engine, tool_name, args)
        return answer(searched, call, as_json=as_json, show_hidden=show_hidden)


def answer(searched: Searched, call: Call, *, as_json: bool, show_hidden: bool = False) -> int:
    """Print the reply as the model gets it, and return the exit status."""
    engine = searched.engine
    reply = engine.call(searched.local(call), conversation=Conversation())
    near = None
    if not reply.shown and not reply.error:
        from grepglass.search.explain import find_near_misses

        near = find_near_misses(engine, reply)
    if as_json:
        fields = searched.reply_json(reply)
        if near:
            fields["near_misses"] = [miss.to_json() for miss in near.misses]
        if show_hidden:
            fields["hidden_results"] = _hidden_json(searched, reply)
        say_json(fields)
        return exit_status(reply)
    is_ours = engine.profile.evidence is Verification.OURS
    if reply.error and is_ours:
        raise GrepglassError(reply.error.kind, reply.error.message)
    is_marked = bool(searched.audit and reply.rows)
    if is_marked:
        say_marked(searched, reply)
    else:
        say(searched.as_named(reply).text)
    if show_hidden:
        _say_hidden(searched, reply)
    # Our own replies end with these counts already, but do not know that they are estimates.
    if is_marked or reply.is_estimate or not is_ours:
        _say_note(status_line(reply))
    if near:
        _say_note(near.sentence)
    return exit_status(reply)


def say_marked(searched: Searched, reply: Reply) -> None:
    """Print the reply's rows, each after what the session's agent had of it."""
    say("\n".join(searched.margin(row) + _row_text(row) for row in reply.rows))
    say(f"\n{searched.tally(reply)}")


def _hidden_json(searched: Searched, reply: Reply) -> list[dict[str, Any]]:
    return [
        searched.row_json(row) | {"cause": group.cause.value}
        for group in reply.groups or ()
        for row in group.rows()
    ]


def _say_hidden(searched: Searched, reply: Reply) -> None:
    for group in reply.groups or ():
        say(f"\n── hidden: {group.count:,} {one_line(group.label)}")
        for row in group.rows():
            say(searched.margin(row) + _row_text(row))


def _say_note(note: str) -> None:
    click.echo(printable(f"grepglass: {note}"), err=True)


def status_line(reply: Reply) -> str:
    """The true backend and counts of a harness's reply, whatever its text says."""
    about = "about " * reply.is_estimate
    hidden = ", ".join(f"{count:,} {cause}" for cause, count in (reply.hidden or {}).items())
    parts = [
        str(reply.backend),
        f"failed: {' '.join(reply.error.message.split())}" if reply.error else "",
        cap_status(reply),
        f"hidden: {about}{hidden or 0}" if reply.groups is not None else "hidden: unknown",
        *(flag.message for flag in reply.flags),
        reply.backend.note,
    ]
    return " | ".join(filter(None, parts))


def cap_status(reply: Reply) -> str:
    if reply.total is None:
        return "total unknown"
    counts = f"{reply.shown:,} of {reply.count_prefix}{reply.total:,}"
    is_cut = reply.capped and not is_chosen_range(reply, load_profile(reply.profile))
    return f"CAPPED {counts}" if is_cut else counts


def _row_text(row: Row) -> str:
    mark, text = "-" if row.context else ":", row.text.partition("\n")[0]
    return one_line(row.path) + ("" if row.line is None else f"{mark}{row.line}{mark}{text}")
