"""The default profile's shell: a command line's own output, then a notice of all that it hid."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.harnesses.default.notices import bracketed, hidden_notices
from grepglass.search.model import Cause, Reply
from grepglass.search.pipeline.behaviour import Behaviour
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Tool, ToolKind
from grepglass.search.words import counted, size_text

if TYPE_CHECKING:
    from grepglass.search.shell.output import Output


def _run(args: Args, context: Context) -> Answer:
    from grepglass.search.shell.interpreter import replay
    from grepglass.search.shell.output import END_BYTES
    from grepglass.search.shell.settings import ShellSettings

    folder = context.resolve(args["workdir"]) if args["workdir"] else context.cwd
    if not os.path.isdir(folder):
        raise GrepglassError(ErrorKind.MISSING, f"{args['workdir']}: no such folder")
    output = replay(args["command"], context, ShellSettings(keeps_middle=False), folder)
    limit = min(context.behaviour.output_limit or END_BYTES, END_BYTES)
    text = Measure.BYTES.head(output.text, limit)
    is_cut = len(text) < len(output.text)
    if is_cut and "\n" in text.plain:
        text = text[: text.plain.rindex("\n")]
    cut = (
        [f"The output, of {size_text(output.size)}, was cut at {size_text(limit)}."]
        if is_cut
        else []
    )

    def footer(reply: Reply) -> str:
        return bracketed([*_outcome(output, reply), *cut, *hidden_notices(reply)], reply)

    return Answer(text.removesuffix("\n"), error=next(iter(output.failures), None), footer=footer)


def _outcome(output: "Output", reply: Reply) -> Iterator[str]:
    counts = "" if reply.groups is None else f" {counted(reply.shown, reply.unit)} shown."
    yield f"{reply.backend}: exit status {output.status}.{counts}"
    for failure in output.failures[:1]:
        if failure.message not in reply.text:
            yield f"FAILED, though the output does not say so: {failure.message}"
    pageable = (g for g in reply.groups or () if g.cause in (Cause.OFFSET, Cause.CAP))
    if named := "; ".join(f"{group.count:,} {group.label}" for group in pageable):
        yield f"{'CAPPED' if reply.capped else 'Skipped'}: {named}."


SHELL = Tool(
    "shell",
    ToolKind.SHELL,
    (
        Param("command", role=Role.COMMAND, required=True, help="A line that searches or reads."),
        Param("workdir", role=Role.WORKDIR, help="The folder to start in."),
    ),
    _run,
    Behaviour(output_limit=256 * 1024, says_cap=True, says_total=True),
    "Replay a command line that searches or reads, such as rg, grep, find or sed -n.",
    offered=False,
    strict=True,
)
