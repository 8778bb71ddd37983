"""Small changes to a command line."""

from grepglass.search.explain.edits import Edits, ToolEdits
from grepglass.search.harnesses.profile import Profile
from grepglass.search.model import Call
from grepglass.search.tools.tool import Kind


def edits_for(profile: Profile, call: Call, root: str) -> Edits | None:
    tool = profile.tool_for(call)
    return ToolEdits(profile, tool, call, root) if tool and tool.kind is not Kind.SHELL else None
