"""`grepglass ask`: a question about a folder or ZIP, answered with checked citations."""

import textwrap

import click

from grepglass.search import CancelToken, Engine, GrepglassError, Reply
from grepglass.search.ask import (
    DEFAULT_FILES,
    DEFAULT_ITERATIONS,
    MAX_FILES,
    MAX_ITERATIONS,
    REASONING_EFFORTS,
    CitedAnswer,
    InvestigationStep,
    Limits,
    choose_endpoint,
    investigate,
)
from grepglass.search.settings import load_settings, settings_file
from grepglass.search.words import counted, one_line
from grepglass.tui.cli import options
from grepglass.tui.cli.output import say, say_json


@click.command("ask", short_help="Answer a question about files, with checked citations.")
@click.argument("question")
@options.root_option
@options.prefix_option
@click.option("--provider", metavar="NAME", help="A provider from the settings file.")
@click.option("--model", metavar="NAME", help="In place of the provider's own model.")
@click.option(
    "--reasoning-effort",
    type=click.Choice(REASONING_EFFORTS),
    help="In place of the provider's own.",
)
@click.option(
    "--max-iterations",
    type=click.IntRange(1, MAX_ITERATIONS),
    default=DEFAULT_ITERATIONS,
    show_default=True,
    help="The model's turns, its answer included.",
)
@click.option(
    "--max-files",
    type=click.IntRange(1, MAX_FILES),
    default=DEFAULT_FILES,
    show_default=True,
    help="Files that it may open.",
)
@options.json_option
def command(
    question: str,
    roots: tuple[str, ...],
    prefix: str | None,
    provider: str | None,
    model: str | None,
    reasoning_effort: str | None,
    max_iterations: int,
    max_files: int,
    as_json: bool,
) -> None:
    """Answer a question about a folder or ZIP, with checked citations.

    A model from the settings file investigates. With none set up, you get the best passages, and
    neither your question nor your files leave this machine.
    """
    endpoint = choose_endpoint(load_settings(), provider, model, reasoning_effort)
    limits = Limits(max_iterations, max_files)
    progress = _ignore if as_json else _progress
    with Engine(roots, prefix=prefix) as engine:
        if endpoint:
            progress(InvestigationStep(None, remark=f"asking {endpoint} at {endpoint.host}"))
        else:
            progress(InvestigationStep(None, remark=f"no provider is set up in {settings_file()}"))
        answer = investigate(engine, question, endpoint, limits, CancelToken(), progress)
    if as_json:
        say_json(answer.to_json())
    else:
        _print(answer)
    if answer.error:
        raise GrepglassError(answer.error.kind, answer.error.message)
    raise SystemExit(0 if answer.prose or answer.citations else 1)


def _ignore(step: InvestigationStep) -> None:
    pass


def _progress(step: InvestigationStep) -> None:
    reply = step.reply
    line = f"{reply.call}  → {_outcome(reply)}" if reply else step.remark or step.words
    click.echo(f"{step.turn or '·':>2}  {one_line(line)}", err=True)


def _outcome(reply: Reply) -> str:
    if reply.error:
        return f"failed: {reply.error.message}"
    shown = counted(reply.shown, reply.unit)
    if reply.total is None:
        return f"{shown}, hidden unknown"
    if reply.capped:
        shown = f"CAPPED {reply.shown:,} of {reply.count_prefix}{counted(reply.total, reply.unit)}"
    return f"{shown}, hidden {reply.count_prefix}{reply.hidden_count:,}"


def _print(answer: CitedAnswer) -> None:
    say(answer.text)
    for number, citation in enumerate(answer.citations, 1):
        say(f"\n[{number}] {one_line(citation.location)}")
        if citation.excerpt:
            say(textwrap.indent("\n".join(citation.excerpt.splitlines()), "    "))
    say(f"\n{counted(len(answer.files_inspected), 'file')} inspected.")
    if answer.session:
        say(f"To audit it: grepglass --session {answer.session}")
