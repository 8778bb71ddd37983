import pytest

from grepglass.search.errors import GrepglassError
from grepglass.search.sessions.auditor import Auditor

from support.logs import CWD
from support.sessions import Agent

pytestmark = pytest.mark.ripgrep


@pytest.fixture
def agent(shop):
    agent = Agent(shop).reads("src/cart.py", offset=2, limit=4).greps("apply_coupon")
    return agent.reads("src/cart.py", offset=6, limit=2).greps("issue_refund").greps("zzz")


class TestPlaces:
    def test_ranges_join_reads_and_hits(self, agent):
        seen = agent.audit_of_log().seen
        assert seen.of("src/cart.py").ranges == [(2, 7), (30, 30)]
        assert seen.of("gen/tax.py").ranges == []

    def test_a_seen_line_by_any_spelling(self, agent, shop):
        for path in ("./src/cart.py", f"{CWD}/src/cart.py", f"{shop}/src/cart.py"):
            inquiry = agent.audit().target(f"{path}:6")
            assert inquiry.sentence == "The agent saw src/cart.py:6, first in call 3."

    def test_a_place_as_a_compiler_prints_it(self, agent):
        assert agent.audit().target("src/cart.py:6:2:").line == 6

    def test_a_folder(self, agent):
        answer = agent.audit().target("src/")
        assert answer.seen
        assert answer.sentence == "The agent saw some of 2 files in src/, which has 4."

    def test_a_file_that_the_user_mentioned_may_have_been_sent_unlogged(self, shop):
        agent = Agent(shop).hears("Tidy @src/cart.py, please.").reads("src/cart.py", limit=1)
        places = ("src/cart.py:1", "src/cart.py:2", "src/long.py")
        states = [answer.state for answer in map(agent.audit().target, places)]
        assert states == ["in-context", "unknown", "never"]

    def test_on_windows_a_read_in_another_letter_case_counts(self, shop):
        path = "C:\\shop\\Src\\Refunds.py"
        reply = Agent(shop).reads("src/refunds.py").session.calls[0].text
        reply = reply.replace(f"{CWD}/src/refunds.py", path)
        agent = Agent(shop, cwd="C:\\shop").calls("read", {"filePath": path}, reply, cwd="C:\\shop")
        assert agent.audit().target("src/refunds.py:1").seen

    def test_an_unknown_program_may_print_a_path_with_backslashes(self, shop):
        printed = "src\\refunds.py:1:def issue_refund(order):\n"
        agent = Agent(shop).runs("cmd /c findstr /s /n issue *.py", printed)
        assert agent.audit().target("src/refunds.py:1").seen

    def test_a_line_that_has_moved_is_known_by_its_text(self, agent, shop):
        file = shop / "src/cart.py"
        file.write_text("import tax\n" + file.read_text())
        auditor = agent.auditor()
        assert auditor.finished().target("src/cart.py:31").sentence == (
            "The agent saw src/cart.py:31, first in call 2, where it was line 30."
        )
        unseen = auditor.finished().target("src/cart.py:2")
        assert (unseen.seen, unseen.ranges) == (False, [(3, 8), (31, 31)])

    def test_new_text_at_a_number_that_was_shown_is_not_seen(self, agent, shop):
        file = shop / "src/cart.py"
        file.write_text(file.read_text().replace("apply_coupon", "use_voucher"))
        assert not agent.audit().target("src/cart.py:30").seen

    def test_the_closest_call_with_its_cause_and_remedy(self, agent):
        (near,) = agent.audit().target("src/refunds.py:1").closest
        assert (near.call.number, near.explanation.cause) == (4, "cap")
        assert near.explanation.remedy is not None

    def test_a_hit_on_the_next_line_is_closer_than_a_distant_read(self, agent):
        closest = agent.audit().target("src/cart.py:31").closest
        assert [near.call.number for near in closest] == [2, 3, 1]
        assert closest[1].explanation.sentence.endswith("It showed lines 6-7, 24 lines away.")

    def test_a_read_that_was_refused(self, tree):
        agent = Agent(tree({"a.bin": "x\0y\n"})).reads("a.bin")
        (near,) = agent.audit().target("a.bin").closest
        assert near.explanation.cause == "binary"

    def test_with_no_tree_the_nearest_read_comes_first(self, agent):
        inquiry = Auditor(agent.session).finished().target("src/cart.py:9")
        assert [near.call.number for near in inquiry.closest] == [3, 1, 2, 4]
        assert inquiry.closest[0].explanation.sentence == "It showed lines 6-7, 2 lines away."

    def test_a_reply_that_cannot_be_read_is_unknown_until_the_file_tells(self, shop):
        script = "python -c \"print(open('src/cart.py').readlines()[-1])\""
        agent = Agent(shop).runs(script, "    return lookup_tax(cart)\n")
        assert Auditor(agent.session).finished().target("src/cart.py:31").sentence == (
            "Whether the agent saw src/cart.py:31 is unknown. It may be in call 1,"
            " which cannot be read as that file's lines."
        )
        assert agent.audit().target("src/cart.py:31").seen
        assert "never saw" in agent.audit().target("src/cart.py:30").sentence

    def test_a_failed_search_is_explained_by_its_error(self, shop):
        reply = "zsh:1: no matches found: --include=*.py"
        agent = Agent(shop, shell="zsh").runs("grep -r late_fee --include=*.py .", reply)
        (near,) = agent.audit().target("src/long.py:2501").closest
        assert near.explanation.cause == "quoting"
        assert "which stops a command in zsh" in near.explanation.sentence

    @pytest.mark.parametrize("target", ["nope.py:1", "src/nope.py"])
    def test_a_file_that_is_not_there(self, agent, target):
        assert "there is no file" in agent.audit().target(target).sentence

    @pytest.mark.parametrize("target", ["src/cart.py:0", " ", "src/cart.py:2-4", "# 2\n# 3"])
    def test_a_bad_target(self, agent, target):
        with pytest.raises(GrepglassError, match="count from 1"):
            agent.audit().target(target)


class TestText:
    def test_text_that_a_search_returned(self, agent):
        assert agent.audit().target("apply_coupon").sentence == (
            "One place holds “apply_coupon”. The agent saw src/cart.py:30, first in call 2."
        )
        assert agent.audit_of_log().target("apply_coupon").sentence == (
            "The agent saw “apply_coupon”, first in call 2, at src/cart.py:30."
        )

    def test_every_place_is_counted_and_the_unseen_come_first(self, agent):
        answer = agent.reads("src/cart.py", offset=31).audit().target("lookup_tax")
        assert answer.sentence == "The agent saw 1 of the 2 places that hold “lookup_tax”."
        assert [(p.path, p.line, p.state.seen) for p in answer.places] == [
            ("gen/tax.py", 2, "never"),
            ("src/cart.py", 31, "in-context"),
        ]

    def test_text_that_a_cap_hid(self, agent):
        inquiry = agent.audit().target("def issue_refund")
        assert inquiry.sentence == (
            "One place holds “def issue_refund”. The agent never saw src/refunds.py:1."
        )
        assert [(near.call.number, near.explanation.cause) for near in inquiry.closest] == [
            (4, "cap")
        ]

    def test_text_that_was_only_searched_for(self, agent):
        inquiry = agent.audit().target("zzz")
        assert inquiry.sentence == "The agent never saw “zzz”. No file held it either."
