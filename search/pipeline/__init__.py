"""The path that every call takes: its arguments, a source, the steps, and the reply."""

from grepglass.search.pipeline.conversation import Conversation
from grepglass.search.pipeline.params import Args, Param, Role, read_arguments
from grepglass.search.pipeline.tool import Tool, ToolKind

__all__ = [
    "Args",
    "Conversation",
    "Param",
    "Role",
    "Tool",
    "ToolKind",
    "read_arguments",
]
