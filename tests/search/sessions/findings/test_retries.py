"""Which later calls count as another try at a fruitless one."""

import pytest

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.changes.turns import turns_of
from grepglass.search.sessions.findings.retries import Retries

from support.logs import CWD
from support.sessions import Agent

pytestmark = pytest.mark.ripgrep

FILES = {
    "docs/guide.md": "Start here.\n",
    "src/cart.py": "# Coupons\ndef apply_coupon(cart):\n    return APPLY_COUPON\n",
    "src/cart_rules.py": "limit = 3\n",
}
FIND = ToolKind.FIND


@pytest.fixture
def agent(tree):
    return Agent(tree(FILES), "claude-code")


def retries_of_the_first(agent):
    (turn,) = turns_of(agent.audit_of_log().calls)
    return Retries.of(turn.calls[0], turn)


def results(agent):
    return [(call.number, row.path, row.line) for call, row in retries_of_the_first(agent).results]


def greps_in_vain(agent, pattern, **args):
    return agent.calls("Grep", {"pattern": pattern, **args}, "No files found")


BETWEEN = {
    "an edit of another file": (lambda a: a.writes("src/new.py", "x = 1\n"), True),
    "a test run that names it": (lambda a: a.runs("pytest -k apply_coupon", "ok"), True),
    "it wrote the name": (lambda a: a.writes("src/new.py", "apply_coupon()\n"), False),
    "it wrote the searched file": (lambda a: a.writes("src/cart.py", "x = 1\n"), False),
}


@pytest.mark.parametrize(("between", "is_retry"), BETWEEN.values(), ids=BETWEEN)
def test_finding_what_the_agent_has_since_written_is_no_retry(agent, between, is_retry):
    between(greps_in_vain(agent, "apply_coupon", path="src/cart.py")).greps("apply_coupon")
    assert bool(results(agent)) == is_retry


def test_another_agents_search_is_no_retry(agent):
    greps_in_vain(agent, "apply_coupon").runs("grep -rn apply_coupon src", subagent="scout")
    assert results(agent) == []


DELAYS = {
    "two reads": (lambda a: a.reads("docs/guide.md").reads("src/cart_rules.py"), True),
    "two empty searches": (lambda a: a.greps("gift").greps("voucher"), True),
    "two fruitful searches": (lambda a: a.greps("limit").greps("Start"), False),
}


@pytest.mark.parametrize(("delay", "is_prompt"), DELAYS.values(), ids=DELAYS)
def test_only_fruitful_searches_make_a_retry_late(agent, delay, is_prompt):
    retries = retries_of_the_first(delay(agent.greps("Apply_Coupon")).greps("apply_coupon"))
    assert retries.is_prompt(retries.later[-1]) == is_prompt


@pytest.mark.parametrize(
    ("first", "then", "line"),
    [
        ("grep -rn 'apply_coupon' docs", "grep -rn apply_coupon src", 2),
        ("grep -rn 'APPLY_COUPON' docs", "grep -rni apply_coupon src", 3),
        ("grep -rn 'def [a-z]' docs", "grep -rn 'def [a-z]' src", 2),
        ("grep -rn 'def [a-z]' docs", "grep -rn limit src", None),
        ("grep -rn 'apply_coupon.*gift' src", "grep -rn apply_coupon src", 2),
        ("grep -rn 'apply_coupon.*gift' src", "grep -rn cart src", None),
        ("grep -rn 'apply_coupon.*gift' src", "cat -n src/cart.py", None),
        ("grep -rn Apply_Coupon src", "grep -rn -A1 Coupons src", None),
        ("grep -rn Apply_Coupon src", "grep -rn cart src", 2),
        ("grep -rn Apply_Coupon src", "cat -n src/cart.py", 2),
        ("grep -rn apply_coupon docs", "cat -n src/cart.py", None),
        ("grep -rn apply_coupon docs", "grep -rn cart src", 2),
        ("grep -rn apply_coupon src --exclude=cart.py", "grep -rn apply_coupon src", None),
        ("grep -rn cart_rules src", "find src -name 'cart_rules*'", None),
        ("grep -rn 'cart_rules.py' src", "find src -name 'cart_rules.py'", None),
        ("grep -rn '[0-9]x' src", "cat -n src/cart.py", None),
    ],
)
def test_the_line_that_a_grep_was_after(agent, first, then, line):
    found = results(agent.runs(first).runs(then))
    assert found == ([(2, "src/cart.py", line)] if line else [])


def test_a_list_of_files_vouches_for_its_own_pattern(agent):
    agent.greps("Apply_Coupon").runs("grep -rl apply_coupon src")
    assert results(agent) == [(2, "src/cart.py", None)]


@pytest.mark.parametrize(("folder", "count"), [("", 0), ("/docs", 1)])
def test_a_read_elsewhere_is_a_retry_only_after_a_cd(agent, folder, count):
    args = {"pattern": "apply_coupon", "path": f"{CWD}/docs"}
    agent.calls("Grep", args, "No files found", cwd=CWD + folder).reads("src/cart.py")
    assert results(agent) == [(2, "src/cart.py", 2)] * count


LOOKS = {
    "a glob for part of a name": (lambda a: a.asks(FIND, pattern="lib/*rules*"), True),
    "a glob for another name": (lambda a: a.asks(FIND, pattern="lib/*gift*"), False),
    "a glob with no name": (lambda a: a.asks(FIND, pattern="lib/*"), False),
    "a read of the whole name": (lambda a: a.reads("lib/cart_rules.js"), True),
    "a read of part of the name": (lambda a: a.reads("lib/rules.py"), False),
    "a read named like its folder": (lambda a: a.reads("src.py"), False),
    "a missing folder of that name": (lambda a: a.runs("ls app/src", exit_code=2), True),
    "any file of a missing folder": (lambda a: a.runs("find app/src -name '*'", exit_code=1), True),
}


@pytest.mark.parametrize(("look", "is_retry"), LOOKS.values(), ids=LOOKS)
@pytest.mark.parametrize("then", ["ls src/cart_rules.py", "grep -rn limit src"])
def test_the_file_that_a_listing_or_a_read_was_after(agent, look, is_retry, then):
    assert results(look(agent).runs(then)) == [(2, "src/cart_rules.py", None)] * is_retry


def test_a_listing_of_one_folder_is_judged_by_the_files_that_it_showed(agent):
    agent.reads("lib/guide.md").asks(FIND, pattern="*.md", path="docs")
    assert results(agent) == [(2, "docs/guide.md", None)]
