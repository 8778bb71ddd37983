"""Calls a profile's tools, and looks at the replies."""

import os

from grepglass.search.engine import Engine
from grepglass.search.model import Call
from grepglass.search.pipeline.conversation import Conversation


class Agent:
    """One conversation under one profile."""

    def __init__(self, profile, root, *, saves_spills=False):
        self.engine, self.root = Engine(root, profile=profile), root
        self._conversation = Conversation(saves_spills=saves_spills)

    def __call__(self, tool, /, **args):
        return self.engine.call(Call(tool, args), conversation=self._conversation)

    def follow(self, reply):
        return self(reply.next_call.tool, **reply.next_call.args)

    def parse_reply(self, reply):
        tool = self.engine.profile.tool_for(reply.call)
        return tool.parse_reply(reply.call.args, reply.text, str(self.root), tool.behaviour)

    def assert_round_trip(self, reply):
        """The text alone gives the reply's rows again."""
        parsed = self.parse_reply(reply)
        rows = [(os.path.relpath(row.path, self.root), row.line) for row in parsed.rows]
        assert rows == [(row.path, row.line) for row in reply.rows]
        assert parsed.failed == bool(reply.error)


def flags(reply):
    """The messages of all flags but the one that every unsorted search has."""
    return [flag.message for flag in reply.flags if flag.message != "order varies"]
