"""What is, and is not, held against a call that failed or was empty."""

import os

import pytest

from grepglass.search.model import Cause
from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.findings.fruitless import fault_behind, is_fruitless

from support.logs import CWD, START
from support.sessions import Agent

pytestmark = pytest.mark.ripgrep

FILES = {
    ".ignore": "gen/\nbuild/\n",
    "build/out.py": "built_name = 1\n",
    "docs/guide.md": "Start here.\n",
    "gen/tax.py": "def lookup_tax():\n",
    "src/cart.py": "def apply_coupon(cart):\n    return add_up(cart)\n",
    "src/util/wrap.py": "def wrap_text():\n",
}
EMPTY = "No files found"


@pytest.fixture
def agent(tree):
    return Agent(tree(FILES), "claude-code")


def found(audit):
    return [(f.kind, f.fault, f.related_call) for f in audit.findings]


@pytest.mark.parametrize(
    ("command", "reply", "expected"),
    [
        ("grep -r gift src", "", True),
        ("cat src/gone.py", "cat: src/gone.py: No such file or directory", True),
        ("cat src/empty.py", "", False),
        ("make", "make: Makefile: No such file or directory", False),
        ("grep -r gift src", None, False),
    ],
)
def test_which_calls_are_fruitless(agent, command, reply, expected):
    agent.runs(command, "").events[0].text = reply
    assert is_fruitless(agent.audit_of_log().calls[0]) == expected


@pytest.mark.parametrize(
    ("tool", "args", "folder", "cause", "path", "fault"),
    [
        ("Grep", {"pattern": 'a"'}, "", "ignored", "gen/a.py", "hidden-files"),
        ("Grep", {"pattern": 'a"', "glob": "*.js"}, "", "glob", "a.py", "glob"),
        ("Grep", {"pattern": "a"}, "/src", "outside-path", "b/a.py", "working-folder"),
        ("Grep", {"pattern": "a"}, "/src", "no-match", "b/a.py", "narrow-pattern"),
        ("Grep", {"pattern": "a", "path": "b"}, "/src", "outside-path", "a.py", "wrong-path"),
        ("Grep", {"pattern": "a", "glob": "*.js"}, "/src", "glob", "src/a.py", "glob"),
        ("Glob", {"pattern": "**/util*"}, "", "no-match", "util/a.py", "glob-names-folder"),
        ("Glob", {"pattern": "**/util*"}, "", "no-match", "src/util", "glob-names-folder"),
        ("Glob", {"pattern": "src/**/util*"}, "", "no-match", "src/util/a", "glob-names-folder"),
        ("Glob", {"pattern": "src/**/util*"}, "", "no-match", "lib/util/a", "wrong-path"),
        ("Glob", {"pattern": "**/util*"}, "", "ignored", "util/a.py", "hidden-files"),
        ("Glob", {"pattern": "lib/util*"}, "", "glob", "util/utils.py", "glob"),
        ("Glob", {"pattern": "lib/*"}, "", "glob", "util/Makefile", "glob"),
        ("Glob", {"pattern": "lib/*.d"}, "", "glob", "conf.d/a.py", "glob"),
        ("Glob", {"pattern": "**/a.js"}, "", "no-match", "src/a.py", "wrong-path"),
    ],
)
def test_the_fault_behind_a_cause(agent, tool, args, folder, cause, path, fault):
    (call,) = agent.calls(tool, args, EMPTY, cwd=CWD + folder).audit_of_log().calls
    assert fault_behind(call, Cause(cause), path) == fault


class TestAMissingPath:
    @pytest.mark.parametrize(
        ("command", "is_wasted"),
        [
            ("cat src/basket.py", True),
            ("grep -r coupon lib", True),
            ("cat docs/NOTES.md", False),
            ("ls src/basket.py", False),
            ("make clean; cat src/basket.py", False),
            ("grep -r coupon lib | grep -v test", False),
        ],
    )
    def test_a_guess_is_wasted_and_a_probe_is_not(self, agent, command, is_wasted):
        program, path = ("grep", "lib") if "grep" in command else command.split()[-2:]
        agent.runs(command, f"{program}: {path}: No such file or directory", exit_code=2)
        assert found(agent.audit_of_log()) == [("failed", "wrong-path", None)] * is_wasted

    def test_an_error_that_was_silenced_is_a_probe(self, agent):
        assert found(agent.runs("grep -rn coupon lib 2>/dev/null | head").audit()) == []

    def test_a_failure_that_said_so_stays_one_after_a_retry(self, agent):
        agent.reads("lib/cart.py").reads("src/cart.py")
        assert found(agent.audit_of_log()) == [("failed", "wrong-path", 2)]

    @pytest.mark.parametrize(
        ("path", "error", "fault"),
        [
            ("src", "Path does not exist: src", "working-folder"),
            ("lib", "Path does not exist: lib", "wrong-path"),
            (f"{CWD}/lib", "Path does not exist: lib", "wrong-path"),
            ("src", "regex parse error: unclosed group", "bad-regex"),
        ],
    )
    def test_a_cd_is_blamed_only_for_a_path_that_the_root_has(self, agent, path, error, fault):
        args = {"pattern": "coupon", "path": path}
        agent.calls("Grep", args, error, cwd=f"{CWD}/docs", is_error=True)
        assert found(agent.audit()) == [("failed", fault, None)]

    def test_a_cd_is_not_blamed_without_the_files(self, agent):
        args, error = {"pattern": "coupon", "path": "src"}, "Path does not exist: src"
        agent.calls("Grep", args, error, cwd=f"{CWD}/docs", is_error=True)
        assert found(agent.audit_of_log()) == [("failed", "wrong-path", None)]

    def test_a_cd_is_not_blamed_if_there_was_none(self, agent):
        args, error = {"pattern": "coupon", "path": "src"}, "Path does not exist: src"
        agent.calls("Grep", args, error, is_error=True)
        assert found(agent.audit()) == [("failed", "wrong-path", None)]


class TestARetry:
    @pytest.mark.parametrize(
        ("pattern", "expected"),
        [("Apply_Coupon", []), ('apply_coupon"', [("retried", "stray-quote", 4)])],
    )
    def test_a_late_one_counts_only_after_a_clear_mistake(self, agent, pattern, expected):
        agent.greps(pattern).greps("Start").greps("wrap_text").greps("apply_coupon")
        assert found(agent.audit()) == expected

    def test_a_late_one_does_not_count_when_the_cause_is_unknown(self, agent):
        agent.greps("Apply_Coupon").greps("Start").greps("wrap_text").greps("apply_coupon")
        assert found(agent.audit_of_log()) == []

    @pytest.mark.parametrize(
        ("first", "then", "fault"),
        [
            ("grep -rn apply_coupon docs", "grep -rn apply_coupon src", "wrong-path"),
            ("grep -rn apply_coupon docs", "grep -rn cart src", None),
            ("grep -rn APPLY_COUPON docs", "grep -rn apply_coupon src", None),
            ("grep -rn 'def add_up' src", "grep -rn add_up src", None),
            ("grep -rn 'self.add_up' src", "grep -rn add_up src", "narrow-pattern"),
            ("grep -rn 'self.add_up' src", "grep -rn 'add_up\\|Start' .", None),
            ("grep -rn 'self.add_up' src", "cat -n src/cart.py", None),
            ("grep -rn Add_Up src", "cat -n src/cart.py", "case"),
            ("find docs -name 'wrap*'", "find src -name '*.py'", "wrong-path"),
            ("find docs -name '*wrap.py'", "find src -name '*wrap.py'", "wrong-path"),
        ],
    )
    def test_it_must_ask_the_same_question(self, agent, first, then, fault):
        expected = [("retried", fault, 2)] if fault else []
        assert found(agent.runs(first).runs(then).audit()) == expected

    @pytest.mark.parametrize(("path", "count"), [("src", 1), ("docs", 0)])
    def test_in_the_log_alone_another_search_must_be_in_the_same_place(self, agent, path, count):
        agent.greps("Apply_Coupon", path=path).runs("grep -rn cart src")
        assert found(agent.audit_of_log()) == [("retried", None, 2)] * count

    def test_after_a_cd_any_search_that_shows_the_line_is_one(self, agent):
        agent.calls("Grep", {"pattern": "apply_coupon"}, EMPTY, cwd=f"{CWD}/docs")
        agent.runs("grep -rn cart src")
        assert found(agent.audit()) == [("retried", "working-folder", 2)]

    def test_so_it_is_after_a_glob_that_names_the_file(self, agent):
        agent.greps("wrap_text", glob="util/wrap.py").runs("grep -rn wrap src/util")
        assert found(agent.audit()) == [("retried", "glob", 2)]

    def test_no_cause_is_named_if_replay_disagrees_with_the_log(self, agent):
        agent.calls("Grep", {"pattern": "apply_coupon"}, EMPTY).greps("apply_coupon")
        assert found(agent.audit()) == [("retried", None, 2)]

    def test_no_experiment_is_trusted_on_a_file_that_is_newer_than_the_call(self, agent):
        agent.greps("Apply_Coupon").greps("apply_coupon")
        os.utime(f"{agent.root}/src/cart.py", (START + 60,) * 2)
        (finding,) = agent.audit().findings
        assert (finding.fault, finding.evidence) == (None, "log")

    def test_the_sentence_gives_the_cause_or_else_only_the_place(self, agent):
        agent.greps("lookup_tax").runs("grep -rn lookup_tax gen")
        assert "is ignored by .ignore:1" in agent.audit().top.sentence
        assert agent.audit_of_log().top.sentence == (
            "The reply was empty. It did not show gen/tax.py:1. Call 2 got there."
        )


class TestNoRetry:
    @pytest.mark.parametrize(
        ("command", "targets"),
        [
            ("rg -n lookup_tax .", ["gen/tax.py:1"]),
            ("rg -n built_name .", []),
            ("rg -n lookup_tax . | grep -v def", []),
            ("rg -n wrap_text . -g '*.js'", []),
        ],
    )
    def test_only_a_hidden_line_that_the_agent_wanted_is_noted(self, agent, command, targets):
        assert [finding.target for finding in agent.runs(command).audit().findings] == targets

    def test_a_file_that_is_newer_than_the_call_was_not_missed(self, agent):
        agent.greps("lookup_tax")
        os.utime(f"{agent.root}/gen/tax.py", (START + 60,) * 2)
        assert found(agent.audit()) == []

    @pytest.mark.parametrize("glob", ["util/*.js", "docs/*.py"])
    def test_a_glob_with_a_folder_may_rightly_leave_the_file_out(self, agent, glob):
        assert found(agent.greps("wrap_text", glob=glob).audit()) == []

    def test_a_listing_that_a_rule_emptied(self, agent):
        agent = Agent(agent.root).asks(ToolKind.FIND, pattern="**/tax.py")
        assert found(agent.audit()) == [("false-empty", "hidden-files", None)]

    def test_so_may_such_a_glob_in_a_command(self, agent):
        assert found(agent.runs("rg -n wrap_text . -g 'docs/*.py'").audit()) == []


@pytest.mark.parametrize(("place", "count"), [(".", 0), ("/opt/lib", 1)])
def test_a_line_outside_the_project_was_sought_only_by_a_search_there(agent, place, count):
    agent.runs(f"grep -rn Gift_Card {place}", "", exit_code=1)
    agent.runs("grep -rn gift_card /opt/lib", "/opt/lib/a.py:1:gift_card = 1\n")
    assert found(agent.audit_of_log()) == [("retried", None, 2)] * count
