"""ls, run for real. Its text is then read back to learn which entry each line is."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from grepglass.search.model import Cause
from grepglass.search.pipeline.source import Hit
from grepglass.search.scope.area import Area, Exclusion
from grepglass.search.shell.ls_text import entries_in
from grepglass.search.shell.pipes import OutputLine, Pipe, split_lines
from grepglass.search.shell.programs.listing import NO_RULES, as_names, listing
from grepglass.search.shell.run import Run, Running, complaints
from grepglass.search.shell.syntax.nodes import NotReplayed


def ls(run: Run) -> Running:
    command = run.command
    typed = command.paths or ["."]
    tops = list(map(run.locate, typed))
    colour = command.value("--color", "never")
    if colour != "never" and (colour != "auto" or run.on_terminal):
        raise NotReplayed("ls's colours are not modelled")
    flags = [o.typed for o in command.options if o.name not in ("--color", "--")]
    if run.on_terminal:
        layout = [] if command.has("-l", "-1") else ["-C", f"--width={run.shell.columns}"]
        flags += ["--quoting-style=shell-escape", *layout]
    done = run.real(["ls", *flags, "--", *command.paths])
    lines = split_lines(done.stdout)
    texts = [os.fsdecode(line[:-1]) for line in lines]
    found = entries_in(
        texts, command, run.cwd, on_terminal=run.on_terminal, is_folder=os.path.isdir
    )
    rows = [[entry.path for entry in row if os.path.lexists(entry.path)] for row in found]
    paths = [path for row in rows for path in row]
    is_deep = command.has("--recursive")
    depth = 0 if command.has("--directory") else None if is_deep else 1
    area = Area(run.cwd, tuple(typed), NO_RULES, max_depth=depth)

    def dotfiles() -> dict[str, Exclusion]:
        if command.has("--all", "--almost-all", "--directory"):
            return {}
        inner = [path for path in paths if is_deep and not os.path.islink(path)]
        return dict.fromkeys(_dotfiles([*tops, *inner], set(paths)), Exclusion(Cause.DOTFILE))

    source = listing(run, paths, area=area, unlisted=dotfiles).source
    run.sift_as(source, as_names(os.path.basename))
    yield from complaints(done)
    yield Pipe(
        _line(data, [Hit(source, path) for path in row])
        for data, row in zip(lines, rows, strict=True)
    )
    return done.status


def _line(data: bytes, hits: Sequence[Hit]) -> OutputLine:
    if not hits:
        return OutputLine(data)
    start = 0 if hits[1:] else max(0, data.rfind(os.fsencode(os.path.basename(hits[0].path))))
    return OutputLine(data, hits[-1], start, others=tuple(hits[:-1]))


def _dotfiles(folders: Sequence[str], listed: set[str]) -> Iterator[str]:
    for folder in folders:
        with suppress(OSError):
            names = sorted(name for name in os.listdir(folder) if name.startswith("."))
            yield from (p for name in names if (p := os.path.join(folder, name)) not in listed)
