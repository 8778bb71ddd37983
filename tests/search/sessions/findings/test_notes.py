import pytest

from grepglass.search.logs.session import Spill
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.reports.wording import describe

from support.sessions import HARNESSES, Agent, brief
from support.trees import numbered

pytestmark = pytest.mark.ripgrep


class TestCaps:
    def test_thread_order_is_known_from_the_log_where_several_files_matched(self, tree):
        root = tree({f"f{n}.py": numbered("hit {}", 60) for n in range(3)})
        assert brief(Agent(root).greps("hit").audit_of_log())[1] == ("order-varies", 1, "log", None)

    def test_a_capped_survey_is_only_a_note(self, tree):
        root = tree({"a.py": numbered("def handle_{}():", 130)})
        top = Agent(root).greps("def handle").audit().top
        assert top.severity == "note"
        assert describe(top).startswith("The agent got 100 of 130 matching lines, and the search")

    def test_a_notice_sent_beside_a_read_is_a_notice(self, tree):
        root = tree({"a.py": numbered("value_{} = " + "1 + " * 20 + "1", 2500)})
        agent = Agent(root, "claude-code").reads("a.py", facts={"notice": "[Truncated]"})
        assert [found[:3] for found in brief(agent.audit_of_log())] == [("partial-read", 1, "log")]
        assert "no notice" not in describe(agent.audit().top)

    def test_a_cap_with_no_notice(self, shop):
        agent = Agent(shop, "hermes").greps("issue_refund")
        assert brief(agent.audit_of_log()) == [("silent-cap", 1, "log", None)]
        assert brief(agent.audit())[0] == ("silent-cap", 1, "log", "src/refunds.py:1")

    def test_a_result_that_only_fills_the_cap_is_cleared_by_replay(self, tree):
        agent = Agent(tree({"a.py": numbered("hit {}", 50)}), "hermes").greps("hit")
        assert agent.audit_of_log().findings
        assert not agent.audit().findings

    @pytest.mark.parametrize(
        "then", [{"pattern": "def issue_refund"}, {"pattern": "issue_refund", "glob": "ref*.py"}]
    )
    def test_narrowing_is_healthy(self, shop, then):
        agent = Agent(shop).greps("issue_refund").greps(**then)
        assert not agent.audit_of_log().findings
        assert not agent.audit().findings

    def test_paging_to_the_end_is_healthy_and_stopping_short_is_not(self, shop):
        agent = Agent(shop, "hermes").greps("issue_refund").greps("issue_refund", offset=50)
        assert brief(agent.audit())[0][:2] == ("silent-cap", 2)
        assert not agent.greps("issue_refund", offset=100).audit().findings

    def test_asking_again_is_no_recovery_and_has_one_note(self, shop):
        again = Agent(shop).greps("issue_refund").greps("issue_refund")
        assert [kind for kind, *_ in brief(again.audit_of_log())] == ["capped"]

    def test_the_agents_own_limit_is_no_fault(self, shop):
        agent = Agent(shop, "codex").runs("rg -n issue_refund --sort path src | head -5")
        assert not agent.runs("sed -n 1,200p src/long.py").audit().findings

    def test_a_listing_is_narrowed_by_another_and_not_by_any_search(self, tree):
        root = tree({f"lib/m{n}.py": "x\n" for n in range(520)})
        agent = Agent(root, "claude-code").asks(ToolKind.FIND, pattern="**/*.py").greps("zzz")
        assert brief(agent.audit_of_log()) == [("capped", 1, "log", None)]
        assert not agent.asks(ToolKind.FIND, pattern="**/m19*.py").audit_of_log().findings

    def test_opening_the_spill_file_continues_it(self, shop):
        spill = Spill("/tmp/out-1.txt", lambda: None)
        agent = Agent(shop).asks(ToolKind.GREP, facts={"spill": spill}, pattern="issue_refund")
        assert agent.audit_of_log().findings
        assert not agent.runs("tail /tmp/out-1.txt", "x\n").audit_of_log().findings

    def test_a_cap_that_hid_only_dependencies_is_harmless(self, tree):
        root = tree({"app.js": "pad()\n", "node_modules/x.js": numbered("pad({})", 200)})
        assert not Agent(root).greps("pad").audit().findings

    @pytest.mark.parametrize("harness", HARNESSES)
    def test_a_flood_is_noticed_under_every_harness(self, tree, harness):
        root = tree({f"f{n:03}.txt": numbered("flood {} " + "x" * 90, 6) for n in range(260)})
        for agent in (
            Agent(root, harness).greps("flood"),
            Agent(root, harness).runs("rg -n --sort path flood ."),
        ):
            (call,) = agent.audit_of_log().calls
            assert call.says_capped == call.parsed.says_capped
            top = agent.audit().top
            assert (top and top.cause) == "cap"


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
        assert agent.says("It is not there.").audit().top.severity == "misled"
        assert not agent.reads("src/cart.py").audit().findings

    @pytest.mark.parametrize("harness", HARNESSES)
    def test_a_search_a_read_around_the_hit_and_an_edit_are_healthy(self, shop, harness):
        agent = Agent(shop, harness).hears("Fix late_fee.").greps("late_fee", path="src")
        agent.reads("src/long.py", offset=2490, limit=10).reads("src/cart.py")
        audit = agent.writes("src/long.py").says("Done. I found no other problems.").audit()
        assert (audit.findings, audit.progress) == ((), "replayed 3 of 3")
        assert [replay.difference for replay in audit.replays.values()] == [None] * 3

    def test_a_read_that_the_tool_cut(self, shop):
        agent = Agent(shop).reads("src/long.py")
        assert brief(agent.audit_of_log()) == [("partial-read", 1, "log", "src/long.py:2001")]
        assert not agent.reads("src/long.py", offset=2001).audit().findings

    def test_an_edit_after_only_a_hit(self, shop):
        agent = Agent(shop).greps("apply_coupon").writes("src/cart.py").writes("src/cart.py")
        agent.writes("src/new.py")
        assert brief(agent.audit_of_log()) == [("blind-edit", 2, "log", "src/cart.py:30")]

    def test_but_not_where_a_reply_that_we_cannot_parse_may_have_shown_more(self, shop):
        agent = Agent(shop).greps("apply_coupon")
        agent.runs("for f in cart.py; do grep -A9 coupon src/$f; done").writes("src/cart.py")
        assert not agent.audit_of_log().findings

    def test_the_grep_that_showed_most_of_an_edited_file_is_named(self, shop):
        agent = Agent(shop).greps("apply_coupon").runs("rg -l apply_coupon").writes("src/cart.py")
        assert [each.related_call for each in agent.audit_of_log().findings] == [1]
