"""`grepglass search`: the files most relevant to a query."""

import sys

import click

from grepglass.search.errors import GrepglassError
from grepglass.search.harnesses import MAX_LIMIT, MODES
from grepglass.search.model import Row
from grepglass.search.words import one_line
from grepglass.tui.cli.answers import roots_and_path, say_marked
from grepglass.tui.cli.options import json_option, path_argument, prefix_option, root_option
from grepglass.tui.cli.output import exit_status, say, say_json
from grepglass.tui.cli.searched import open_searched, session_options


@click.command("search")
@click.argument("query")
@path_argument
@root_option
@prefix_option
@click.option("--limit", type=int, help=f"Files to show: 10, or at most {MAX_LIMIT}.")
@click.option("--mode", type=click.Choice(MODES), help="Rank by both signals, or by one.")
@click.option("--scores", is_flag=True, help="Show what each score is made of, and no snippets.")
@session_options
@json_option
def command(
    query: str,
    path: str | None,
    roots: tuple[str, ...],
    prefix: str | None,
    limit: int | None,
    mode: str | None,
    scores: bool,
    session: str | None,
    before: int | None,
    as_json: bool,
) -> None:
    """Rank the files under PATH by keywords and by meaning. A QUERY of - is read from stdin.

    It embeds the best matches by keyword as it goes. `grepglass index` downloads the model,
    and embeds every file.
    """
    if query == "-":
        query = sys.stdin.buffer.read().decode(errors="replace")
    roots, path = roots_and_path(roots, path)
    with open_searched(roots, prefix, session, before) as searched:
        reply = searched.engine.file_search(query, path=path, limit=limit, mode=mode)
        if as_json:
            say_json(searched.reply_json(reply))
        elif reply.error:
            raise GrepglassError(reply.error.kind, reply.error.message)
        elif scores and reply.rows:
            rows = [searched.margin(row) + _shares(row) for row in reply.rows]
            indent = " " * len(searched.margin(reply.rows[0]))
            say("\n".join([f"{indent}total  keyword  vector  boost  file", *rows]))
            say("\n" + reply.text.rpartition("\n\n")[2])
        elif searched.audit and reply.rows:
            say_marked(searched, reply)
        else:
            say(reply.text)
    raise SystemExit(exit_status(reply))


def _shares(row: Row) -> str:
    assert row.score
    score, place = row.score, f"{one_line(row.path)}:{row.line or 1}"
    numbers = f"{score.total:5.2f}  {score.keyword:7.2f}  {score.vector:6.2f}  {score.boost:+5.2f}"
    return f"{numbers}  {place}  {' '.join(score.terms)}".rstrip()
