"""The team report as JSON."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from grepglass.search.sessions.findings.verdict import Verdict
from grepglass.search.sessions.reports.team.heat_map import HeatRow
from grepglass.search.sessions.reports.team.patches import PatchRecall
from grepglass.search.sessions.reports.team.rates import Split
from grepglass.search.sessions.reports.team.report import SessionGroup, TeamReport

Json = dict[str, Any]


def team_report_json(report: TeamReport) -> Json:
    what_ifs = [{"profile": name} | asdict(outcome) for name, outcome in report.what_ifs]
    totals = {
        "sessions": report.sessions,
        **_verdict_json(report.verdict),
        "input": report.input,
        "requests": report.requests,
        "carried": report.carried,
        "tokens_are_estimates": True,
        "first_day": report.first_day and str(report.first_day),
        "last_day": report.last_day and str(report.last_day),
        "sessions_without_tree": report.without_tree,
        "sessions_without_usage": report.without_usage,
        "unreadable_logs": report.unreadable,
        "copied_calls": report.copied_calls,
        "suggestions": [
            {key: value for key, value in asdict(each).items() if key != "names_paths"}
            for each in report.suggestions
        ],
        "by_cause": [row._asdict() for row in report.drains],
        "by_harness": [_group_json("harness", row) for row in report.harnesses],
        "by_tool": [row._asdict() for row in report.tools],
        "by_week": [_group_json("week", row) for row in report.weeks],
        "wasted_by_cause": [row._asdict() for row in report.faults],
        "split": report.split and _split_json(report.split),
        "what_if": what_ifs[0] if what_ifs else None,
        "what_ifs": what_ifs,
        "patch": report.recall and _recall_json(report.recall),
    }
    if report.is_totals_only:
        return totals
    return totals | {
        "patch_by_run": [
            {"id": row.id} | _recall_json(row.recall)
            for row in report.runs_with_patch
            if row.recall
        ],
        "most_read": [{"path": path} | asdict(tally) for path, tally in report.most_read],
        "always_cut": [{"path": path} | asdict(tally) for path, tally in report.always_cut],
        "heat_map": [
            _heat_json(project, row) for project, rows in report.heat_maps for row in rows
        ],
        "left_behind": [{"session": row.id} | asdict(place) for row, place in report.left_behind],
        "hiding_rules": [row._asdict() for row in report.rules],
        "sessions_to_open": [
            {"id": row.id, "harness": row.harness, "title": row.title} | _verdict_json(row.verdict)
            for row in report.sessions_to_open
        ],
    }


def _heat_json(project: str, row: HeatRow) -> Json:
    return {
        "project": project,
        "folder": row.folder,
        "edited": row.edited,
        "only_read": row.only_read,
        "never_opened": row.never_opened,
        "carried": row.carried,
    }


def _split_json(split: Split) -> Json:
    return {
        "at": datetime.fromtimestamp(split.time, UTC).isoformat(timespec="seconds"),
        "before": {"sessions": split.before.sessions} | split.before.rates,
        "after": {"sessions": split.after.sessions} | split.after.rates,
        "enough_sessions": split.has_enough,
        "change": split.directions,
    }


def _recall_json(recall: PatchRecall) -> Json:
    return asdict(recall) | {
        "file_recall": recall.files_seen / recall.files if recall.files else None,
        "line_recall": recall.lines_seen / recall.lines if recall.lines else None,
    }


def _group_json(key: str, group: SessionGroup) -> Json:
    return (
        {key: group.name, "sessions": group.sessions} | _verdict_json(group.verdict) | group.rates
    )


def _verdict_json(verdict: Verdict) -> Json:
    return {
        "searches_and_reads": verdict.searches_and_reads,
        "verified": verdict.verified,
        "tokens": verdict.tokens,
        "tokens_wasted": verdict.tokens_lost,
        "findings": {"misled": verdict.misled, "wasted": verdict.wasted, "note": verdict.notes},
    }
