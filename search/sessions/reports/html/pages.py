"""Fills the page templates. Jinja escapes every value, so users' text stays text."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from grepglass.search.sessions.reports.html.session_section import AuditSection
from grepglass.search.sessions.reports.team import tables, wording
from grepglass.search.sessions.reports.team.rates import RATES
from grepglass.search.sessions.reports.team.report import TeamReport
from grepglass.search.words import compact_number, counted

if TYPE_CHECKING:
    from jinja2 import Environment

GENERATOR_TAG = '<meta name="generator" content="grepglass">'


def audit_page(sections: Sequence[AuditSection]) -> str:
    return _templates().get_template("audit.html").render(sections=sections)


def team_report_page(report: TeamReport) -> str:
    return _templates().get_template("report.html").render(report=report)


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "wording": wording,
        "tables": tables,
        "counted": counted,
        "RATES": RATES,
    }
    environment.filters |= {
        "number": "{:,}".format,
        "compact": compact_number,
        "percent_of": _percent_of,
        "heat_among": _heat_among,
    }
    return environment


def _percent_of(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}%" if whole else "0%"


def _heat_among(cost: int, highest: int) -> str:
    """A few files take most of the cost, so the scale is stretched at its low end."""
    return _percent_of(math.sqrt(cost), math.sqrt(highest))
