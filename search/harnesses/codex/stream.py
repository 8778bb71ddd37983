"""Reads what `codex exec --json` prints, which holds less than a rollout does."""

import shlex

from grepglass.search.harnesses.codex.log_tools import command_line
from grepglass.search.harnesses.codex.wrapper import cut_middle
from grepglass.search.logs.builder import SessionBuilder
from grepglass.search.logs.edits import UnknownEdit
from grepglass.search.logs.fields import Record, integer, joined_text, mapping, mappings, string
from grepglass.search.logs.files import LogFile
from grepglass.search.logs.session import SkipReason
from grepglass.search.logs.shells import shell_named

_BUDGET = 10_000
_ASSUMPTIONS = (
    "This is the stream of `codex exec --json`. It has each command's whole output, and not what"
    f" the model was sent, so Codex's usual cut at {_BUDGET:,} tokens is assumed.",
    "The stream lacks each command's folder, so all are taken to have run at the top of the tree.",
)
_BOOKKEEPING = ("turn.started", "turn.completed", "turn.failed", "item.updated", "error")


def is_stream(file: LogFile) -> bool:
    """Whether the file holds the events of `codex exec --json`."""
    return any(
        record.get("type") == "thread.started" and "thread_id" in record for record in file.head
    )


def read_stream(file: LogFile, builder: SessionBuilder) -> None:
    """Add the stream's events to the builder."""
    builder.is_secondhand = True
    builder.assumptions += _ASSUMPTIONS
    for record in builder.records(file):
        kind, item = record.get("type"), mapping(record, "item")
        if kind == "thread.started":
            builder.id = builder.id or string(record, "thread_id")
        elif kind in ("item.started", "item.completed"):
            _add_item(builder, item, is_complete=kind == "item.completed")
        elif kind not in _BOOKKEEPING:
            builder.skip(SkipReason.UNKNOWN)


def _add_item(builder: SessionBuilder, item: Record, *, is_complete: bool) -> None:
    if item.get("type") == "agent_message" and is_complete:
        builder.add_words(string(item, "text"), None)
    if not (request := _request(builder, item)):
        return
    call = builder.calls.get(string(item, "id"))
    # A resumed run counts its items from zero again.
    if call is None or call.text is not None:
        call = builder.add_call(string(item, "id"), *request, None)
    if call is None or not is_complete:
        return
    call.exit_code = integer(item, "exit_code")
    has_failed = item.get("status") in ("failed", "declined") and call.exit_code is None
    builder.add_reply(call.id, _reply(item), has_failed)
    if not has_failed:
        call.edits = tuple(UnknownEdit(string(each, "path")) for each in mappings(item, "changes"))


def _request(builder: SessionBuilder, item: Record) -> tuple[str, object] | None:
    """Give the tool and arguments that an item stands for, and note the shell that it names."""
    match item.get("type"):
        case "command_execution":
            try:
                argv = shlex.split(string(item, "command"))
            except ValueError:
                return "exec_command", {"cmd": string(item, "command")}
            builder.shell = builder.shell or shell_named(argv[0] if argv else "")
            return "exec_command", {"cmd": command_line(argv)}
        case "file_change":
            return "apply_patch", {"changes": mappings(item, "changes")}
        case "mcp_tool_call" | "collab_tool_call":
            return string(item, "tool"), item.get("arguments")
        case "web_search":
            return "web_search", {"query": string(item, "query")}
    return None


def _reply(item: Record) -> str:
    if item.get("type") != "command_execution":
        return joined_text(mapping(item, "result").get("content")) or ""
    output = string(item, "aggregated_output")
    if (cut := cut_middle(output, _BUDGET)) == output:
        return output
    lines = output.removesuffix("\n").count("\n") + 1
    return f"Total output lines: {lines}\n\n{cut}"
