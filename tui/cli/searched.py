"""The files that a search command runs on: today's, or a session's at one call."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import click

from grepglass.search import Call, Engine, Reply, Row
from grepglass.search.harnesses import DEFAULT
from grepglass.search.words import counted
from grepglass.tui.cli.options import together

if TYPE_CHECKING:
    from grepglass.search.sessions import Audit, LineState

_STATE_WIDTH = len("in-context")

session_options = together(
    click.option(
        "--session",
        metavar="ID_OR_PATH",
        help="Run on this session's files, and mark what its agent had seen. --root stands for"
        " the session's folder.",
    ),
    click.option(
        "--before",
        type=click.IntRange(min=1),
        metavar="N",
        help="With --session: just before call N. Default: as the session left things.",
    ),
)


@dataclass(frozen=True, slots=True)
class Searched:
    """An engine, and the session whose files it is on, if any."""

    engine: Engine
    audit: "Audit | None" = None
    before: int | None = None

    def local(self, call: Call) -> Call:
        """Point a call that names the session's folder at the engine's copy of that folder."""
        return self.audit.for_engine(call, self.engine) if self.audit else call

    def as_named(self, reply: Reply) -> Reply:
        """The reply with the session's folder in place of the temporary copy."""
        if not self.audit:
            return reply
        copy, folder = self.engine.roots.cwd, self.audit.folder.path
        text, command = reply.text.replace(copy, folder), reply.command.replace(copy, folder)
        return replace(reply, text=text, command=command)

    def reply_json(self, reply: Reply) -> dict[str, Any]:
        fields = self.as_named(reply).to_json()
        return (
            fields | {"results": list(map(self.row_json, reply.results))} if self.audit else fields
        )

    def row_json(self, row: Row) -> dict[str, Any]:
        state = self._state_of(row)
        return row.to_json() | ({"seen": state.seen, "written": state.written} if state else {})

    def margin(self, row: Row) -> str:
        """The row's state, to print before it. It is empty outside a session."""
        if not (state := self._state_of(row)):
            return ""
        return f"{'written' if state.is_own else state.seen:<{_STATE_WIDTH}}  "

    def tally(self, reply: Reply) -> str:
        from grepglass.search.sessions import reservations

        states = [state.seen for row in reply.results if (state := self._state_of(row))]
        when = f"Before call {self.before}" if self.before else "By the session's end"
        seen = sum(state.was_shown for state in states)
        count = f"{when}, the agent had seen {seen:,} of {counted(len(states), 'result')}."
        return " ".join([count, *reservations(states)])

    def _state_of(self, row: Row) -> "LineState | None":
        return self.audit.seen.of_row(row, self.before) if self.audit else None


@contextmanager
def open_searched(
    roots: tuple[str, ...],
    prefix: str | None,
    session: str | None,
    before: int | None,
    profile: str = DEFAULT,
    backend: str | None = None,
    shell: str | None = None,
) -> Iterator[Searched]:
    if session is None:
        if before is not None:
            raise click.UsageError("--before needs --session")
        with Engine(roots, profile=profile, backend=backend, prefix=prefix, shell=shell) as engine:
            yield Searched(engine)
        return
    if len(roots) > 1 or prefix:
        raise click.UsageError("--session takes one --root, for its folder, and no --prefix")
    from grepglass.search import open_audit

    with open_audit(session, root=next(iter(roots), None), wait=False) as from_the_log:
        audit = from_the_log.with_tree()
        engine = audit.engine_at(before).in_shell(shell).using(profile, backend)
        yield Searched(engine, audit, before)
