"""The search engine behind grepglass. What this module exports is its whole public surface."""

from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.model import Call, Cause, HiddenGroup, Reply, Row
from grepglass.search.pipeline.conversation import Conversation

__all__ = [
    "Call",
    "CancelToken",
    "Cancelled",
    "Cause",
    "Conversation",
    "Engine",
    "ErrorKind",
    "GrepglassError",
    "HiddenGroup",
    "Reply",
    "Row",
]
