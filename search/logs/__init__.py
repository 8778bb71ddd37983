"""What the harnesses' log readers share: the values they give, and tolerant access to files."""

from grepglass.search.logs.session import Message, Session, SessionSummary, Speaker

__all__ = [
    "Message",
    "Session",
    "SessionSummary",
    "Speaker",
]
