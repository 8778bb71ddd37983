"""`grepglass index`: build, measure or clear the semantic index."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from grepglass.search.cancel import CancelToken
from grepglass.search.engine import Engine
from grepglass.search.semantic import (
    IndexStatus,
    OnProgress,
    Stage,
    all_index_files,
    index_file,
    index_folder,
    remove_index,
)
from grepglass.search.words import counted, printable, size_text
from grepglass.tui.cli.options import json_option, prefix_option, root_option
from grepglass.tui.cli.output import say, say_json

_STAGE_LABELS = {
    Stage.KEYWORDS: "Indexing keywords",
    Stage.CARDS: "Embedding file cards",
    Stage.CHUNKS: "Embedding chunks",
}


@click.command("index", short_help="Build the semantic index.")
@root_option
@prefix_option
@click.option(
    "--stage",
    type=click.Choice([stage.value for stage in Stage]),
    default=Stage.CHUNKS.value,
    help="Stop after this stage.",
)
@click.option("--size", is_flag=True, help="Show the index's size on disk, and build nothing.")
@click.option("--clear", is_flag=True, help="Delete the index. Models are kept.")
@click.option("--all", "every", is_flag=True, help="With --size or --clear: of every project.")
@json_option
def command(
    roots: tuple[str, ...],
    prefix: str | None,
    stage: str,
    size: bool,
    clear: bool,
    every: bool,
    as_json: bool,
) -> None:
    """Build the semantic index: keywords, then file cards, then chunk vectors.

    Only what changed is redone, and an interrupted build carries on where it stopped.
    """
    if every and (roots or not (size or clear)):
        raise click.UsageError("--all goes with --size or --clear, and without --root")
    if every:
        _measure_or_clear(all_index_files(), index_folder(), clear=clear, as_json=as_json)
        return
    with Engine(roots, prefix=prefix) as engine:
        file = index_file(engine.roots.folders)
        if size or clear:
            _measure_or_clear([file], file, clear=clear, as_json=as_json)
        elif engine.roots.is_temporary:
            _warn("an archive's index is not kept, so only its keywords were checked")
            _build(engine, Stage.KEYWORDS, file, as_json=as_json)
        else:
            _build(engine, Stage(stage), file, as_json=as_json)


def _build(engine: Engine, last: Stage, file: Path, *, as_json: bool) -> None:
    with _progress_bar() as show:
        engine.index.build(CancelToken(), show, last=last)
    status, size = engine.index.status, _size_of([file])
    if status.notice:
        _warn(status.notice)
    if as_json:
        facts = {"files": status.total, "stage": status.stage.value, "model": status.model}
        facts |= {"notice": status.notice or None}
        say_json({**facts, "embedded": status.embedded, "path": str(file), "bytes": size})
        return
    vectors = f"{math.floor(100 * status.embedded)}% embedded by {status.model}"
    extent = f"stage {status.stage}, {vectors}" if status.model else "keywords only"
    say(f"{counted(status.total, 'file')} indexed: {extent}.")
    if size:
        say(f"{size_text(size)} in {file}")


def _measure_or_clear(files: list[Path], place: Path, *, clear: bool, as_json: bool) -> None:
    size = _size_of(files)
    if clear:
        for file in files:
            remove_index(file)
    if as_json:
        say_json({"path": str(place), "bytes": size, "cleared": clear})
    elif not size:
        say("There is no index.")
    else:
        say(f"Cleared {size_text(size)} from {place}" if clear else f"{size_text(size)} in {place}")


@contextmanager
def _progress_bar() -> Iterator[OnProgress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("")

        def show(status: IndexStatus) -> None:
            nonlocal task
            waits_for_model = status.stage is Stage.CARDS and not status.total
            label = "Fetching the model" if waits_for_model else _STAGE_LABELS[status.stage]
            if label != bar.tasks[0].description:
                bar.remove_task(task)
                task = bar.add_task(label, total=None)
            bar.update(task, completed=status.done, total=status.total or None)

        yield show


def _size_of(files: list[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.is_file())


def _warn(notice: str) -> None:
    click.echo(f"grepglass: {printable(notice)}", err=True)
