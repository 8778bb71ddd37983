import pytest

from grepglass.search.logs.session import Compaction
from grepglass.search.sessions import review_of

pytestmark = pytest.mark.ripgrep

CALLER = "from shop import issue_refund\nissue_refund({})\n"
SHOP = {"shop.py": "def issue_refund(order):\n    return 1\n"} | {
    f"jobs/j{n}.py": CALLER.format(n) for n in range(2)
}
TEST = "import shop\n\ndef test_it():\n    paid = shop.issue_refund(1)\n    assert paid == 1\n"
FAILURE = "tests/test_a.py:5: AssertionError\n1 failed\n"


def renames(agent):
    agent.edits("shop.py", "issue_refund", "refund_order")
    return agent.writes("jobs/j0.py", CALLER.format(0).replace("issue_refund", "refund_order"))


def brief(agent):
    return [(f.severity, f.call, f.cause, f.target) for f in agent.findings("left-behind")]


class TestAtTheEndOfATurn:
    def test_a_use_that_the_agents_own_head_cut(self, coder):
        agent = renames(coder(SHOP).does("rg -n --sort path issue_refund . | head -2"))
        assert brief(agent) == []
        audit = agent.says("Done.").audit()
        (finding,) = audit.findings
        assert (finding.severity, finding.call, finding.target) == ("misled", 1, "jobs/j1.py:1")
        assert finding.sentence == (
            "Call 2 renamed issue_refund to refund_order. When the turn ended, jobs/j1.py:1 still"
            " named it. The agent had never seen that line. Call 1 matched it, but head -n 2 cut it"
            " off."
        )
        assert review_of(audit).sentences[1:] == (
            "It renamed issue_refund to refund_order, and left behind a use at jobs/j1.py:1, which"
            " its search had missed.",
            "It never saw 2 of the 4 uses of what it changed.",
        )

    @pytest.mark.parametrize(
        ("search", "severity", "cause"),
        [
            ("rg -n issue_refund shop.py jobs/j0.py", "note", None),
            ("rg -n 'def issue_refund' .", "note", None),
            ("rg -n issue_refund . -g '!j1.py'", "note", None),
            ("rg -l issue_refund .", "note", None),
            ("rg -n issue_refund .", "note", None),
            ("rg -n other_name .", "note", None),
            ("rg -n issue_refund . -g 's*.py'", "misled", "glob"),
            (r"rg -n 'shop\.issue_refund' .", "misled", "no-match"),
        ],
    )
    def test_only_a_search_for_its_uses_can_mislead(self, coder, search, severity, cause):
        ((got, _, reason, _),) = brief(renames(coder(SHOP).does(search)).says("Done."))
        assert (got, reason) == (severity, cause)

    def test_a_line_that_it_once_had_is_a_note_with_the_closest_search(self, coder):
        agent = coder(SHOP).reads("jobs/j1.py")
        agent.events.append(Compaction())
        renames(agent.does("rg -n --sort path issue_refund . | head -2")).says("Done.")
        assert brief(agent) == [("note", 2, "cap", "jobs/j1.py:1")]

    @pytest.mark.parametrize(
        ("search", "says_so"), [("other", True), ("'def issue_refund'", False)]
    )
    def test_it_says_that_there_was_no_search_only_if_there_was_none(self, coder, search, says_so):
        (finding,) = (
            renames(coder(SHOP).does(f"rg -n {search} .")).says("Done.").findings("left-behind")
        )
        assert ("had not searched" in finding.sentence) == says_so

    def test_it_stands_even_if_a_later_turn_mends_it(self, coder):
        agent = renames(coder(SHOP)).says("Done.").hears("You missed one.")
        assert brief(agent.does("rm jobs/j1.py").says("Done.")) == [
            ("note", 1, None, "jobs/j1.py:1")
        ]

    def test_a_turn_that_the_user_stopped_did_not_end(self, coder):
        assert brief(renames(coder(SHOP)).hears("Stop.").says("Stopped.")) == []

    def test_a_script_may_have_mended_it(self, coder):
        agent = renames(coder(SHOP)).does(
            "for f in jobs/*.py; do perl -pi -e s/issue_refund/x/ $f; done"
        )
        assert brief(agent.says("Done.")) == []

    def test_a_document_is_a_note_and_a_comment_is_nothing(self, coder):
        files = {"shop.py": SHOP["shop.py"], ".a.md": "issue_refund\n", ".b.py": "# issue_refund\n"}
        agent = coder(files).does("rg -n issue_refund .").edits("shop.py", "issue_refund", "x")
        assert brief(agent.says("Done.")) == [("note", 1, "dotfile", ".a.md:1")]

    def test_a_method_with_a_namesake_is_not_certain(self, coder):
        method = "class {}:\n    def add_item(self): pass\n".format
        files = {"cart.py": method("Cart"), "bag.py": method("Bag"), "a.py": "Cart().add_item()\n"}
        agent = coder(files).edits("cart.py", "add_item", "add").says("Done.")
        assert (agent.to_check(), brief(agent)) == (["a.py:1"], [])


class TestWhenABuildFails:
    @pytest.fixture
    def agent(self, coder):
        return coder(SHOP | {"tests/test_a.py": TEST})

    @pytest.mark.parametrize(
        ("output", "exit_code", "count"),
        [
            ("\x1b[1mjobs/j1.py\x1b[0m:2: error: Too few arguments\n", 1, 1),
            ("j1.py:2:1: E999 issue_refund\n", 1, 1),
            ("jobs/j1.py:2: note it\n", 0, 0),
            ("jobs/j1.py:2:1: warning: old call\nerror: no\n", 1, 0),
            ("warning: old call\n --> jobs/j1.py:2:1\nerror: no\n", 1, 0),
            ("jobs/j1.py:1:1: error: unsorted import\n", 1, 0),
            (".venv/lib/jobs/j1.py:2: error: no\n", 1, 0),
            ("jobs/j1.py:99: error: no\n", 1, 0),
        ],
    )
    def test_which_output_is_a_failure_there(self, agent, output, exit_code, count):
        agent.edits("shop.py", "(order)", "(order, why)").builds(output, exit_code)
        assert len(brief(agent)) == count

    def test_a_line_that_the_agent_had_edited_since_is_its_own_mistake(self, agent):
        agent.edits("shop.py", "(order)", "(order, why)").edits("jobs/j1.py", "(1)", "(2)")
        assert brief(agent.builds("jobs/j1.py:2:1: error: issue_refund\n")) == []

    def test_a_line_that_was_failing_before(self, agent):
        error = "jobs/j1.py:2:1: error: issue_refund\n"
        assert brief(agent.builds(error).edits("shop.py", "(order)", "(a, b)").builds(error)) == []

    def test_a_frame_that_a_trace_only_passed_through(self, agent):
        agent.edits("shop.py", "(order)", "(order, why=1)")
        assert brief(agent.builds('Traceback\n  File "jobs/j1.py", line 2, in <module>\n')) == []

    def test_a_test_that_uses_a_function_whose_body_changed(self, agent):
        agent.does("rg -n --sort path issue_refund . | head -2")
        (finding,) = agent.edits("shop.py", "1", "2").builds(FAILURE).findings("left-behind")
        assert (finding.severity, finding.target) == ("note", "tests/test_a.py:5")
        assert "failed at tests/test_a.py:5, in test_it, which uses it" in finding.sentence

    def test_but_not_one_that_was_failing_before(self, agent):
        assert brief(agent.builds(FAILURE).edits("shop.py", "1", "2").builds(FAILURE)) == []

    def test_nor_one_that_was_written_for_the_change(self, coder):
        agent = coder(SHOP).writes("tests/test_a.py", TEST).edits("shop.py", "1", "2")
        assert brief(agent.builds(FAILURE)) == []

    def test_nor_one_that_fails_a_turn_later(self, agent):
        assert brief(agent.edits("shop.py", "1", "2").hears("Next.").builds(FAILURE)) == []

    def test_a_test_whose_trace_passes_through_the_changed_function(self, coder):
        code = "def _rate():\n    return 1\n\ndef issue_refund(order):\n    return _rate()\n"
        agent = coder({"shop.py": code, "tests/test_a.py": TEST}).edits("shop.py", "1", "1 / 0")
        trace = "tests/test_a.py:4: \nshop.py:5: in issue_refund\n"
        (finding,) = agent.builds(trace + "shop.py:2: ZeroDivisionError\n").findings("left-behind")
        assert "with it in the stack trace" in finding.sentence

    @pytest.mark.parametrize(("helper", "count"), [("_rate()", 1), ("0", 0)])
    def test_a_test_that_reaches_it_through_a_caller(self, coder, helper, count):
        code = f"def _rate():\n    return 1\n\ndef issue_refund(order):\n    return {helper}\n"
        agent = coder({"shop.py": code, "tests/test_a.py": TEST}).edits("shop.py", "1", "2")
        found = agent.builds(FAILURE).findings("left-behind")
        assert ["reaches it through issue_refund" in f.sentence for f in found] == [True] * count

    def test_a_test_that_patches_a_name_which_is_gone(self, coder):
        agent = coder(SHOP | {"test_a.py": "patch('shop.issue_refund')\n"})
        agent.edits("shop.py", "issue_refund", "x").builds("test_a.py:1: \n1 failed\n")
        assert brief(agent) == [("note", 1, None, "test_a.py:1")]

    def test_a_test_that_is_a_call(self, coder):
        test = (
            "import { pay } from './pay'\nit('pays', () => {\n  const a = pay()\n  expect(a)\n})\n"
        )
        agent = coder({"pay.js": "export const pay = () => 1\n", "pay.test.js": test})
        agent.edits("pay.js", "1", "2").builds(
            "FAIL\n    at Object.<anonymous> (pay.test.js:4:3)\n"
        )
        assert "in the test at line 2, which" in agent.findings("left-behind")[0].sentence

    def test_a_compiler_objects_to_what_came_of_a_new_result(self, coder):
        user = "package a\nfunc Run() {\n\tbill := Load()\n\tprint(bill.Sum)\n}\n"
        agent = coder({"a.go": "package a\nfunc Load() Bill { return nil }\n", "b.go": user})
        agent.edits("a.go", "Bill", "Note").builds("./b.go:4:13: bill.Sum undefined\n")
        assert brief(agent) == [("note", 1, None, "b.go:4")]


class TestDuplicates:
    POLICY = "class RetryPolicy:\n    pass\n"

    @pytest.fixture
    def agent(self, coder):
        return coder({".ignore": "gen/\n", "gen/gateway.py": self.POLICY})

    def test_it_defined_again_what_its_search_hid(self, agent):
        (finding,) = agent.greps("class RetryPolicy").writes("a.py", self.POLICY).audit().findings
        assert (finding.kind, finding.severity, finding.cause) == ("duplicate", "misled", "ignored")
        assert (finding.call, finding.related_call, finding.target) == (1, 2, "gen/gateway.py:1")

    @pytest.mark.parametrize(
        ("path", "text"),
        [
            ("a.ts", "class RetryPolicy {}\n"),
            ("tests/test_a.py", POLICY),
            ("a.py", "def RetryPolicy(): pass\n"),
            ("a.py", "class A:\n    class RetryPolicy: pass\n"),
        ],
    )
    def test_but_not_as_another_thing(self, agent, path, text):
        assert not agent.greps("RetryPolicy").writes(path, text).findings("duplicate")

    def test_nor_without_a_search_for_it(self, agent):
        assert not agent.greps("Retry_Count").writes("a.py", self.POLICY).findings("duplicate")

    def test_nor_if_it_had_seen_the_first(self, agent):
        agent.greps("RetryPolicy").reads("gen/gateway.py").writes("a.py", self.POLICY)
        assert not agent.findings("duplicate")

    def test_nor_if_the_first_then_went(self, agent):
        agent.greps("RetryPolicy").writes("a.py", self.POLICY).does("rm gen/gateway.py")
        assert not agent.findings("duplicate")
