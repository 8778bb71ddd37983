"""The team report as JSON."""

from dataclasses import asdict
from typing import Any

from grepglass.search.sessions.findings.verdict import Verdict
from grepglass.search.sessions.reports.team.patches import PatchRecall
from grepglass.search.sessions.reports.team.report import GroupRow, TeamReport


def team_report_json(report: TeamReport) -> dict[str, Any]:
    totals = {
        "sessions": report.sessions,
        **_verdict_json(report.verdict),
        "tokens_are_estimates": True,
        "first_day": report.first_day and str(report.first_day),
        "last_day": report.last_day and str(report.last_day),
        "sessions_without_tree": report.without_tree,
        "unreadable_logs": report.unreadable,
        "by_harness": [_group_json("harness", row) for row in report.harnesses],
        "by_tool": [row._asdict() for row in report.tools],
        "by_week": [_group_json("week", row) for row in report.weeks],
        "wasted_by_cause": [row._asdict() for row in report.faults],
        "patch": report.recall and _recall_json(report.recall),
        "suggestions": [
            {"kind": each.kind, "action": each.action, "line": each.line, "evidence": each.evidence}
            for each in report.suggestions
        ],
    }
    if report.is_totals_only:
        return totals
    return totals | {
        "patch_by_run": [
            {"id": row.id} | _recall_json(row.recall)
            for row in report.runs_with_patch
            if row.recall
        ],
        "most_read": [row._asdict() for row in report.most_read],
        "always_cut": [row._asdict() for row in report.always_cut],
        "hiding_rules": [row._asdict() for row in report.rules],
        "sessions_to_open": [
            {"id": row.id, "harness": row.harness, "title": row.title} | _verdict_json(row.verdict)
            for row in report.sessions_to_open
        ],
    }


def _recall_json(recall: PatchRecall) -> dict[str, Any]:
    return asdict(recall) | {
        "file_recall": recall.files_seen / recall.files if recall.files else None,
        "line_recall": recall.lines_seen / recall.lines if recall.lines else None,
    }


def _group_json(key: str, row: GroupRow) -> dict[str, Any]:
    return {key: row.name, "sessions": row.sessions} | _verdict_json(row.verdict)


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "searches_and_reads": verdict.searches_and_reads,
        "verified": verdict.verified,
        "tokens": verdict.tokens,
        "tokens_wasted": verdict.tokens_lost,
        "findings": {"misled": verdict.misled, "wasted": verdict.wasted, "note": verdict.notes},
    }
