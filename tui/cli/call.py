"""`grepglass call`: one JSON call a line in, one reply a line out."""

import sys
from typing import Any

import click

from grepglass.search import Conversation, Engine, GrepglassError
from grepglass.search.calls import MAX_CALL_BYTES, parse_call
from grepglass.search.model import Backend, Call, Failure, Reply
from grepglass.tui.cli import options
from grepglass.tui.cli.output import say_json
from grepglass.tui.cli.searched import Searched, open_searched, session_options


@click.command("call")
@options.engine_options
@options.in_shell_option
@session_options
def command(
    roots: tuple[str, ...],
    prefix: str | None,
    profile: str,
    backend: str | None,
    in_shell: str | None,
    session: str | None,
    before: int | None,
) -> None:
    """Answer JSON calls from standard input, as one conversation.

    Each line is {"tool": ..., "args": {...}} in the profile's own names. Add
    "why": "path:line" to learn whether the reply showed that target, and if not, why.
    """
    conversation = Conversation()
    with open_searched(roots, prefix, session, before, profile, backend, in_shell) as searched:
        while line := _next_line():
            if line.strip():
                say_json(_answer(searched, line, conversation))


def _next_line() -> bytes:
    """The next line of input. One that is too long comes back cut, and its rest is skipped."""
    line = rest = sys.stdin.buffer.readline(MAX_CALL_BYTES + 1)
    while len(rest) > MAX_CALL_BYTES and not rest.endswith(b"\n"):
        rest = sys.stdin.buffer.readline(MAX_CALL_BYTES + 1)
    return line


def _answer(searched: Searched, line: bytes, conversation: Conversation) -> dict[str, Any]:
    engine = searched.engine
    try:
        call, target = parse_call(line)
    except GrepglassError as error:
        text, failure = f"grepglass: {error.message}", Failure(error.kind, error.message)
        blank = Reply(Call(""), engine.profile.name, text, Backend("grepglass"), error=failure)
        return blank.to_json()
    if not target:
        return searched.reply_json(engine.call(searched.local(call), conversation=conversation))
    before_the_call = engine.resuming(conversation)
    reply = engine.call(searched.local(call), conversation=conversation)
    return searched.reply_json(reply) | {"why": _why(before_the_call, reply, target)}


def _why(engine: Engine, reply: Reply, target: str) -> dict[str, Any]:
    from grepglass.search.explain import why

    return why(engine, reply.call, target, reply).to_json()
