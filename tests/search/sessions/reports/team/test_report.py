"""The report's counts, and the evidence that each suggestion needs."""

import pytest

from grepglass.search import Engine
from grepglass.search.sessions import TeamTotals, team_report, team_report_json, team_report_text
from grepglass.search.sessions.reports.team.digest import digest_of

from support.logs import START
from support.sessions import Agent
from support.trees import numbered

pytestmark = pytest.mark.ripgrep

WEEK = 7 * 86400
FILES = {
    ".github/release.yml": "run: publish_wheel\n",
    "src/cart.py": "def apply_coupon(cart):\n    return cart\n",
    "src/long.py": numbered("# {}", 2500),
    "package-lock.json": numbered(
        '"left-pad-{}": "resolved from the registry at some length",', 90
    ),
}


@pytest.fixture
def root(tree):
    return tree(FILES)


def report_of(*agents, **options):
    totals = TeamTotals()
    for agent in agents:
        totals.add(digest_of(agent.audit()))
    return team_report(totals, **options)


def with_stray_quote(root, **facts):
    return Agent(root, **facts).greps('apply_coupon"').greps("apply_coupon")


def test_the_totals_are_the_sums_of_the_audits(root):
    agents = [with_stray_quote(root), Agent(root, "codex").runs("cat src/cart.py")]
    report = report_of(*agents)
    assert report.verdict == agents[0].audit().verdict + agents[1].audit().verdict
    assert (report.sessions, report.verdict.wasted, report.verdict.verified) == (2, 1, 3)
    assert sum(row.tokens for row in report.tools) == report.verdict.tokens
    assert {(row.harness, row.kind, row.calls) for row in report.tools} == {
        ("opencode", "grep", 2),
        ("codex", "read", 1),
    }


def test_weeks_start_on_monday_and_keep_the_empty_ones_between(root):
    report = report_of(*(with_stray_quote(root, started=START + n * WEEK) for n in (0, 2, 2)))
    weeks = [(week.name, week.sessions) for week in report.weeks]
    assert weeks == [("2026-05-25", 1), ("2026-06-01", 0), ("2026-06-08", 2)]


def test_only_a_read_of_lines_seen_before_is_a_repeat(root):
    agent = Agent(root).reads("src/cart.py", limit=1).reads("src/cart.py").reads("src/cart.py")
    (row,) = report_of(agent, Agent(root).reads("src/cart.py")).most_read
    assert (row.path, row.reads, row.repeats, row.sessions) == ("src/cart.py", 4, 1, 2)


def test_a_habit_gets_a_line_for_agents_md_and_an_accident_does_not(root):
    assert not report_of(with_stray_quote(root), with_stray_quote(root)).suggestions
    (suggestion,) = report_of(*(with_stray_quote(root) for _ in range(3))).suggestions
    assert "stray quote" in suggestion.line
    assert suggestion.evidence.startswith("3 calls in 3 sessions")


def test_a_file_that_is_always_cut_is_worth_splitting(root):
    report = report_of(*(Agent(root).reads("src/long.py") for _ in range(3)))
    assert [(row.path, row.cut) for row in report.always_cut] == [("src/long.py", 3)]
    assert [each.action for each in report.suggestions] == ["Split src/long.py."]
    assert not report_of(*(Agent(root).reads("src/long.py", limit=5) for _ in range(3))).always_cut


def test_the_rule_suggested_for_a_hidden_folder_really_shows_it(root):
    agent = Agent(root, "codex").runs("rg -n publish_wheel .")
    report = report_of(agent.says("There are no references to `publish_wheel` in the repository."))
    assert [(row.cause, row.misled) for row in report.rules] == [("dotfile", 1)]
    (suggestion,) = report.suggestions
    (root / ".ignore").write_text(suggestion.line + "\n")
    assert Engine(root).grep("publish_wheel").shown == 1


def test_the_rule_suggested_for_a_noisy_file_really_hides_it(root):
    (suggestion,) = report_of(*(Agent(root).greps("left-pad") for _ in range(3))).suggestions
    asked = (Agent(root).greps("left-pad", glob="package-lock.json") for _ in range(3))
    (root / ".ignore").write_text(suggestion.line + "\n")
    assert Engine(root).grep("left-pad").shown == 0
    assert not report_of(*asked).suggestions


def test_totals_only_holds_no_prompt_path_or_code(root):
    agents = [
        with_stray_quote(root, title="Mend the coupons", branch="coupons").reads("src/long.py")
        for _ in range(3)
    ]
    whole, totals = report_of(*agents), report_of(*agents, totals_only=True)
    assert totals.verdict == whole.verdict
    for private in ("coupon", "long.py"):
        assert private in repr(whole)
        assert private not in repr(totals) + team_report_text(totals) + str(
            team_report_json(totals)
        )
