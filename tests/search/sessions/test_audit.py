import os
from dataclasses import replace

import pytest

from grepglass.search.cancel import Cancelled, CancelToken
from grepglass.search.explain.explanation import why
from grepglass.search.logs.session import VariantHint
from grepglass.search.model import Row
from grepglass.search.sessions.auditor import Auditor

from support.logs import CWD, START
from support.sessions import SHOP, Agent
from support.trees import numbered

pytestmark = pytest.mark.ripgrep


@pytest.fixture
def shop(tree):
    return tree(SHOP, git=True)


def places(rows):
    return [(row.path, row.line) for row in rows]


def opened(agent):
    auditor = agent.auditor()
    return auditor.finished().open_call(auditor.audit.calls[0])


class TestOpening:
    @pytest.mark.parametrize("numbers", [True, False])
    def test_the_log_decides_who_survived_and_the_counts_add_up(self, tree, numbers):
        root = tree({name: numbered("hit {}", 4) for name in ("a.py", "b.py", "c.py")})
        logged = [("c.py", 1), ("c.py", 2), ("c.py", 3), ("c.py", 4), ("a.py", 1)]
        text = "".join(f"./{path}:{f'{n}:' * numbers}hit {n}\n" for path, n in logged)
        agent = Agent(root).runs(f"rg {'-n' * numbers} hit . | head -5", text)
        view = opened(agent)
        reply = view.reply
        assert (reply.text, places(reply.rows), reply.hidden) == (text, logged, {"cap": 7})
        (group,) = reply.groups
        hidden = places(group.rows())
        assert len({*hidden, *logged}) == 12
        assert [places(group.rows(n, 1))[0] for n in range(7)] == hidden
        assert group.files() == {"a.py": 3, "b.py": 4}
        assert (group.holds("a.py", 2), group.holds("c.py", 2)) == (True, False)
        assert why(view.engine, view.call, "a.py:2", reply).cause == "cap"
        assert agent.audit().replays[1].difference.reason == "order"

    def test_with_no_tree_the_counts_are_unknown(self, shop):
        auditor = Auditor(Agent(shop).greps("apply_coupon").session)
        view = auditor.finished().open_call(auditor.audit.calls[0])
        assert places(view.reply.rows) == [("src/cart.py", 30)]
        assert (view.engine, view.reply.hidden, view.reply.total) == (None, None, None)

    def test_its_tokens_are_those_that_the_audit_gives(self, shop):
        audit = Agent(shop).greps("apply_coupon").audit_of_log()
        (call,) = audit.calls
        assert audit.open_call(call).reply.tokens == audit.context.cost_of(call).tokens > 0

    def test_a_call_made_in_a_subfolder_stands_alone(self, shop):
        text = "cart.py:30:def apply_coupon(cart):\n"
        view = opened(Agent(shop, "pi").runs("rg -n apply_coupon .", text, cwd=f"{CWD}/src"))
        assert places(view.engine.call(view.call).rows) == [("src/cart.py", 30)]
        assert view.caption.endswith("replay agrees.")


class TestDifferences:
    def test_files_that_changed(self, shop):
        agent = Agent(shop).greps("apply_coupon")
        (shop / "src/cart.py").write_text("def apply_coupon(cart):\n")
        os.utime(shop / "src/cart.py", (START + 9,) * 2)
        audit = agent.audit()
        difference = audit.replays[1].difference
        assert (difference.reason, audit.findings) == ("files-changed", ())
        assert difference.only_in_log == ("src/cart.py:30",)
        assert difference.only_in_replay == ("src/cart.py:1",)


class TestVariants:
    def test_it_is_assumed_unless_the_log_shows_it(self, shop):
        assert str(Agent(shop, "hermes").audit_of_log().variant) == "hermes (assumed)"
        hint = VariantHint(("codex.unknown-model",), "the model was m")
        variant = Agent(shop, "codex", variant=hint).audit_of_log().variant
        assert str(variant) == "codex.unknown-model (the model was m)"

    def test_replay_tells_variants_apart_by_their_results(self, shop):
        audit = Agent(shop, "hermes.no-ripgrep").greps("def lookup_tax", path=str(shop)).audit()
        variant = audit.variant_of(audit.calls[0])
        assert (variant.profile.name, variant.is_assumed) == ("hermes.no-ripgrep", False)


class TestProgress:
    def test_what_cannot_be_replayed_is_counted_with_its_reason(self, shop):
        agent = Agent(shop).greps("late_fee").runs("make test", "ok").runs("awk 1 a.py", "x\n")
        audit = agent.calls("read", {"filePath": "/elsewhere/a.py"}, "?").audit()
        assert (len(audit.calls), audit.progress) == (4, "replayed 1 of 3")
        assert "/elsewhere/a.py: outside the allowed roots" in audit.refusals

    def test_cancelling_keeps_what_was_done(self, shop):
        auditor, cancel = Agent(shop).greps("a").greps("b").auditor(), CancelToken()
        snapshots = auditor.replay(cancel)
        first = next(audit for audit in snapshots if audit.replays)
        cancel.cancel()
        with pytest.raises(Cancelled):
            next(snapshots)
        assert auditor.finished().replays[1] is first.replays[1]
        assert (first.replayed, auditor.audit.replayed) == (1, 2)

    def test_a_growing_session_replays_only_what_is_new(self, shop):
        agent = Agent(shop).greps("late_fee").greps("def lookup_tax")
        waiting = replace(agent.events[1], text=None)
        auditor = Agent(shop).auditor()
        auditor.update(replace(agent.session, timeline=(agent.events[0], waiting)))
        before = auditor.finished()
        auditor.update(agent.session)
        after = auditor.finished()
        assert (before.replayed, after.replayed, after.top.target) == (1, 2, "gen/tax.py:2")
        assert after.replays[1] is before.replays[1]


def test_on_the_wrong_tree_no_findings_is_not_healthy(shop):
    agent = Agent(shop).reads("src/cart.py").reads("src/refunds.py")
    assert agent.audit().caveats == []
    assert agent.audit_of_log().caveats == ["2 could not be replayed"]
    (shop / "src/cart.py").unlink()
    audit = agent.audit()
    assert audit.replays[1].difference.sentence.endswith("; this tree lacks src/cart.py.")
    assert audit.caveats == ["1 did not agree with the log"]


def test_a_ranking_that_differs_is_put_down_to_the_index(shop):
    by_meaning = (Row(f"{CWD}/src/refunds.py", 1),)
    agent = Agent(shop, "default").calls("file_search", {"query": "money"}, "…", rows=by_meaning)
    assert "semantic index" in agent.audit().replays[1].difference.sentence
