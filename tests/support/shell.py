"""Replays a line with no harness around it."""

from grepglass.search.engine import Engine
from grepglass.search.harnesses.profile import Profile, Verification
from grepglass.search.model import Call
from grepglass.search.pipeline.params import Param
from grepglass.search.pipeline.tool import Tool, ToolKind
from grepglass.search.shell.interpreter import replay
from grepglass.search.shell.settings import ShellSettings


def replayed(root, command, **setting):
    """The reply, and the output that it was made of (None if the line was refused)."""
    outputs = []

    def run(args, context):
        outputs.append(output := replay(args["command"], context, ShellSettings(**setting)))
        return output.answer(output.text)

    profile = Profile(
        "bare", "", Verification.OURS, (Tool("sh", ToolKind.SHELL, (Param("command"),), run),)
    )
    reply = Engine(root, profile=profile).call(Call("sh", {"command": command}))
    return reply, next(iter(outputs), None)


def reply_to(root, command, **setting):
    return replayed(root, command, **setting)[0]


def ledger(reply):
    """Each hidden group's label and count."""
    return {group.label: group.count for group in reply.groups}
