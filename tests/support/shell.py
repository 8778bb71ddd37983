"""Replays a line with no harness around it."""

from grepglass.search.engine import Engine
from grepglass.search.harnesses.profile import Evidence, Profile
from grepglass.search.model import Call
from grepglass.search.shell.replay import replay
from grepglass.search.shell.setting import Shell
from grepglass.search.tools.params import Param
from grepglass.search.tools.tool import Kind, Tool


def replayed(root, command, **setting):
    """The reply, and the output that it was made of (None if the line was refused)."""
    outputs = []

    def run(args, context):
        outputs.append(output := replay(args["command"], context, Shell(**setting)))
        return output.answer(output.text)

    profile = Profile(
        "bare", "", Evidence.OURS, (Tool("sh", Kind.SHELL, (Param("command"),), run),)
    )
    reply = Engine(root, profile=profile).call(Call("sh", {"command": command}))
    return reply, next(iter(outputs), None)


def reply_to(root, command, **setting):
    return replayed(root, command, **setting)[0]


def ledger(reply):
    """Each hidden group's label and count."""
    return {group.label: group.count for group in reply.groups}
