"""Agents' sessions: finding them, and auditing them. Listing imports nothing of an audit."""

from typing import TYPE_CHECKING

from grepglass.search.exports import import_on_demand
from grepglass.search.sessions.discovery import (
    SessionFinder,
    find_sessions,
    in_project,
    project_of,
    sessions_at,
)
from grepglass.search.sessions.loading import (
    project_sessions,
    resolve_sessions,
)

if TYPE_CHECKING:
    from grepglass.search.sessions.audit import Audit
    from grepglass.search.sessions.auditor import open_audit
    from grepglass.search.sessions.calls import AuditedCall
    from grepglass.search.sessions.context.costs import Part
    from grepglass.search.sessions.context.entries import Filler
    from grepglass.search.sessions.context.file_map import (
        ROOT,
        FileMap,
        FolderTotals,
        MapAtCall,
        MappedFile,
        is_folder,
    )
    from grepglass.search.sessions.context.file_use import FileUse
    from grepglass.search.sessions.context.layers import LayeredRequest, layered_requests
    from grepglass.search.sessions.context.patch_coverage import FileCoverage, PatchCoverage
    from grepglass.search.sessions.context.places import NearCall
    from grepglass.search.sessions.context.states import (
        FileStates,
        LineState,
        Seen,
        reservations,
    )
    from grepglass.search.sessions.context.stays import AuditedEvent
    from grepglass.search.sessions.context.target import TargetAnswer
    from grepglass.search.sessions.findings.finding import (
        Finding,
        FindingKind,
        Severity,
    )
    from grepglass.search.sessions.findings.verdict import Verdict
    from grepglass.search.sessions.replay.opened import OpenedCall
    from grepglass.search.sessions.replay.replayer import ReplaySummary
    from grepglass.search.sessions.reports.audit_json import audit_json
    from grepglass.search.sessions.reports.audit_text import (
        audit_sections,
        finding_as_markdown,
        total_section,
    )
    from grepglass.search.sessions.reports.html.pages import (
        GENERATOR_TAG,
        audit_page,
        team_report_page,
    )
    from grepglass.search.sessions.reports.html.session_section import AuditSection, audit_section
    from grepglass.search.sessions.reports.outline import Section, as_markdown, as_plain_text
    from grepglass.search.sessions.reports.review import Review, ReviewRow, review_of
    from grepglass.search.sessions.reports.team.digest import SessionDigest
    from grepglass.search.sessions.reports.team.digesting import SessionDigester
    from grepglass.search.sessions.reports.team.json_fields import team_report_json
    from grepglass.search.sessions.reports.team.patches import PatchFolder
    from grepglass.search.sessions.reports.team.report import TeamReport
    from grepglass.search.sessions.reports.team.tables import ReportTable, report_tables
    from grepglass.search.sessions.reports.team.text import team_report_markdown, team_report_text
    from grepglass.search.sessions.reports.team.wording import (
        NO_SUGGESTIONS,
        SUGGESTIONS_TITLE,
        footnotes,
        headline,
        saving_text,
        summary_sentences,
    )
    from grepglass.search.sessions.reports.wording import describe_patch, remedy_text
else:
    __getattr__ = import_on_demand(
        __name__,
        {
            "audit": ["Audit"],
            "auditor": ["open_audit"],
            "calls": ["AuditedCall"],
            "context.costs": ["Part"],
            "context.entries": ["Filler"],
            "context.file_map": [
                "ROOT",
                "FileMap",
                "FolderTotals",
                "MapAtCall",
                "MappedFile",
                "is_folder",
            ],
            "context.file_use": ["FileUse"],
            "context.layers": ["LayeredRequest", "layered_requests"],
            "context.patch_coverage": ["FileCoverage", "PatchCoverage"],
            "context.places": ["NearCall"],
            "context.states": ["FileStates", "LineState", "Seen", "reservations"],
            "context.stays": ["AuditedEvent"],
            "context.target": ["TargetAnswer"],
            "findings.finding": ["Finding", "FindingKind", "Severity"],
            "findings.verdict": ["Verdict"],
            "replay.opened": ["OpenedCall"],
            "replay.replayer": ["ReplaySummary"],
            "reports.audit_json": ["audit_json"],
            "reports.audit_text": ["audit_sections", "finding_as_markdown", "total_section"],
            "reports.html.pages": ["GENERATOR_TAG", "audit_page", "team_report_page"],
            "reports.html.session_section": ["AuditSection", "audit_section"],
            "reports.outline": ["Section", "as_markdown", "as_plain_text"],
            "reports.review": ["Review", "ReviewRow", "review_of"],
            "reports.team.digest": ["SessionDigest"],
            "reports.team.digesting": ["SessionDigester"],
            "reports.team.json_fields": ["team_report_json"],
            "reports.team.patches": ["PatchFolder"],
            "reports.team.report": ["TeamReport"],
            "reports.team.tables": ["ReportTable", "report_tables"],
            "reports.team.text": ["team_report_markdown", "team_report_text"],
            "reports.team.wording": [
                "NO_SUGGESTIONS",
                "SUGGESTIONS_TITLE",
                "footnotes",
                "headline",
                "saving_text",
                "summary_sentences",
            ],
            "reports.wording": ["describe_patch", "remedy_text"],
        },
    )

__all__ = [
    "GENERATOR_TAG",
    "NO_SUGGESTIONS",
    "ROOT",
    "SUGGESTIONS_TITLE",
    "Audit",
    "AuditSection",
    "AuditedCall",
    "AuditedEvent",
    "FileCoverage",
    "FileMap",
    "FileStates",
    "FileUse",
    "Filler",
    "Finding",
    "FindingKind",
    "FolderTotals",
    "LayeredRequest",
    "LineState",
    "MapAtCall",
    "MappedFile",
    "NearCall",
    "OpenedCall",
    "Part",
    "PatchCoverage",
    "PatchFolder",
    "ReplaySummary",
    "ReportTable",
    "Review",
    "ReviewRow",
    "Section",
    "Seen",
    "SessionDigest",
    "SessionDigester",
    "SessionFinder",
    "Severity",
    "TargetAnswer",
    "TeamReport",
    "Verdict",
    "as_markdown",
    "as_plain_text",
    "audit_json",
    "audit_page",
    "audit_section",
    "audit_sections",
    "describe_patch",
    "find_sessions",
    "finding_as_markdown",
    "footnotes",
    "headline",
    "in_project",
    "is_folder",
    "layered_requests",
    "open_audit",
    "project_of",
    "project_sessions",
    "remedy_text",
    "report_tables",
    "reservations",
    "resolve_sessions",
    "review_of",
    "saving_text",
    "sessions_at",
    "summary_sentences",
    "team_report_json",
    "team_report_markdown",
    "team_report_page",
    "team_report_text",
    "total_section",
]
