"""The session model that a log is read into, and what the harnesses' log readers share."""

from grepglass.search.logs.session import LoggedCall, Message, Session, SessionSummary, Speaker

__all__ = [
    "LoggedCall",
    "Message",
    "Session",
    "SessionSummary",
    "Speaker",
]
