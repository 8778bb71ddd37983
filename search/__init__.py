"""The search engine behind grepglass. What this module exports is its whole public surface."""

from typing import TYPE_CHECKING

from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind, GrepglassError
from grepglass.search.exports import import_on_demand
from grepglass.search.model import Call, Cause, HiddenGroup, Reply, Row
from grepglass.search.pipeline.conversation import Conversation

if TYPE_CHECKING:
    from grepglass.search.sessions.auditor import open_audit
else:
    __getattr__ = import_on_demand(__name__, {"sessions.auditor": ["open_audit"]})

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
    "open_audit",
]
