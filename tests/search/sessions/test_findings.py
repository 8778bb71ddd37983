import os

import pytest

from grepglass.search.harnesses.registry import built_in_profiles
from grepglass.search.logs.session import Spill
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.reports.wording import describe

from support.logs import START
from support.sessions import SHOP, Agent, brief
from support.trees import numbered

pytestmark = pytest.mark.ripgrep

HARNESSES = [p.name for p in built_in_profiles() if "." not in p.name and p.name != "default"]
DENIAL = "`issue_refund` is not defined anywhere in this repo."


@pytest.fixture
def shop(tree):
    return tree(SHOP, git=True)


class TestCaps:
    def test_the_log_alone_shows_a_cap_and_replay_adds_what_it_hid(self, shop):
        agent = Agent(shop).greps("issue_refund").says(DENIAL)
        assert brief(agent.audit_of_log()) == [("capped", 1, "log", None)]
        audit = agent.audit()
        assert brief(audit) == [
            ("capped", 1, "log", "src/refunds.py:1"),
            ("order-varies", 1, "replay", "src/refunds.py:1"),
        ]
        assert describe(audit.top) == (
            "The agent got 100 of 101 matching lines, and never saw src/refunds.py:1."
            " Thread order chose which results it got."
        )
        assert DENIAL in audit.top.claim

    def test_thread_order_is_known_from_the_log_where_several_files_matched(self, tree):
        root = tree({f"f{n}.py": numbered("hit {}", 60) for n in range(3)})
        assert brief(Agent(root).greps("hit").audit_of_log())[1] == ("order-varies", 1, "log", None)

    def test_one_more_definition_among_many_is_no_clue(self, tree):
        root = tree({"a.py": numbered("def handle_{}():", 130)})
        top = Agent(root).greps("def handle").audit().top
        assert top.claim == ""
        assert describe(top).endswith("it missed a.py:101, for one.")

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

    def test_asking_again_or_after_the_denial_is_no_recovery(self, shop):
        again = Agent(shop).greps("issue_refund").greps("issue_refund")
        assert [kind for kind, *_ in brief(again.audit_of_log())] == ["capped"]
        late = Agent(shop).greps("issue_refund").says(DENIAL).hears("It is!")
        assert late.greps("def issue_refund").audit().top.target == "src/refunds.py:1"

    def test_narrowing_that_still_missed_what_was_denied(self, shop):
        agent = Agent(shop).greps("issue_refund").greps(r"issue_refund\(7\)").says(DENIAL)
        assert brief(agent.audit())[0] == ("capped", 1, "log", "src/refunds.py:1")

    def test_the_denials_words_pick_the_file_from_a_capped_listing(self, tree):
        names = [f"steps/{n:03}_{'refund' if n == 120 else 'tweak'}.py" for n in range(130)]
        agent = Agent(tree(dict.fromkeys(names, ""))).asks(ToolKind.FIND, pattern="steps/*.py")
        agent.says("There is no refund among the steps.")
        assert agent.audit().top.target == "steps/120_refund.py"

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

    def test_head_is_deliberate_until_the_agent_concludes_from_it(self, shop):
        agent = Agent(shop, "codex").runs("rg -n issue_refund --sort path src | head -5")
        assert not agent.audit().findings
        agent.says(DENIAL)
        assert "own limit, and never saw src/refunds.py:1" in describe(agent.audit().top)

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
            assert call.says_capped == call.reading.says_capped
            top = agent.audit().top
            assert (top and top.cause) == "cap"


class TestEmpty:
    @pytest.mark.parametrize("harness", HARNESSES)
    def test_an_ignored_match(self, shop, harness):
        agent = Agent(shop, harness).runs("rg -n 'def lookup_tax' .")
        assert not agent.audit_of_log().findings
        top = agent.audit().top
        assert (top.kind, top.target, top.cause) == ("false-empty", "gen/tax.py:2", "ignored")
        assert describe(top).endswith("is ignored by .gitignore:1 gen/.")

    def test_a_true_absence_is_healthy(self, shop):
        agent = Agent(shop).greps("gift_card").says("There is no gift_card code.")
        assert not agent.audit().findings

    def test_what_the_agent_then_wrote_itself_was_a_true_absence(self, shop):
        agent = Agent(shop).greps("gift_card").says("No such function: gift_card.")
        (shop / "src/gift.py").write_text("def gift_card():\n")
        os.utime(shop / "src/gift.py", (START + 5,) * 2)
        assert not agent.writes("src/gift.py", "def gift_card():\n").audit().findings

    def test_a_match_that_a_later_call_showed_only_wasted_the_call(self, shop):
        top = Agent(shop).greps("def lookup_tax").reads("gen/tax.py").audit().top
        assert (top.severity, top.fault, top.related_call) == ("wasted", "hidden-files", 2)

    def test_case_counts_only_with_a_denial(self, shop):
        agent = Agent(shop).greps("APPLY_COUPON")
        assert not agent.audit().findings
        top = agent.says("I couldn't find APPLY_COUPON.").audit().top
        assert (
            describe(top) == "The reply was empty because the letter case differs: "
            "src/cart.py:30 matches if case is ignored."
        )

    def test_a_search_that_read_an_empty_pipe(self, shop):
        top = Agent(shop, "kimi-code").runs("rg -n late_fee", exit_code=1).audit().top
        assert (top.cause, top.target) == ("arguments", "src/long.py:2501")

    def test_a_pattern_in_the_wrong_dialect(self, shop):
        top = Agent(shop, "codex").runs("grep -rn 'apply_coupon|zzz' src").audit().top
        assert (top.cause, top.target) == ("dialect", "src/cart.py:30")

    def test_the_log_alone_shows_it_if_a_later_call_does(self, shop):
        agent = Agent(shop).greps("def lookup_tax").says("lookup_tax doesn't exist.")
        agent.hears("Look in gen.").reads("gen/tax.py")
        assert brief(agent.audit_of_log()) == [("false-empty", 1, "log", "gen/tax.py:2")]

    def test_uses_were_shown_but_the_denied_definition_is_ignored(self, shop):
        agent = Agent(shop).greps("lookup_tax")
        assert not agent.audit().findings
        agent.says("lookup_tax is called but never defined.")
        assert brief(agent.audit()) == [("out-of-scope", 1, "replay", "gen/tax.py:2")]

    def test_a_newer_match_may_not_have_existed_and_never_ranks_first(self, shop):
        agent = Agent(shop).greps("def lookup_tax").says("There is no lookup_tax.")
        os.utime(shop / "gen/tax.py", (START + 60,) * 2)
        assert agent.audit().top is None
        first, last = agent.hears("Next.").greps("left_pad").audit().findings
        assert (first.call, last.call, last.may_not_have_existed) == (2, 1, True)


class TestFailures:
    def test_a_bad_pattern_behind_a_pipe(self, shop):
        agent = Agent(shop, "codex").runs("rg 'late_fee(' 2>/dev/null | head")
        assert brief(agent.audit()) == [("silent-failure", 1, "replay", "src/long.py:2501")]
        assert "unclosed group" in describe(agent.audit().top)
        assert agent.runs("rg -F 'late_fee('").audit().top.kind == "retried"

    def test_the_logged_status_shows_it_with_no_tree(self, shop):
        agent = Agent(shop).runs("rg 'late_fee(' . 2>/dev/null", exit_code=2)
        assert brief(agent.audit_of_log()) == [("silent-failure", 1, "log", None)]

    @pytest.mark.parametrize("command", ["ls docs", "ls docs 2>/dev/null"])
    def test_a_probe_is_healthy(self, shop, command):
        assert not Agent(shop).runs(command, exit_code=2).audit().findings


class TestReads:
    def test_an_offset_that_counts_from_zero(self, shop):
        agent = Agent(shop, "qwen-code").greps("def apply_coupon")
        agent.calls("read_file", {"file_path": f"{shop}/src/cart.py", "offset": 30, "limit": 1})
        assert brief(agent.audit_of_log()) == [("off-by-one", 2, "log", "src/cart.py:30")]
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

    def test_a_chosen_range_counts_once_what_lies_past_it_is_denied(self, shop):
        agent = Agent(shop, "codex").hears("Where is late_fee?").runs("sed -n 1,200p src/long.py")
        assert not agent.audit().findings
        top = agent.says("It doesn't exist.").audit().top
        assert describe(top) == (
            "The agent got lines 1-200 of 2,502 in src/long.py, and never saw line 2501."
        )

    def test_an_edit_after_only_a_hit(self, shop):
        agent = Agent(shop).greps("apply_coupon").writes("src/cart.py").writes("src/cart.py")
        agent.writes("src/new.py")
        assert brief(agent.audit_of_log()) == [("blind-edit", 2, "log", "src/cart.py:30")]


def test_the_call_that_led_to_the_denial_ranks_first(shop):
    agent = Agent(shop).greps("left_pad").reads("src/long.py").greps("def lookup_tax")
    agent.greps("issue_refund").says("I could not find `lookup_tax`, so I will add it.")
    audit = agent.writes("src/tax.py", "def lookup_tax(region):\n").audit()
    assert [number for _, number, *_ in brief(audit)] == [3, 1, 4, 2, 4]
