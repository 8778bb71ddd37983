from dataclasses import replace

import pytest

from grepglass.search.pipeline.tool import ToolKind
from grepglass.search.sessions.findings.verdict import waste_by_fault

from support.logs import CWD
from support.programs import put_on_path
from support.sessions import Agent, brief

pytestmark = pytest.mark.ripgrep

FILES = {
    ".gitignore": "gen/\n",
    ".lint.yaml": "strict: true\n",
    "gen/tax.py": "def lookup_tax():\n",
    "src/cart.py": "def apply_coupon(cart):\n    return add(\n        cart)\n",
    "src/StatusBar.py": "class StatusBar:\n",
    "src/textutil/wrap.py": "def wrap_text():\n",
}


@pytest.fixture
def agent(tree):
    return Agent(tree(FILES, git=True), "claude-code")


def waste(audit):
    return [(f.call, f.fault, f.related_call) for f in audit.findings if f.severity == "wasted"]


@pytest.mark.parametrize(
    ("first", "retry", "fault"),
    [
        ({"pattern": 'apply_coupon"'}, {"pattern": "apply_coupon"}, "stray-quote"),
        ({"pattern": "Apply_Coupon"}, {"pattern": "apply_coupon"}, "case"),
        ({"pattern": r"apply_coupon\|zzz"}, {"pattern": "apply_coupon"}, "dialect"),
        ({"pattern": r"add\(\n +cart"}, {"pattern": r"add\("}, "multi-line"),
        ({"pattern": "function apply_coupon"}, {"pattern": "apply_coupon"}, "narrow-pattern"),
        ({"pattern": "wrap_text", "glob": "*.js"}, {"pattern": "wrap_text"}, "glob"),
        ({"pattern": "coupon", "path": "src/textutil"}, {"pattern": "coupon"}, "wrong-path"),
        ({"pattern": "coupon", "path": "lib"}, {"pattern": "coupon"}, "wrong-path"),
        ({"pattern": "lookup_tax"}, {"pattern": "lookup_tax", "path": "gen"}, "hidden-files"),
    ],
)
def test_a_retried_grep_is_diagnosed_by_experiment(agent, first, retry, fault):
    agent.greps(**first).greps(**retry)
    assert waste(agent.audit()) == [(1, fault, 2)]


@pytest.mark.parametrize(
    ("first", "wasted"),
    [
        ({"pattern": 'apply_coupon"'}, [(1, "stray-quote", 2)]),
        ({"pattern": "Apply_Coupon"}, [(1, None, 2)]),
        ({"pattern": "apply_coupon", "glob": "*.js"}, [(1, None, 2)]),
        ({"pattern": "apply_coupon.*gift"}, []),
    ],
)
def test_the_log_alone_names_no_cause_that_would_take_an_experiment(agent, first, wasted):
    assert waste(agent.greps(**first).greps("apply_coupon").audit_of_log()) == wasted


@pytest.mark.parametrize(
    ("glob", "command", "fault"),
    [
        ("**/textutil*", "find . -name 'textutil*'", "glob-names-folder"),
        ("**/.lint.yml", "find . -name '.lint*'", "wrong-path"),
    ],
)
def test_a_retried_listing(agent, glob, command, fault):
    agent.asks(ToolKind.FIND, pattern=glob).runs(command)
    assert waste(agent.audit()) == [(1, fault, 2)]


def test_a_wildcard_that_would_have_to_span_lines(agent):
    assert waste(agent.greps("apply_coupon.*return").audit()) == []
    assert waste(agent.greps("apply_coupon", context=1).audit()) == [(1, "multi-line", 2)]


def test_a_file_that_a_wider_listing_then_showed(agent):
    agent.asks(ToolKind.FIND, pattern="**/status*.py").asks(ToolKind.FIND, pattern="src/*.py")
    assert waste(agent.audit()) == [(1, "case", 2)]


def test_a_stray_quote_is_wasted_even_if_the_agent_gave_up(agent):
    top = agent.greps('apply_coupon"').audit().top
    assert (top.kind, top.severity, top.target) == ("false-empty", "wasted", "src/cart.py:1")
    assert top.remedy.args["pattern"] == "apply_coupon"


def test_a_filter_that_the_agent_chose_is_no_mistake(tree):
    agent = Agent(tree(FILES), "codex").runs("grep -r apply_coupon src | grep -A2 nothing")
    assert (agent.audit().verified, agent.audit().findings) == (1, ())


def test_a_file_that_starts_with_an_error_was_still_read(tree):
    root = tree({"run.log": "error: unexpected argument '--ui' found\n\nUsage: shop\n"})
    audit = Agent(root, "claude-code").runs("cat run.log").audit()
    assert (audit.verified, audit.findings) == (1, ())


def test_a_quote_that_was_escaped_for_the_shell_is_not_stray(tree):
    agent = Agent(tree(FILES), "codex").runs('grep -rl "apply_coupon\\"" src')
    assert agent.audit().verified == 1
    assert not agent.audit().findings


def test_a_bad_regex_that_read_as_no_matches(tree):
    agent = Agent(tree(FILES), "codex").runs("rg 'apply_coupon(' 2>/dev/null | head")
    assert brief(agent.audit()) == [("silent-failure", 1, "replay", None)]
    assert "unclosed group" in agent.audit().top.sentence
    assert agent.runs("rg -F 'apply_coupon('").audit().top.kind == "retried"


@pytest.mark.parametrize(
    ("command", "reply", "fault"),
    [
        (
            "rg 'a(' .",
            "rg: regex parse error:\n    (?:a()\n    ^\nerror: unclosed group",
            "bad-regex",
        ),
        ("grep -r --trace .", "ugrep: invalid option --trace", "bad-arguments"),
        ("rg --trace .", "rg: unrecognized flag --trace", "bad-arguments"),
        ("rg x lib/*.json", "zsh:1: no matches found: lib/*.json", "unmatched-glob"),
        ("ls app/[slug]", "zsh:1: no matches found: app/[slug]", "shell-quoting"),
        ('rg "to `mode`" .', "zsh:1: command not found: mode", "shell-quoting"),
        ('rg "to `mode`" .', "bash: line 1: mode: command not found", "shell-quoting"),
        ("rg x .", "bash: rg: command not found", "missing-program"),
    ],
)
def test_a_shells_error_is_enough(agent, command, reply, fault):
    assert waste(agent.runs(command, reply, exit_code=2).audit_of_log()) == [(1, fault, None)]


def test_a_read_that_was_too_large(agent):
    refusal = (
        "File content (26800 tokens) exceeds maximum allowed tokens (25000). Please use offset."
    )
    agent.asks(ToolKind.READ, refusal, {"is_error": True}, path="src/cart.py")
    audit = agent.reads("src/cart.py", limit=2).audit_of_log()
    assert waste(audit) == [(1, "read-too-large", 2)]


def test_a_read_of_a_guessed_name(agent):
    agent.reads(".lint.yml")
    assert waste(agent.audit()) == []
    assert waste(agent.reads(".lint.yaml").audit()) == [(1, "wrong-path", 2)]


def test_a_guess_at_the_name_of_some_code_unless_the_agent_then_creates_it(agent):
    assert waste(agent.reads("src/basket.py").audit_of_log()) == [(1, "wrong-path", None)]
    assert waste(agent.writes("src/basket.py").audit_of_log()) == []


def test_a_glob_that_names_the_file_but_is_anchored_elsewhere(agent):
    agent.writes("src/textutil/wrap.py", "def wrap_text():\n")
    assert waste(agent.greps("wrap_text", glob="textutil/wrap.py").audit()) == [(2, "glob", None)]


def test_other_words_in_another_case_are_not_a_fault_of_case(agent):
    assert (1, "case", 2) not in waste(agent.greps("status bar").greps("StatusBar").audit_of_log())


def test_a_path_that_is_right_only_from_the_root(agent):
    error = "<tool_use_error>Path does not exist: src</tool_use_error>"
    facts = {"cwd": f"{CWD}/src/textutil", "is_error": True}
    agent.calls("Grep", {"pattern": "apply_coupon", "path": "src"}, error, **facts)
    assert waste(agent.audit()) == [(1, "working-folder", None)]
    assert waste(agent.reads("src/cart.py").audit()) == [(1, "working-folder", 2)]


class TestNotWasted:
    def test_a_search_that_two_things_kept_from_the_line(self, agent):
        assert waste(agent.greps("APPLY_COUPON", glob="*.yml").greps("apply_coupon").audit()) == []

    def test_a_look_for_one_folders_files_and_then_for_anothers(self, agent):
        agent.asks(ToolKind.FIND, pattern="*cart.py", path="gen").runs("find src -name '*.py'")
        assert waste(agent.audit()) == []

    def test_a_document_that_is_missing_and_then_a_folder_of_that_name(self, agent):
        assert waste(agent.reads("textutil.md").reads("src/textutil/wrap.py").audit()) == []

    def test_a_true_absence(self, agent):
        assert agent.greps("gift_card").greps("apply_coupon").audit().findings == ()

    @pytest.mark.parametrize("command", ["ls docs", "ls docs 2>/dev/null", "cat NOTES.md"])
    def test_a_probe(self, agent, command):
        assert agent.runs(command, exit_code=2).audit().findings == ()

    def test_a_check_that_a_removed_name_is_gone(self, agent):
        agent.writes("src/StatusBar.py", "class StatusBar:\n")
        agent.greps("apply_coupon", path="src/StatusBar.py").greps("apply_coupon")
        assert waste(agent.audit()) == []

    def test_a_search_of_several_paths_of_which_one_is_missing(self, agent):
        assert agent.runs("rg -n apply_coupon src lib", exit_code=2).audit().findings == ()

    def test_a_call_that_the_user_refused(self, agent):
        refusal = "The user doesn't want to proceed with this tool use."
        agent.calls("Grep", {"pattern": "apply_coupon"}, refusal, is_error=True)
        assert agent.greps("apply_coupon").audit().findings == ()

    def test_an_error_message_inside_a_file_that_was_read(self, tree):
        root = tree({"ci.txt": "Building\nbash: line 3: syntax error near `('\n"})
        assert Agent(root, "codex").runs("cat 'ci.txt'", exit_code=0).audit().findings == ()

    @pytest.mark.parametrize("complaint", ["mise: Permission denied", "rg: No such file"])
    def test_a_failure_of_our_own_ripgrep(self, agent, tmp_path, monkeypatch, complaint):
        agent.greps("gift_card").runs("rg gift_card . | head").says("There is no gift_card.")
        shim = f"#!/bin/sh\necho '{complaint}' >&2; exit 2\n"
        put_on_path(tmp_path / "shims", {"rg": shim}, monkeypatch)
        assert agent.audit().findings == ()


def test_waste_is_grouped_by_fault_with_its_cost(agent):
    agent.greps("Wrap_Text").greps("wrap_text").greps('coupon"').greps('coupon"').greps("coupon")
    audit = agent.audit()
    groups = waste_by_fault(audit.findings)
    assert [(group.fault, group.calls) for group in groups] == [("stray-quote", 2), ("case", 1)]
    assert audit.verdict.tokens_lost == sum(group.tokens for group in groups) > 0
    assert str(audit.verdict) == (
        "No sign that search misled the agent. 3 calls were wasted. 5 of 5 verified."
    )
    assert audit.verdict + audit.verdict == replace(
        audit.verdict,
        wasted=6,
        verified=10,
        searches_and_reads=10,
        tokens=2 * audit.verdict.tokens,
        tokens_lost=2 * audit.verdict.tokens_lost,
    )


def test_a_silenced_error_after_a_cd_is_a_drifted_folder(agent):
    line, nothing = "grep -rn coupon src 2>/dev/null; true", "(Bash completed with no output)"
    agent.runs(line, nothing, cwd=f"{CWD}/src/textutil")
    assert waste(agent.audit()) == [(1, "working-folder", None)]


def test_an_error_that_only_replay_shows_is_quoted_without_our_folder(agent):
    agent.runs(f"grep -rn coupon {agent.root}/lib 2>/dev/null | head").runs("grep -rn coupon src")
    assert "“grep: lib: No such file or directory”" in agent.audit().findings[0].sentence


def test_an_error_that_goes_on_after_a_colon_is_quoted_whole(agent):
    agent.calls("Grep", {"pattern": "coupon", "-l": True})
    assert "issue: An unexpected parameter `-l`" in agent.audit().findings[0].sentence


def test_a_wrappers_usage_error_is_a_failure_and_no_result(agent):
    usage = "error: unexpected argument '-r' found\n\nUsage: wrap grep [OPTIONS] <PATTERN>"
    audit = agent.runs("grep -r coupon src | head", usage).audit()
    assert (audit.calls[0].rows, waste(audit)) == ((), [(1, "bad-arguments", None)])


def test_a_remedy_for_git_bash_has_no_backslash_in_its_paths(agent):
    agent.facts["cwd"] = folder = "D:\\shop"
    line = "grep -rn Apply_Coupon D:/shop/src"
    agent.runs(line, "(Bash completed with no output)", cwd=folder)
    agent.runs("grep -rn apply_coupon src", cwd=folder)
    assert "D:/shop/src" in agent.audit().findings[0].remedy.args["command"]


@pytest.mark.parametrize(
    ("tool", "args", "folder", "targets"),
    [
        ("Glob", {"pattern": "src/textutil/*.py"}, "/gen", ["src/textutil/wrap.py"]),
        ("Glob", {"pattern": "src/textutil/cart*"}, "/gen", []),
        ("Grep", {"pattern": "def", "glob": '**/wrap.{py,js}"'}, "", ["src/textutil/wrap.py"]),
        ("Grep", {"pattern": "def", "glob": '**/absent*"'}, "", []),
    ],
)
def test_a_call_missed_only_what_it_would_find_once_mended(agent, tool, args, folder, targets):
    agent.calls(tool, args, "No files found", cwd=CWD + folder)
    assert [finding.target for finding in agent.audit().findings] == targets


def test_a_folder_that_holds_only_a_placeholder_is_rightly_empty(tree):
    agent = Agent(tree({"uploads/.gitkeep": ""}), "claude-code")
    assert not agent.runs("ls uploads").runs("ls -a uploads").audit().findings
