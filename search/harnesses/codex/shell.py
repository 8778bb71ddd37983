"""Codex's `exec_command`: a header, then the two ends of the output."""

import errno
import os
import re
import secrets
import time
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.codex.reply_parser import CAP_NOTICES, unwrap
from grepglass.search.harnesses.codex.wrapper import ALLOWANCE, ends_within, tokens_in
from grepglass.search.harnesses.kit.shell_tool import shell_tool
from grepglass.search.harnesses.kit.truncation import keep_halves
from grepglass.search.model import BYTES_PER_TOKEN, Flag, FlagKind
from grepglass.search.pipeline.behaviour import Behaviour, ShellDialect
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer, Refusal, Tool
from grepglass.search.pipeline.tracked_text import TrackedText
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.output import Output
from grepglass.search.shell.settings import ShellSettings
from grepglass.search.shell.syntax.nodes import NotReplayed

_DIALECTS = {"pwsh": ShellDialect.POWERSHELL} | {each.value: each for each in ShellDialect}
_COLLECTED_BYTES = 1024 * 1024
_STREAMS_RACE = Flag(FlagKind.ORDER_VARIES, "errors and output come in either order")
_NO_PROCESS = (
    'exec_command failed: CreateProcess {{ message: "Rejected(\\"Failed to create unified exec '
    'process: {} (os error {})\\")" }}'
)


class OutputBudget(NamedTuple):
    """How much of a command's output the model gets."""

    size: int
    """In bytes."""
    in_tokens: bool
    """Whether the marker counts what was cut in tokens, rather than characters."""


def exec_command(budget: OutputBudget) -> Tool:
    return shell_tool(
        "exec_command",
        (
            Param("cmd", role=Role.COMMAND, required=True),
            Param("workdir", role=Role.WORKDIR),
            Param("max_output_tokens", int, 10_000, minimum=0),
            Param("tty", bool, False),
            Param("shell"),
        ),
        partial(_run, in_tokens=budget.in_tokens),
        Behaviour(output_limit=budget.size, says_cap=True, says_total=True),
        shell=_shell_for,
        unwrap=partial(unwrap, in_tokens=budget.in_tokens),
        cap_notices=CAP_NOTICES,
    )


def _run(args: Args, context: Context, *, in_tokens: bool) -> Answer:
    if args["shell"] and not _dialect_of(args):
        raise NotReplayed(f"only bash and zsh are modelled, and not {args['shell']}")
    started, is_tty = time.perf_counter(), args["tty"]
    output = replay(args["cmd"], context, _shell_for(args), _folder(args["workdir"], context))
    text, size = output.text, output.size
    if is_tty:
        text = text.map_text(lambda piece: piece.replace("\n", "\r\n"))
        size += len(text) - len(output.text)
    header = (
        f"Chunk ID: {secrets.token_hex(3)}\n"
        f"Wall time: {time.perf_counter() - started:.4f} seconds\n"
        f"Process exited with code {output.status}\n"
        f"Original token count: {tokens_in(size)}\nOutput:\n"
    )
    model = OutputBudget(context.behaviour.output_limit or _COLLECTED_BYTES, in_tokens)
    asked = OutputBudget(args["max_output_tokens"] * BYTES_PER_TOKEN, in_tokens=True)
    budget = asked if asked.size < model.size else model
    body = _cut(text, size, budget)
    if (excess := len(header) + Measure.BYTES.of(body) - int(ALLOWANCE * model.size)) > 0:
        excess = tokens_in(excess) * BYTES_PER_TOKEN if budget.in_tokens else excess
        body = _cut(text, size, budget._replace(size=max(0, budget.size - excess)))
    answer = output.answer(header + body, says_capped=body is not text)
    return replace(answer, flags=(_STREAMS_RACE,)) if _has_both_streams(output, is_tty) else answer


def _shell_for(args: Args) -> ShellSettings:
    is_tty = args.get("tty") is True
    usual = ShellSettings("/bin/bash: line 1", terminal=is_tty, colour=False, keeps_middle=is_tty)
    dialect = _dialect_of(args)
    return replace(usual, dialect=dialect, is_dialect_fixed=True) if dialect else usual


def _dialect_of(args: Args) -> ShellDialect | None:
    """The shell that the call names, if it names one that we know."""
    name = re.split(r"[/\\]", str(args.get("shell")))[-1].removesuffix(".exe")
    return _DIALECTS.get(name)


def _has_both_streams(output: Output, is_tty: bool) -> bool:
    return not is_tty and len({printed.is_error for printed in output.printed}) > 1


def _folder(typed: str | None, context: Context) -> str:
    folder = context.resolve(typed) if typed else context.cwd
    if os.path.isdir(folder):
        return folder
    code = errno.ENOTDIR if os.path.exists(folder) else errno.ENOENT
    raise Refusal(ErrorKind.MISSING, _NO_PROCESS.format(os.strerror(code), code))


def _cut(text: TrackedText, size: int, budget: OutputBudget) -> TrackedText:
    """Cut an output of `size` bytes. If it is very long, `text` already holds only its ends."""
    measure, omitted = Measure.BYTES, size - _COLLECTED_BYTES
    if omitted > 0:
        note = f"... {omitted} bytes omitted ..."
        text = keep_halves(text, _COLLECTED_BYTES, measure).around(f"\n{note}\n")
    elif measure.of(text) > budget.size:
        lines = text.plain.removesuffix("\n").count("\n") + 1
        note = f"Total output lines: {lines}"
    else:
        return text
    ends = ends_within(text, budget.size)
    if budget.in_tokens:
        lost = f"{tokens_in(measure.of(text) - budget.size)} tokens"
    else:
        lost = f"{len(text) - len(ends.head) - len(ends.tail)} chars"
    warning = f"Warning: truncated output (original token count: {tokens_in(size)})\n{note}\n\n"
    return warning + ends.around(f"…{lost} truncated…")
