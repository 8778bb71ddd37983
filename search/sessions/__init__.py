"""Agents' logs: discovery, findings and coverage."""

from grepglass.search.sessions.audit import Audit
from grepglass.search.sessions.auditor import Auditor, OpenedCall
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.discovery import find_sessions, in_project, project_of, sessions_at
from grepglass.search.sessions.findings.finding import Evidence, Finding, FindingKind
from grepglass.search.sessions.findings.inquiry import Inquiry, NearCall
from grepglass.search.sessions.loading import load_summary, resolve_sessions
from grepglass.search.sessions.replay.replayer import ReplaySummary
from grepglass.search.sessions.reports.audit_json import audit_json
from grepglass.search.sessions.reports.audit_text import as_markdown, as_plain_text, audit_sections
from grepglass.search.sessions.trees.checkout import NO_REPLAY, Checkout, open_checkout

__all__ = [
    "NO_REPLAY",
    "Audit",
    "AuditedCall",
    "Auditor",
    "Checkout",
    "Evidence",
    "Finding",
    "FindingKind",
    "Inquiry",
    "NearCall",
    "OpenedCall",
    "ReplaySummary",
    "as_markdown",
    "as_plain_text",
    "audit_json",
    "audit_sections",
    "find_sessions",
    "in_project",
    "load_summary",
    "open_checkout",
    "project_of",
    "resolve_sessions",
    "sessions_at",
]
