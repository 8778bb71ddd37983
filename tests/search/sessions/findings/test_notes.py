import pytest

from grepglass.search.logs.session import Spill
from grepglass.search.pipeline.tool import ToolKind

from support.sessions import HARNESSES, Agent, brief
from support.trees import numbered

pytestmark = pytest.mark.ripgrep


def cuts(agent, *, replayed=True):
    """The findings once the agent has given its answer. It can still go on afterwards."""
    agent.says("Done.")
    audit = agent.audit() if replayed else agent.audit_of_log()
    agent.events.pop()
    return audit.findings


class TestCuts:
    def test_a_cut_counts_once_the_agent_goes_on(self, tree):
        agent = Agent(tree({"a.py": numbered("def handle_{}():", 130)})).greps("def handle")
        assert not agent.audit().findings
        (finding,) = cuts(agent)
        assert (finding.severity, finding.target) == ("note", "a.py:101")
        assert finding.gist == "showed 100 of its 130 matches"

    def test_the_agents_own_limit_is_no_excuse(self, shop):
        agent = Agent(shop, "codex").runs("rg -n issue_refund --sort path src | head -5")
        (finding,) = cuts(agent.runs("sed -n 1,200p src/long.py"))
        assert (finding.kind, finding.call) == ("capped", 1)
        assert "showed 5 of its 101 matches, by its own limit" in finding.sentence

    def test_a_cut_line_in_a_file_that_it_then_edited_is_the_example(self, shop):
        agent = Agent(shop, "codex").runs("rg -n 'issue_refund|late_fee' --sort path src | head -5")
        assert cuts(agent.writes("src/refunds.py"))[0].target == "src/refunds.py:1"

    def test_a_cut_whose_lines_it_then_read_is_harmless(self, shop):
        assert not cuts(Agent(shop).greps("issue_refund").reads("src/refunds.py"))

    def test_a_notice_sent_beside_a_read_is_a_notice(self, tree):
        root = tree({"a.py": numbered("value_{} = " + "1 + " * 20 + "1", 2500)})
        agent = Agent(root, "claude-code").reads("a.py", facts={"notice": "[Truncated]"})
        assert [(f.kind, f.evidence) for f in cuts(agent)] == [("partial-read", "log")]

    def test_a_cap_with_no_notice(self, shop):
        agent = Agent(shop, "hermes").greps("issue_refund")
        assert [f.gist for f in cuts(agent, replayed=False)] == ["stopped at 50 matches"]
        assert [(f.kind, f.path) for f in cuts(agent)] == [("silent-cap", "src/a_calls.py")]

    def test_a_result_that_only_fills_the_cap_is_cleared_by_replay(self, tree):
        agent = Agent(tree({"a.py": numbered("hit {}", 50)}), "hermes").greps("hit")
        assert cuts(agent, replayed=False)
        assert not cuts(agent)

    @pytest.mark.parametrize(
        "then", [{"pattern": "def issue_refund"}, {"pattern": "issue_refund", "glob": "ref*.py"}]
    )
    def test_narrowing_is_healthy(self, shop, then):
        assert not cuts(Agent(shop).greps("issue_refund").greps(**then), replayed=False)

    def test_but_not_after_an_edit_or_for_another_name(self, shop):
        agent = Agent(shop).greps("issue_refund").greps("late_fee").writes("src/new.py")
        assert [f.call for f in cuts(agent.greps("issue_refund", glob="a_*"))] == [1]

    def test_paging_to_the_end_is_healthy_and_stopping_short_is_not(self, shop):
        agent = Agent(shop, "hermes").greps("issue_refund").greps("issue_refund", offset=50)
        assert [(f.kind, f.call) for f in cuts(agent)] == [("silent-cap", 2)]
        assert not cuts(agent.greps("issue_refund", offset=100))

    def test_asking_again_is_no_recovery_and_has_one_note(self, shop):
        assert [f.call for f in cuts(Agent(shop).greps("issue_refund").greps("issue_refund"))] == [
            1
        ]

    def test_a_listing_is_followed_up_by_any_search(self, tree):
        root = tree({f"lib/m{n}.py": "x\n" for n in range(520)})
        agent = Agent(root, "claude-code").asks(ToolKind.FIND, pattern="**/*.py")
        assert [f.gist for f in cuts(agent)] == ["showed 100 of its 520 files"]
        assert not cuts(agent.greps("zzz"))

    def test_opening_the_spill_file_continues_it(self, shop):
        spill = Spill("/tmp/out-1.txt", lambda: None)
        agent = Agent(shop).asks(ToolKind.GREP, facts={"spill": spill}, pattern="issue_refund")
        assert cuts(agent, replayed=False)
        assert not cuts(agent.runs("tail /tmp/out-1.txt", "x\n"), replayed=False)

    def test_a_cap_that_hid_only_dependencies_is_harmless(self, tree):
        root = tree({"app.js": "pad()\n", "node_modules/x.js": numbered("pad({})", 200)})
        assert not cuts(Agent(root).greps("pad"))

    @pytest.mark.parametrize("harness", HARNESSES)
    def test_a_flood_is_noticed_under_every_harness(self, tree, harness):
        root = tree({f"f{n:03}.txt": numbered("flood {} " + "x" * 90, 6) for n in range(260)})
        for agent in (
            Agent(root, harness).greps("flood"),
            Agent(root, harness).runs("rg -n --sort path flood ."),
        ):
            assert [finding.cause for finding in cuts(agent)] == ["cap"]


class TestEmpty:
    def test_an_ignored_match_that_the_agent_never_learned_of(self, shop):
        agent = Agent(shop).greps("def lookup_tax")
        assert not agent.audit_of_log().findings
        top = agent.audit().top
        assert (top.kind, top.severity, top.target) == ("false-empty", "note", "gen/tax.py:2")

    def test_another_letter_case_may_have_been_meant(self, shop):
        assert not Agent(shop).greps("APPLY_COUPON").audit().findings

    def test_a_search_that_read_an_empty_pipe(self, shop):
        top = Agent(shop, "kimi-code").runs("rg -n late_fee", exit_code=1).audit().top
        assert (top.cause, top.target) == ("arguments", "src/long.py:2501")


class TestReads:
    def test_an_offset_that_counts_from_zero(self, shop):
        agent = Agent(shop, "qwen-code").greps("def apply_coupon")
        agent.calls("read_file", {"file_path": f"{shop}/src/cart.py", "offset": 30, "limit": 1})
        assert brief(agent.audit_of_log()) == [("off-by-one", 2, "log", "src/cart.py:30")]
        assert agent.audit().top.severity == "note"
        assert not agent.reads("src/cart.py").audit().findings

    @pytest.mark.parametrize("harness", HARNESSES)
    def test_a_search_a_read_around_the_hit_and_an_edit_are_healthy(self, shop, harness):
        agent = Agent(shop, harness).hears("Fix late_fee.").greps("late_fee", path="src")
        agent.reads("src/long.py", offset=2490, limit=10).reads("src/cart.py")
        audit = agent.writes("src/long.py").says("Done. I found no other problems.").audit()
        assert (audit.findings, audit.progress) == ((), "replayed 3 of 3")
        assert [replay.difference for replay in audit.replays.values()] == [None] * 3

    def test_a_read_that_the_tool_cut(self, shop):
        agent = Agent(shop).reads("src/long.py").reads("src/cart.py")
        assert brief(agent.audit_of_log()) == [("partial-read", 1, "log", "src/long.py:2001")]
        assert not agent.reads("src/long.py", offset=2001).audit().findings

    def test_a_range_that_the_agent_chose_is_no_cut(self, shop):
        assert not cuts(Agent(shop).reads("src/long.py", limit=20))

    @pytest.mark.parametrize(("harness", "count"), [("qwen-code", 1), ("opencode", 0)])
    def test_an_edit_after_only_a_hit_where_that_passes_for_a_read(self, shop, harness, count):
        agent = Agent(shop, harness).greps("apply_coupon").writes("src/cart.py")
        audit = agent.writes("src/new.py").audit_of_log()
        assert brief(audit) == [("blind-edit", 2, "log", "src/cart.py:30")] * count

    def test_but_not_after_a_real_read(self, shop):
        agent = Agent(shop, "qwen-code").greps("apply_coupon").reads("src/cart.py")
        assert not agent.writes("src/cart.py").audit().findings

    def test_a_read_from_the_line_after_a_match_is_meant_where_offsets_count_from_one(self, shop):
        agent = Agent(shop).greps("def apply_coupon").reads("src/cart.py", offset=31, limit=1)
        assert not agent.audit().findings
