"""A failed build is the last call. Each row gives the edits before it, and where it failed."""

import pytest

from grepglass.search.sessions.changes.change import FailedPlace
from grepglass.search.sessions.changes.stranded import FailedBuild

CODE = (
    "def _rate():\n    return 1\n"
    "def pay_bill(a):\n    return _rate()\n"
    "def spare():\n    return 0\n"
    "class Cart:\n    size = 0\n"
)
TEST = (
    "import shop\n"
    "def test_pay():\n    paid = shop.pay_bill(1)\n    assert paid\n"
    "def test_other():\n    assert run()  # pay_bill\n"
    "def test_menu():\n    assert menu.pay_bill(1)\n"
    "def setup():\n    shop.pay_bill(1)\n"
)
USER = (
    "import shop\n"
    "def run():\n    paid = shop.pay_bill(1)\n    print(paid)\n"
    "shop.Cart()\n"
    "menu.pay_bill(1)\n"
    "patch('shop.pay_bill')\n"
    "run('pay_bill')\n"
    "def test_inline():\n    assert shop.pay_bill(1)\n"
    "VALUE = [\n    shop.pay_bill(1),\n    2]\n"
)
FILES = {"shop.py": CODE, "test_a.py": TEST, "a.py": USER}
RATE, BODY = {"shop.py": ("1", "2")}, {"shop.py": ("return _rate()", "return 5")}
GONE, RESULT = {"shop.py": ("pay_bill", "x")}, {"shop.py": ("(a)", "(a) -> str")}
OPTION, FIELD = {"shop.py": ("(a)", "(a, b=1)")}, {"shop.py": ("size = 0", "size = 0\n    b = 0")}
USES, TRACE = "which uses it", "with it in the stack trace"


def error(line, message="", path="a.py"):
    return FailedPlace(path, line, message, is_diagnostic=True)


def frame(line, path="test_a.py"):
    return FailedPlace(path, line, "", is_diagnostic=False)


def routes(project, places, earlier=None, turn_start=1):
    runs = (earlier or {}) | {project.end: places}
    build = FailedBuild(project.end, turn_start, project.changes(), runs, project)
    return [use.route for use in build.stranded()]


CASES = {
    "error at a use": ([OPTION], [error(3)], [USES]),
    "error that names it": ([OPTION], [error(6, "pay_bill")], [USES]),
    "error at a namesake": ([OPTION], [error(6)], []),
    "error on another line": ([OPTION], [error(1, "pay_bill")], []),
    "error with a longer name": ([OPTION], [error(6, "repay_bill")], []),
    "error and a new body": ([BODY], [error(3, "pay_bill")], []),
    "error that names a type": ([FIELD], [error(5, "Cart")], [USES]),
    "error that names a new member": ([FIELD], [error(4, "`Cart::b` not covered")], [USES]),
    "error that names an old member": ([FIELD], [error(4, "`Cart::size` not covered")], []),
    "error beside a type": ([FIELD], [error(5)], []),
    "error after a new result": ([RESULT], [error(4)], [f"in run, {USES}"]),
    "error after a new option": ([OPTION], [error(4)], []),
    "error outside a function": ([RESULT], [error(13)], []),
    "error in a test": ([BODY], [error(4, path="test_a.py")], []),
    "error far from a new result": (
        [{"shop.py": ("_rate()", "_rate() -> str")}],
        [error(4)],
        [],
    ),
    "frame at a broken call": ([GONE], [frame(3, "a.py")], [USES]),
    "frame after a new result": ([RESULT], [frame(4, "a.py")], []),
    "frame at a dotted string": ([GONE], [frame(7, "a.py")], [USES]),
    "frame at a plain string": ([GONE], [frame(8, "a.py")], []),
    "frame at a namesake": ([GONE], [frame(6, "a.py")], []),
    "test beside the code": ([BODY], [frame(10, "a.py")], [f"in test_inline, {USES}"]),
    "test's helper": ([BODY], [frame(10)], [f"in setup, {USES}"]),
    "test of a namesake": ([BODY], [frame(8)], []),
    "test with a comment": ([GONE], [frame(6)], []),
    "test of a caller's namesake": ([RATE], [frame(8)], []),
    "test of a caller": ([RATE], [frame(4)], ["in test_pay, which reaches it through pay_bill"]),
    "test that uses it and traces it": (
        [BODY],
        [frame(3), frame(4, "shop.py")],
        [f"in test_pay, {USES}"],
    ),
    "trace above": ([RATE], [frame(2, "shop.py"), frame(6)], [TRACE]),
    "trace through another function": ([RATE], [frame(6), frame(6, "shop.py")], []),
    "trace through no function": ([RATE], [frame(6), frame(9, "shop.py")], []),
    "trace through a copy": ([RATE, {"b.py": CODE}], [frame(6), frame(2, "b.py")], []),
    "test written since": ([BODY, {"test_b.py": TEST}], [frame(4, "test_b.py")], []),
}


@pytest.mark.parametrize("case", CASES)
def test_which_failures_are_tied_to_a_change(history, case):
    steps, places, expected = CASES[case]
    assert routes(history(FILES, *steps), places) == expected


@pytest.mark.parametrize(
    ("edit", "before", "after", "count"),
    [
        (BODY, frame(3), frame(4), 0),
        (BODY, frame(6), frame(4), 1),
        (BODY, frame(4, "a.py"), frame(4), 1),
        (OPTION, error(3), error(3), 0),
        (OPTION, error(4), error(3), 1),
    ],
)
def test_only_the_same_failure_before_the_change_clears_it(history, edit, before, after, count):
    assert len(routes(history(FILES, {}, edit), [after], {1: [before]})) == count


def test_a_test_that_passed_since_it_was_written_was_not_written_for_the_change(history):
    project = history(FILES, {"test_b.py": TEST}, {}, BODY)
    assert routes(project, [frame(4, "test_b.py")], {2: []}) == [f"in test_pay, {USES}"]


def test_a_change_from_an_earlier_turn_is_not_blamed_for_a_test(history):
    assert routes(history(FILES, BODY), [frame(4)], turn_start=2) == []


def test_a_caller_that_another_file_uses_on_that_line_is_no_route(history):
    files = FILES | {"b.py": "import shop\n" + "\n" * 6 + "shop.pay_bill(1)\n"}
    assert routes(history(files, RATE), [frame(8)]) == []


def test_a_run_that_passed_shows_that_a_new_test_was_sound(coder):
    agent = coder({"shop.py": CODE}).writes("test_a.py", TEST).builds("ok", exit_code=0)
    agent.edits("shop.py", "return _rate()", "return 5").builds("test_a.py:4: AssertionError")
    assert [each.target for each in agent.findings("left-behind")] == ["test_a.py:4"]


def test_a_failure_counts_from_a_command_that_does_not_look_like_a_build(coder):
    agent = coder(FILES).edits("shop.py", "(a)", "()")
    agent.runs("python a.py", 'Traceback\n  File "a.py", line 3, in run\n', exit_code=1)
    assert [each.target for each in agent.findings("left-behind")] == ["a.py:3"]


def test_a_line_that_is_broken_replaces_a_suspect_in_the_same_file(coder):
    agent = coder(FILES).edits("shop.py", "return _rate()", "return 5")
    agent.builds("test_a.py:4: AssertionError").edits("shop.py", "(a)", "()")
    agent.builds("test_a.py:10: TypeError: no")
    assert [each.target for each in agent.findings("left-behind")] == ["test_a.py:10"]


def test_a_failure_at_an_alias_is_tied_to_the_name(history):
    files = {"shop.py": CODE, "a.py": "from shop import pay_bill as pay\npay(1)\n"}
    assert routes(history(files, {"shop.py": ("(a)", "()")}), [frame(2, "a.py")]) == [USES]


def test_a_change_that_was_stashed_is_credited_to_its_edit(coder):
    agent = coder(FILES).edits("shop.py", "(a)", "()").does("git stash")
    agent.builds("ok", exit_code=0).does("git stash pop").builds("a.py:3:5: error: pay_bill")
    [finding] = agent.findings("left-behind")
    assert (finding.call, finding.target) == (1, "a.py:3")
    assert finding.sentence.startswith("Call 1 changed the signature of pay_bill.")


def test_a_change_to_a_tests_helper_is_not_blamed(history):
    files = {"test_a.py": "def make():\n    return 1\ndef test_it():\n    assert make()\n"}
    assert routes(history(files, {"test_a.py": ("1", "0")}), [frame(4)]) == []


class TestAtTheEndOfATurn:
    @pytest.fixture
    def agent(self, coder):
        return coder({"shop.py": CODE, "a.py": "from shop import pay_bill\n"})

    @pytest.mark.parametrize(
        ("command", "count"),
        [("python fix.py pay_bill", 0), ("python fix.py", 1), ("echo pay_bill", 1)],
    )
    def test_only_a_script_that_names_it_may_have_mended_it(self, agent, command, count):
        agent.edits("shop.py", "pay_bill", "x").runs(command, "", exit_code=0).says("Done.")
        assert len(agent.findings("left-behind")) == count

    def test_a_new_body_leaves_nothing_behind_when_another_name_goes(self, agent):
        agent.edits("shop.py", "return 1", "return 2").edits("shop.py", "spare", "x").says("Done.")
        assert agent.findings("left-behind") == []

    def test_a_later_turn_is_not_blamed_for_an_earlier_removal(self, agent):
        agent.edits("shop.py", "pay_bill", "x").hears("Stop.")
        assert agent.edits("shop.py", "spare", "y").says("Done.").findings("left-behind") == []


def test_an_error_at_the_new_home_of_a_moved_name_is_no_use_of_it(history):
    cart = "class Cart:\n    size = 0\n"
    moves = {"shop.py": (cart, ""), "cart.py": cart}
    project = history(FILES | {"cart.py": "# A Cart goes here.\n"}, {"cart.py": cart}, moves)
    assert [change.moved_to for change in project.changes()] == ["cart.py"]
    assert routes(project, [error(1, "Cart", path="cart.py")]) == []
