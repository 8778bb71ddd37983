"""The session model that a log is read into, and what the harnesses' log readers share."""

from grepglass.search.logs.edits import ApplyPatch, FileEdit, InsertLines, ReplaceText, WriteFile
from grepglass.search.logs.session import (
    Attachment,
    AttachmentKind,
    Compaction,
    Gap,
    LoggedCall,
    Message,
    Session,
    SessionSummary,
    Speaker,
    Usage,
)

__all__ = [
    "ApplyPatch",
    "Attachment",
    "AttachmentKind",
    "Compaction",
    "FileEdit",
    "Gap",
    "InsertLines",
    "LoggedCall",
    "Message",
    "ReplaceText",
    "Session",
    "SessionSummary",
    "Speaker",
    "Usage",
    "WriteFile",
]
