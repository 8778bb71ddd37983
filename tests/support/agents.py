"""Calls a harness's tools as an agent would, one after another."""

from grepglass.search.engine import Engine
from grepglass.search.model import Call
from grepglass.search.tools.conversation import Conversation


class Agent:
    def __init__(self, profile, root):
        self.engine, self.root = Engine(root, profile=str(profile)), root
        self._conversation = Conversation(saves_spills=False)

    def __call__(self, tool, /, **args):
        return self.engine.call(Call(tool, args), conversation=self._conversation)

    def text(self, tool, /, **args):
        """The reply's text, with the root written as ROOT."""
        return self(tool, **args).text.replace(str(self.root), "ROOT")

    def read_back(self, reply):
        tool = self.engine.profile.tool_for(reply.call)
        return tool.read_back(reply.call.args, reply.text, str(self.root), tool.behaviour)

    def reads_back(self, reply):
        """Whether the reply's text alone gives its results."""
        rows = [(row.path, row.line) for row in self.read_back(reply).rows if not row.context]
        return bool(rows) and rows == [(f"{self.root}/{r.path}", r.line) for r in reply.results]


def flags(reply):
    return [flag.message for flag in reply.flags if flag.kind != "order-varies"]
