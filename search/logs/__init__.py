"""The session model that a log is read into, and what the harnesses' log readers share."""

from grepglass.search.logs.edits import ApplyPatch, FileEdit, InsertLines, ReplaceText, WriteFile
from grepglass.search.logs.session import (
    Attachment,
    AttachmentKind,
    Compaction,
    Gap,
    Message,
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
    "Message",
    "ReplaceText",
    "SessionSummary",
    "Speaker",
    "Usage",
    "WriteFile",
]
