import os

import pytest

from grepglass.search.pipeline.tool import ToolKind

from support.logs import CWD, START
from support.sessions import HARNESSES, Agent, brief
from support.trees import numbered

pytestmark = pytest.mark.ripgrep

DENIAL = "`issue_refund` is not defined anywhere in this repo."
LIBRARY = {
    ".plugins/market.json": '{"source": "old-tracer"}\n',
    "README.md": "Call parse_date or format_date.\n",
    "core/dates.py": "def parse_date(text):\n    pass\n\ndef format_date(day):\n    pass\n",
    "core/state.py": "def start(state):\n    state.log_path = 'a'\n",
    "app/main.py": "# format_date is too slow\nday = parse_date(argument)\nState(log_path='b')\n",
    "tests/test_dates.py": "def test_it():\n    assert parse_date('1')\n",
}


@pytest.fixture
def library(tree):
    return tree(LIBRARY, git=True)


def misled(agent):
    return [finding for finding in agent.audit().findings if finding.severity == "misled"]


class TestHiddenByACap:
    def test_the_finding_has_the_claim_the_line_and_a_remedy(self, shop):
        agent = Agent(shop).greps("issue_refund").says(DENIAL)
        audit = agent.audit()
        assert brief(audit) == [("capped", 1, "replay", "src/refunds.py:1")]
        (top,) = audit.findings
        assert (top.severity, top.claim) == ("misled", DENIAL)
        assert top.excerpt == "def issue_refund(order):"
        assert top.sentence.endswith("matched it, but the cap of 100 cut it off.")
        assert top.remedy

    def test_without_the_files_it_is_only_a_note(self, shop):
        audit = Agent(shop).greps("issue_refund").says(DENIAL).audit_of_log()
        assert [finding.severity for finding in audit.findings] == ["note"]

    def test_narrowing_that_still_missed_what_was_denied(self, shop):
        agent = Agent(shop).greps("issue_refund").greps(r"issue_refund\(7\)").says(DENIAL)
        assert [(f.kind, f.call) for f in misled(agent)] == [("capped", 1)]

    def test_finding_it_after_the_claim_is_too_late(self, shop):
        agent = Agent(shop).greps("issue_refund").says(DENIAL).hears("It is!")
        assert misled(agent.greps("def issue_refund"))[0].target == "src/refunds.py:1"

    def test_the_claims_words_pick_the_file_from_a_capped_listing(self, tree):
        names = [f"steps/{n:03}_{'refund' if n == 120 else 'tweak'}.py" for n in range(130)]
        agent = Agent(tree(dict.fromkeys(names, ""))).asks(ToolKind.FIND, pattern="steps/*.py")
        assert misled(agent.says("There is no tweak step.")) == []
        (finding,) = misled(agent.says("There is no refund step."))
        assert finding.target == "steps/120_refund.py"

    def test_the_agents_own_head(self, shop):
        agent = Agent(shop, "codex").runs("rg -n issue_refund --sort path src | head -5")
        (finding,) = misled(agent.says(DENIAL))
        assert finding.sentence.endswith("matched it, but head -n 5 cut it off.")


class TestHiddenByARule:
    @pytest.mark.parametrize("harness", HARNESSES)
    def test_an_ignored_definition(self, shop, harness):
        agent = Agent(shop, harness).runs("rg -n 'def lookup_tax' .")
        (finding,) = misled(agent.says("There is no lookup_tax."))
        assert (finding.kind, finding.target) == ("false-empty", "gen/tax.py:2")
        assert finding.sentence.endswith("is ignored by .gitignore:1 gen/.")

    def test_uses_were_shown_but_not_the_definition(self, shop):
        agent = Agent(shop).greps("lookup_tax").says("lookup_tax is called but never defined.")
        assert brief(agent.audit()) == [("out-of-scope", 1, "replay", "gen/tax.py:2")]

    def test_a_reference_in_a_dot_folder(self, library):
        agent = Agent(library, "codex").runs("rg -n 'old-tracer|old_tracer' .")
        (finding,) = misled(agent.says("No other references turned up."))
        assert (finding.cause, finding.target) == ("dotfile", ".plugins/market.json:1")
        assert "--hidden" in finding.remedy.args["cmd"]

    def test_a_file_that_is_newer_than_the_call_is_no_proof(self, shop):
        agent = Agent(shop).greps("def lookup_tax").says("There is no lookup_tax.")
        os.utime(shop / "gen/tax.py", (START + 60,) * 2)
        audit = agent.audit()
        assert [(f.severity, f.may_not_have_existed) for f in audit.findings] == [("note", True)]
        assert audit.top is None


class TestClaimsWiderThanTheirSearch:
    def test_no_tests_after_searching_one_folder(self, library):
        agent = Agent(library).greps("parse_date", path="core").says("`parse_date` has no tests.")
        (finding,) = misled(agent)
        assert (finding.cause, finding.target) == ("outside-path", "tests/test_dates.py:2")

    @pytest.mark.parametrize("claim", ["`parse_date` is unused.", "There are no other callers."])
    def test_no_callers_after_searching_one_folder(self, library, claim):
        (finding,) = misled(Agent(library).greps("parse_date", path="core").says(claim))
        assert (finding.kind, finding.target) == ("out-of-scope", "app/main.py:2")

    @pytest.mark.parametrize(
        ("claim", "target"),
        [
            ("`parse_date` has no callers.", "app/main.py:2"),
            ("No existing tests for `parse_date`.", "tests/test_dates.py:2"),
        ],
    )
    def test_a_search_of_the_one_file_that_defines_it(self, library, claim, target):
        (finding,) = misled(Agent(library).greps("parse_date", path="core/dates.py").says(claim))
        assert finding.target == target

    def test_a_pattern_that_missed_the_definition(self, library):
        agent = Agent(library).greps("function parse_date").says("`parse_date` does not exist.")
        (finding,) = misled(agent)
        assert (finding.fault, finding.target) == ("narrow-pattern", "core/dates.py:1")

    def test_one_place_after_a_stray_quote(self, library):
        agent = Agent(library).greps('log_path ?="').greps(r"\.log_path =")
        (finding,) = misled(agent.says("`log_path` is set in one place."))
        assert (finding.call, finding.fault, finding.target) == (1, "stray-quote", "app/main.py:3")

    @pytest.mark.parametrize("pattern", ["log_path", "log_path|parse_date"])
    def test_one_place_is_not_contradicted_by_what_may_only_read_it(self, library, pattern):
        agent = Agent(library, "codex").runs(f"rg -n --sort path '{pattern}' . | head -1")
        assert misled(agent.says("`log_path` is set in one place.")) == []

    def test_a_test_that_is_only_named_after_it(self, tree):
        root = tree(
            {"a/x.py": "def load_all():\n    pass\n", "test_x.py": "def test_load_all(): pass\n"}
        )
        (finding,) = misled(Agent(root).greps("load_all", path="a").says("load_all has no tests."))
        assert finding.target == "test_x.py:1"

    def test_a_drifted_folder_has_a_remedy_that_works_from_there(self, library):
        agent = Agent(library, "claude-code")
        agent.calls("Grep", {"pattern": "def parse_date"}, "No files found", cwd=f"{CWD}/app")
        (finding,) = misled(agent.says("`parse_date` does not exist in this project."))
        assert (finding.fault, finding.remedy.args["path"]) == ("working-folder", CWD)

    def test_a_glob_that_stopped_zsh(self, library):
        agent = Agent(library, "claude-code", shell="zsh")
        reply = "(eval):1: no matches found: --include=*.py"
        agent.runs("grep -rn parse_date --include=*.py . | head", reply)
        (finding,) = misled(agent.says("parse_date does not exist in this project."))
        assert (finding.kind, finding.fault) == ("silent-failure", "unmatched-glob")


class TestNoContradiction:
    @pytest.mark.parametrize(
        ("pattern", "path", "claim"),
        [
            ("gift_card", ".", "There is no gift_card code."),
            ("parse_date", "core", "`parse_date` has no callers in this package."),
            ("parse_date", "core/state.py", "`parse_date` is no longer used."),
            ("parse_date", "core", "`send_mail` has no tests."),
            ("parse_date", "core", "No test passes a bad date to `parse_date`."),
            ("parse_date.*retry", ".", "There is no retry for `parse_date`."),
            ("format_date", "core", "`format_date` is unused."),
            ("parse_date", ".", "`parse_date` is only used in `app/main.py`."),
            ("parse_date", "core", "`parse_date` is only used when the text is short."),
            ("Parse_Date", ".", "No references to `Parse_Date` remain."),
            (r"parse_date\('2", ".", "No other occurrences."),
            ("parse_date", "core", "`parse_date` is only used in main.py."),
            ("def start", "app", "`start` does not exist."),
            ("log_path", "core", "`log_path` is set in one place."),
        ],
    )
    def test_a_claim_that_is_true_or_limited_or_about_something_else(
        self, library, pattern, path, claim
    ):
        assert misled(Agent(library).greps(pattern, path=path).says(claim)) == []

    def test_a_definition_removed_by_grep_v(self, library):
        agent = Agent(library).runs("grep -r 'format_date(' core | grep -v 'def format_date'")
        assert agent.says("`format_date` is dead code.").audit().findings == ()

    def test_a_folder_that_the_agent_excluded(self, library):
        agent = Agent(library, "codex").runs("rg parse_date . -g '!app/**'")
        assert misled(agent.says("`parse_date` has no callers.")) == []

    def test_a_line_that_the_agent_had_seen(self, library):
        agent = Agent(library).reads("app/main.py").greps("parse_date", path="core")
        assert misled(agent.says("`parse_date` has no other callers.")) == []

    def test_a_use_of_another_thing_with_the_same_name(self, tree):
        root = tree({"a/x.py": "def load_all():\n", "b/y.py": "def load_all():\nload_all()\n"})
        assert misled(Agent(root).greps("load_all", path="a").says("`load_all` is unused.")) == []

    def test_a_copy_in_another_worktree(self, tree):
        root = tree({".gitignore": ".worktrees/\n", ".worktrees/a/x.py": "old_name()\n"}, git=True)
        agent = Agent(root, "codex").runs("rg old_name .").says("No references remain.")
        assert agent.audit().findings == ()

    def test_a_claim_in_a_later_turn(self, shop):
        assert misled(Agent(shop).greps("issue_refund").hears("Go on.").says(DENIAL)) == []

    def test_a_replay_that_disagrees_with_the_log(self, tree):
        root = tree({"a.py": numbered("def handle_{}():", 3)})
        agent = Agent(root).calls("grep", {"pattern": "handle_1"}, "No files found")
        assert agent.says("`handle_1` does not exist.").audit().findings == ()


def test_the_worst_finding_comes_first(shop):
    agent = Agent(shop).reads("src/long.py").greps('late_fee"').greps("def lookup_tax")
    audit = agent.says("I could not find `lookup_tax`, so I will add it.").audit()
    assert [(f.severity, f.call) for f in audit.findings] == [
        ("misled", 3),
        ("wasted", 2),
        ("note", 1),
    ]
