"""`grepglass search`: the files most relevant to a query."""

import sys

import click

from grepglass.search.engine import Engine
from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses import MAX_LIMIT, MODES
from grepglass.search.model import Row
from grepglass.search.words import one_line
from grepglass.tui.cli.answers import roots_and_path
from grepglass.tui.cli.options import json_option, path_argument, prefix_option, root_option
from grepglass.tui.cli.output import exit_status, say, say_json


@click.command("search")
@click.argument("query")
@path_argument
@root_option
@prefix_option
@click.option("--limit", type=int, help=f"Files to show: 10, or at most {MAX_LIMIT}.")
@click.option("--mode", type=click.Choice(MODES), help="Rank by both signals, or by one.")
@click.option("--scores", is_flag=True, help="Show what each score is made of, and no snippets.")
@json_option
def command(
    query: str,
    path: str | None,
    roots: tuple[str, ...],
    prefix: str | None,
    limit: int | None,
    mode: str | None,
    scores: bool,
    as_json: bool,
) -> None:
    """Rank the files under PATH by keywords and by meaning. A QUERY of - is read from stdin.

    It answers at once from keywords, and from as many vectors as `grepglass index` has made.
    """
    if query == "-":
        query = sys.stdin.buffer.read().decode(errors="replace")
    roots, path = roots_and_path(roots, path)
    with Engine(roots, prefix=prefix) as engine:
        reply = engine.file_search(query, path=path, limit=limit, mode=mode)
    if as_json:
        say_json(reply.to_json())
    elif reply.error:
        raise GrepglassError(reply.error.kind, reply.error.message)
    elif scores and reply.rows:
        say("\n".join(["total  keyword  vector  boost  file", *map(_shares, reply.rows)]))
        say("\n" + reply.text.rpartition("\n\n")[2])
    else:
        say(reply.text)
    raise SystemExit(exit_status(reply))


def _shares(row: Row) -> str:
    assert row.score
    score, place = row.score, f"{one_line(row.path)}:{row.line or 1}"
    numbers = f"{score.total:5.2f}  {score.keyword:7.2f}  {score.vector:6.2f}  {score.boost:+5.2f}"
    return f"{numbers}  {place}  {' '.join(score.terms)}".rstrip()
