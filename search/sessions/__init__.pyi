from .audit import Audit as Audit
from .auditor import open_audit as open_audit
from .calls import AuditedCall as AuditedCall
from .context.costs import Part as Part
from .context.entries import Filler as Filler
from .context.file_map import (
    ROOT as ROOT,
    FileMap as FileMap,
    FolderTotals as FolderTotals,
    MapAtCall as MapAtCall,
    MappedFile as MappedFile,
    is_folder as is_folder,
)
from .context.file_use import FileUse as FileUse
from .context.layers import LayeredRequest as LayeredRequest, layered_requests as layered_requests
from .context.patch_coverage import FileCoverage as FileCoverage, PatchCoverage as PatchCoverage
from .context.places import NearCall as NearCall
from .context.states import (
    FileStates as FileStates,
    LineState as LineState,
    Seen as Seen,
    reservations as reservations,
)
from .context.stays import AuditedEvent as AuditedEvent
from .context.target import TargetAnswer as TargetAnswer
from .discovery import (
    SessionFinder as SessionFinder,
    find_sessions as find_sessions,
    in_project as in_project,
    project_of as project_of,
    sessions_at as sessions_at,
)
from .findings.finding import Finding as Finding, FindingKind as FindingKind, Severity as Severity
from .findings.verdict import Verdict as Verdict
from .loading import project_sessions as project_sessions, resolve_sessions as resolve_sessions
from .replay.opened import OpenedCall as OpenedCall
from .replay.replayer import ReplaySummary as ReplaySummary
from .reports.audit_json import audit_json as audit_json
from .reports.audit_text import (
    audit_sections as audit_sections,
    finding_as_markdown as finding_as_markdown,
    total_section as total_section,
)
from .reports.html.pages import (
    GENERATOR_TAG as GENERATOR_TAG,
    audit_page as audit_page,
    team_report_page as team_report_page,
)
from .reports.html.session_section import (
    AuditSection as AuditSection,
    audit_section as audit_section,
)
from .reports.outline import (
    Section as Section,
    as_markdown as as_markdown,
    as_plain_text as as_plain_text,
)
from .reports.review import Review as Review, ReviewRow as ReviewRow, review_of as review_of
from .reports.team.digest import SessionDigest as SessionDigest
from .reports.team.digesting import SessionDigester as SessionDigester
from .reports.team.json_fields import team_report_json as team_report_json
from .reports.team.patches import PatchFolder as PatchFolder
from .reports.team.report import TeamReport as TeamReport
from .reports.team.tables import ReportTable as ReportTable, report_tables as report_tables
from .reports.team.text import (
    team_report_markdown as team_report_markdown,
    team_report_text as team_report_text,
)
from .reports.team.wording import (
    NO_SUGGESTIONS as NO_SUGGESTIONS,
    SUGGESTIONS_TITLE as SUGGESTIONS_TITLE,
    footnotes as footnotes,
    headline as headline,
    saving_text as saving_text,
    summary_sentences as summary_sentences,
)
from .reports.wording import describe_patch as describe_patch, remedy_text as remedy_text
