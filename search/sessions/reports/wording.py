"""The sentences that every report uses for a finding."""

from grepglass.search.sessions.findings.finding import Finding


def describe(finding: Finding) -> str:
    """Says what happened to the call. It quotes neither the agent nor a hidden line."""
    return finding.detail
