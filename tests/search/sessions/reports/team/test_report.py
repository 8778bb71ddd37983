"""The report's counts, and the evidence that each suggestion needs."""

import pytest

from grepglass.search import Engine
from grepglass.search.logs.edits import ReplaceText
from grepglass.search.logs.session import Compaction, Usage
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions import report_tables, team_report_json, team_report_text
from grepglass.search.sessions.reports.team.digest import digest_of
from grepglass.search.sessions.reports.team.report import team_report

from support.logs import START
from support.sessions import Agent

pytestmark = pytest.mark.ripgrep

DAY = 86400
WEEK = 7 * DAY


def report_of(*agents, **options):
    return team_report([digest_of(agent.audit()) for agent in agents], **options)


def with_stray_quote(root, **facts):
    return Agent(root, **facts).greps('apply_coupon"').greps("apply_coupon")


def talks(agent, turns=20):
    """Each turn is one more request, which carries all that came before."""
    for _ in range(turns):
        agent.says("Yes.").hears("Go on.")
    return agent


def causes(report):
    return {row.cause: row.calls for row in report.drains}


def test_the_totals_are_the_sums_of_the_audits(root):
    agents = [talks(with_stray_quote(root)), talks(Agent(root, "codex").runs("cat src/cart.py"))]
    report, audits = report_of(*agents), [agent.audit() for agent in agents]
    assert report.verdict == audits[0].verdict + audits[1].verdict
    assert (report.sessions, report.verdict.wasted, report.verdict.verified) == (2, 1, 3)
    assert report.input == sum(sum(audit.context.inputs_after(0)) for audit in audits)
    assert sum(row.tokens for row in report.tools) == report.verdict.tokens
    ((path, tally),) = report.most_read
    assert tally.carried == next(f.carried for f in audits[1].files if f.path == path) > 0


class TestCosts:
    def test_files_are_ranked_by_tokens_carried_and_not_by_tokens(self, root):
        agent = talks(Agent(root).reads("src/medium.py")).reads("src/long.py").says("Done.")
        (first, medium), (_, long) = report_of(agent).most_read
        assert (first, medium.tokens < long.tokens) == ("src/medium.py", True)

    def test_a_repeat_is_told_apart_by_who_had_the_lines(self, root):
        agent = Agent(root).reads("src/medium.py", limit=10).reads("src/medium.py")
        agent.reads("src/medium.py").events.append(Compaction())
        agent.reads("src/medium.py")
        agent.asks(ToolKind.READ, facts={"subagent": "helper"}, path="src/medium.py")
        report = report_of(agent)
        assert causes(report) == {"repeat": 1, "after-compaction": 1, "several-agents": 1}
        assert [(tally.reads, tally.repeats) for _, tally in report.most_read] == [(5, 2)]

    def test_reading_lines_that_a_search_showed_repeats_no_read(self, root):
        agent = Agent(root).runs("grep -n . src/cart.py").reads("src/cart.py")
        assert all(line.seen.was_shown for line in agent.audit().seen.of("src/cart.py", 2).lines)
        assert causes(report_of(agent)) == {}
        assert causes(report_of(agent.reads("src/cart.py"))) == {"repeat": 1}

    def test_a_wasted_call_costs_its_request(self, root):
        agent = Agent(root)
        agent.events.append(Usage(50_000))
        agent.greps('apply_coupon"').events.append(Usage(50_100))
        (row,) = report_of(agent.greps("apply_coupon")).drains
        assert (row.cause, row.carried) == ("wasted", 50_100)

    def test_the_heat_map_counts_each_file_once(self, root):
        agent = Agent(root).reads("src/cart.py").reads("src/medium.py").writes("src/cart.py")
        ((_, rows),) = report_of(agent).heat_maps
        assert {row.folder: (row.edited, row.only_read, row.never_opened) for row in rows} == {
            "src/": (1, 1, 1),
            "docs/": (0, 0, 1),
            ".github/": (0, 0, 1),
            "./": (0, 0, 1),
        }


class TestAdvice:
    def test_a_habit_gets_a_line_and_an_accident_does_not(self, root):
        def session():
            agent = Agent(root)
            agent.events.append(Usage(9000))
            agent.greps('apply_coupon"').events.append(Usage(9000))
            return agent.greps("apply_coupon")

        assert not report_of(session(), session()).suggestions
        (suggestion,) = report_of(session(), session(), session()).suggestions
        assert "stray quote" in suggestion.line
        assert 26_500 < suggestion.saving < 27_000  # The line itself is sent six times.

    def test_a_line_that_costs_more_than_it_saves_is_left_out(self, root):
        report = report_of(*(talks(with_stray_quote(root)) for _ in range(3)))
        assert (report.verdict.wasted, report.suggestions) == (3, [])

    def test_a_large_file_is_worth_splitting_and_that_comes_first(self, root):
        report = report_of(*(talks(Agent(root).reads("src/long.py")) for _ in range(3)))
        assert [each.action for each in report.suggestions] == ["Split src/long.py."]
        text = team_report_text(report)
        assert text.index("Split src/long.py") < text.index("Files that cost most")
        in_parts = (talks(Agent(root).reads("src/long.py", limit=50)) for _ in range(3))
        assert not report_of(*in_parts).suggestions

    def test_the_parts_that_were_edited_are_not_counted_as_saved(self, root):
        def saving(*steps):
            agent = Agent(root).reads("src/long.py")
            for old in (f"step_{step} = take_one_more_step(order)" for step in steps):
                edit = ReplaceText("src/long.py", old, old)
                agent.calls("edit", {"path": edit.path, "old": old}, "Done.", edits=(edit,))
            expense = digest_of(talks(agent).audit()).expenses["large-file"]["src/long.py"]
            return expense.avoidable / expense.carried

        assert saving(10, 20) == pytest.approx(0.8, abs=0.02)
        assert saving(10, 600, 1100) == pytest.approx(0.38, abs=0.02)

    def test_a_flood_from_a_test_run_gets_a_line(self, root):
        output = "ok: one more test has passed\n" * 2000
        agents = (Agent(root).runs("cd api && go test ./...", output) for _ in range(3))
        (suggestion,) = report_of(*map(talks, agents)).suggestions
        assert "`go test`" in suggestion.line

    def test_the_rule_suggested_for_a_hidden_folder_really_shows_it(self, root):
        agent = Agent(root, "codex").runs("rg -n publish_wheel .")
        agent.says("There are no references to `publish_wheel` in the repository.")
        report = report_of(agent)
        assert [(row.cause, row.misled) for row in report.rules] == [("dotfile", 1)]
        (suggestion,) = report.suggestions
        (root / ".ignore").write_text(suggestion.line + "\n")
        assert Engine(root).grep("publish_wheel").shown == 1

    def test_the_rule_suggested_for_a_noisy_file_really_hides_it(self, root):
        agents = [talks(Agent(root).greps("left-pad")) for _ in range(3)]
        (suggestion,) = report_of(*agents).suggestions
        asked = (talks(Agent(root).greps("left-pad", glob="package-lock.json")) for _ in range(3))
        assert not report_of(*asked).suggestions
        by_grep = (talks(Agent(root).runs("grep -rn left-pad .")) for _ in range(3))
        assert not report_of(*by_grep).suggestions
        (root / ".ignore").write_text(suggestion.line + "\n")
        assert Engine(root).grep("left-pad").shown == 0


class TestRates:
    def test_weeks_start_on_monday_and_keep_the_empty_ones_between(self, root):
        report = report_of(*(with_stray_quote(root, started=START + n * WEEK) for n in (0, 2, 2)))
        weeks = [(w.name, w.sessions, w.rates["wasted_per_100_calls"]) for w in report.weeks]
        assert weeks == [("2026-05-25", 1, 50), ("2026-06-01", 0, None), ("2026-06-08", 2, 50)]

    def test_one_new_session_does_not_push_the_old_ones_out(self, root):
        report = report_of(*(with_stray_quote(root, started=START + n * WEEK) for n in (0, 0, 90)))
        assert [week.sessions for week in report.weeks] == [2, 1]

    @pytest.mark.parametrize(("after", "change"), [(6, "lower"), (4, "too few to tell")])
    def test_a_split_names_a_change_only_with_enough_sessions(self, root, after, change):
        old = digest_of(with_stray_quote(root, started=START).audit())
        new = digest_of(Agent(root, started=START + WEEK).greps("apply_coupon").audit())
        report = team_report([old] * 6 + [new] * after, split=START + DAY)
        split = team_report_json(report)["split"]
        assert (split["before"]["sessions"], split["after"]["sessions"]) == (6, after)
        rates = [split[side]["wasted_per_100_calls"] for side in ("before", "after")]
        assert (rates, split["change"]["wasted_per_100_calls"]) == ([50, 0], change)

    def test_the_same_mix_on_both_sides_is_no_change(self, root):
        agents = [
            agent
            for time in (START, START + WEEK)
            for agent in (with_stray_quote(root, started=time), Agent(root, started=time))
        ]
        digests = [digest_of(agent.audit()) for agent in agents] * 4
        split = team_report(digests, split=START + DAY).split
        assert set(split.directions.values()) == {"no clear change"}


def test_no_table_has_one_row(root):
    tables = report_tables(report_of(talks(with_stray_quote(root).reads("src/cart.py"))))
    assert all(len(table.rows) != 1 for table in tables)
    assert any("src/cart.py" in table.note for table in tables)


def test_totals_only_holds_no_prompt_path_or_code(root):
    def session():
        agent = with_stray_quote(root, title="Mend the coupons", branch="coupons")
        return talks(agent.reads("src/long.py").runs("./deploy-shop", "line\n" * 9000))

    agents = [session() for _ in range(3)]
    whole, totals = report_of(*agents), report_of(*agents, totals_only=True)
    assert (totals.verdict, len(totals.suggestions)) == (whole.verdict, 1)
    shared = repr(totals) + team_report_text(totals) + str(team_report_json(totals))
    for private in ("coupon", "long.py", "deploy-shop"):
        assert private in repr(whole)
        assert private not in shared
