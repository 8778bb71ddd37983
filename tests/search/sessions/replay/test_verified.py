"""A replay is verified only if it was compared with the log, over the whole of each line."""

from dataclasses import replace
from pathlib import Path

import pytest

from grepglass.search import Call

from support.repositories import unverified
from support.sessions import Agent
from support.trees import numbered

pytestmark = pytest.mark.ripgrep

FILES = {
    "a.py": "before tail\n" + "hit " + "word " * 30 + "ending\nafter\n",
    "wide.py": "wide " + "word " * 600 + "finish\n",
    "many.py": numbered("row {}", 9),
    "more.py": numbered("row {}", 9),
}


@pytest.fixture
def root(tree):
    return tree(FILES)


def tampered(agent, old, new):
    assert unverified(agent.audit()) == {}
    call = agent.events[-1]
    assert old in call.text
    agent.events[-1] = replace(call, text=call.text.replace(old, new))
    return agent.audit().replays[1]


@pytest.mark.parametrize("profile", ["claude-code", "opencode", "pi", "default"])
@pytest.mark.parametrize("new", ["endinG", "ending;", "end"])
def test_a_change_at_the_end_of_a_line_is_noticed(root, profile, new):
    assert not tampered(Agent(root, profile).reads("a.py"), "ending", new).verified
    assert not tampered(Agent(root, profile).greps("hit"), "ending", new).verified


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("cat wide.py", "finish", "other"),
        ("cat a.py", "after", "  after"),
        ("cat a.py many.py", "row 4", "row 44"),
        ("tail -n 2 many.py", "row 8\nrow 9", "row 9\nrow 8"),
        ("rg -n -B1 hit", "tail", "other"),
        ("rg -c row many.py", "9", "8"),
        ("wc -l many.py", "9", "8"),
        ("rg hit a.py", "ending", "other"),
    ],
)
def test_so_is_any_change_in_a_commands_output(root, line, old, new):
    assert not tampered(Agent(root, "codex").runs(line), old, new).verified


@pytest.mark.parametrize(
    ("args", "old", "new"),
    [
        ({"pattern": "row", "output_mode": "count"}, "many.py:9", "many.py:8"),
        ({"pattern": "hit", "output_mode": "content", "-B": 1}, "tail", "other"),
        ({"pattern": "hit", "output_mode": "content", "-n": False}, "ending", "other"),
    ],
)
def test_and_in_a_count_or_in_context(root, args, old, new):
    assert not tampered(Agent(root, "claude-code").calls("Grep", args), old, new).verified


@pytest.mark.parametrize(
    ("profile", "tool", "args", "old", "new"),
    [
        ("claude-code", "Grep", {"pattern": "row", "output_mode": "count"}, "18 total", "19 total"),
        ("claude-code", "Grep", {"pattern": "row", "output_mode": "count"}, "2 files", "3 files"),
        ("claude-code", "Grep", {"pattern": "row"}, "Found 2", "Found 15"),
        ("claude-code", "Grep", {"pattern": "row"}, "more.py", "more.py\nmore.py"),
        ("claude-code", "Read", {"file_path": "many.py"}, "4\trow 4", "4\trow 4\n4\trow 4"),
        ("opencode", "grep", {"pattern": "row"}, "Found 18", "Found 81"),
        ("opencode", "read", {"filePath": "many.py", "limit": 3}, "of 9", "of 90"),
        ("opencode", "read", {"filePath": "many.py"}, "many.py</path>", "more.py</path>"),
        ("pi", "read", {"path": "many.py", "limit": 3}, "7 more", "70 more"),
    ],
)
def test_and_in_a_total_a_header_or_a_repeated_line(root, profile, tool, args, old, new):
    assert not tampered(Agent(root, profile).calls(tool, args), old, new).verified


@pytest.mark.parametrize(
    ("new", "verified"),
    [("before REDACTED", True), ("b[REDACTED] REDACTEDl", True), ("REDACTED head", False)],
)
def test_a_masked_line_is_compared_where_it_is_not_masked(root, new, verified):
    for agent in (Agent(root).reads("a.py"), Agent(root, "codex").runs("cat a.py")):
        assert tampered(agent, "before tail", new).verified is verified


def test_a_reply_that_cannot_be_parsed_does_not_agree(root):
    agent = Agent(root).calls("read", {"filePath": "a.py"}, "Something else entirely")
    agent.calls("read", {"filePath": "absent.py"}, "Something else entirely")
    agent.runs("tail -n 1 absent.py", "some text\n")
    assert list(unverified(agent.audit())) == [1, 2, 3]


def test_two_failures_agree_only_if_they_are_the_same(root):
    agent = Agent(root).reads("absent.py")
    agent.calls("read", {"filePath": "absent.py"}, "The user rejected this.", is_error=True)
    assert list(unverified(agent.audit())) == [2]


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("wc -l many.py", "       9 many.py\n"),
        ("sed -n 1p absent.py", "sed: absent.py: No such file or directory\n"),
        ("grep -r 'row 1'", "./more.py:row 1\n./many.py:row 1\n"),
    ],
)
def test_a_macs_wording_is_no_difference(root, line, output):
    assert unverified(Agent(root).runs(line, output).audit()) == {}


def test_another_order_above_a_cap_agrees_but_fewer_results_do_not(root):
    agent = Agent(root).runs("rg -n row | head -2", "more.py:1:row 1\nmore.py:2:row 2\n")
    agent.runs("rg -n row | head -2", "many.py:1:row 1\nmany.py:2:row 2\n")
    agent.runs("rg -n row | head -2", "more.py:1:row 1\n")
    agent.runs("rg -n row | head -2", "more.py:1:row 1\nmore.py:2:row two\n")
    assert list(unverified(agent.audit())) == [3, 4]


def test_other_files_above_a_cap_agree_where_the_newest_come_first(root):
    agent = Agent(root, "claude-code")
    for name in ("many.py", "more.py", "a.py"):
        agent.calls("Grep", {"pattern": "row", "head_limit": 1}, f"Found 1 file limit: 1\n{name}")
    assert list(unverified(agent.audit())) == [3]


def test_a_failed_commands_output_may_be_logged_twice(root):
    error = "(eval):1: no matches found: *.ts\n(eval):1: no matches found: *.js"
    agent = Agent(root, "claude-code", shell="zsh")
    agent.runs("ls *.ts; ls *.js", f"Exit code 1\n{error}\n\n{error}", exit_code=1)
    assert unverified(agent.audit()) == {}


class TestOtherWork:
    def test_a_search_is_checked_where_its_output_can_be_told_apart(self, root):
        agent = Agent(root).runs("make lint >/dev/null && rg -n after", "a.py:3:after\n")
        agent.runs("make lint >/dev/null && rg -n after", "a.py:3:before\n")
        agent.runs("make lint; sed -n 2,3p many.py", "ok\nrow 2\nrow 3\n")
        assert list(unverified(agent.audit())) == [2]

    def test_and_is_left_unchecked_where_it_cannot(self, root):
        agent = Agent(root).runs("make lint; grep -c zzz a.py", "0\n7\n")
        assert "cannot be told apart" in agent.audit().replays[1].refusal


def test_a_reply_that_a_script_changed_is_neither_verified_nor_different(root):
    agent = Agent(root).runs("cat many.py", "row 1\n", is_reworded=True)
    audit = agent.runs("head -1 many.py", "row 1\n", is_reworded=True).audit()
    assert (list(unverified(audit)), audit.replays[1].difference) == ([1], None)


class TestReasons:
    def test_a_version_is_not_blamed_for_other_results(self, root):
        agent = Agent(root, version="0.1").calls("grep", {"pattern": "hit"}, "No files found")
        assert agent.audit().replays[1].difference.reason == "unknown"

    def test_nor_for_a_limit_that_we_only_estimate(self, root):
        agent = Agent(root, "claude-code", version="2.0.1")
        agent.calls("Read", {"file_path": "a.py"}, "File content (30000 tokens) exceeds the limit")
        assert agent.audit().replays[1].difference.reason == "unknown"

    @pytest.mark.parametrize(("version", "reason"), [("0.1", "harness-version"), (None, "unknown")])
    def test_it_is_blamed_where_the_lines_agree_and_the_limit_does_not(self, root, version, reason):
        reply = "<file>\n00001| row 1\n\n(File has more lines)"
        agent = Agent(root, version=version).calls("read", {"filePath": "many.py"}, reply)
        assert agent.audit().replays[1].difference.reason == reason

    def test_a_call_that_was_stopped_is_said_to_be(self, root):
        reply = "<tool_use_error>Sibling tool call errored</tool_use_error>"
        agent = Agent(root, "claude-code").calls("Read", {"file_path": "a.py"}, reply)
        assert unverified(agent.audit())[1].endswith("the harness or the user stopped the call.")

    @pytest.mark.parametrize("name", ["cancelled.py", "src/aborted", "is_interrupted"])
    def test_but_a_files_name_does_not_say_so(self, root, name):
        Path(root, name).parent.mkdir(exist_ok=True)
        Path(root, name).write_text("x\n")
        agent = Agent(root).runs(f"cat {name}", f"cat: {name}: No such file or directory\n")
        assert "stopped" not in unverified(agent.audit())[1]

    def test_a_listing_that_a_wrapper_added_to_does_not_blame_the_tree(self, root):
        agent = Agent(root).runs("ls m*.py", "many.py  54B\nmore.py  54B\n")
        assert "an alias or a wrapper" in unverified(agent.audit())[1]

    def test_a_failed_replay_is_quoted_without_the_folder_that_it_ran_in(self, root):
        agent = Agent(root, "claude-code").calls("Read", {"file_path": "gone.py"}, "1\tx")
        assert unverified(agent.audit())[1].startswith("The replay fails (File does not exist);")

    def test_a_windows_path_outside_the_folder_is_not_looked_for_inside_it(self, root):
        agent = Agent(root, "claude-code", cwd="D:\\shop")
        agent.calls("Read", {"file_path": "C:\\notes\\a.md"}, "1\tx", cwd="D:\\shop")
        agent.runs("cat C:/notes/a.md", "x", cwd="D:\\shop")
        refusal = "C:/notes/a.md is outside the session's folder"
        assert unverified(agent.audit()) == {1: refusal, 2: refusal}

    def test_a_windows_log_never_blames_the_tree(self, root):
        agent = Agent(root, cwd="C:\\shop")
        for path in ("c:\\shop\\a.py", "c:\\shop\\absent.py"):
            reply = "<file>\n00001| before tail\n\n(File has more lines)"
            agent.calls("read", {"filePath": path, "limit": 1}, reply, cwd="C:\\shop")
        audit = agent.audit()
        assert list(unverified(audit)) == [2]
        assert audit.replays[2].difference.reason == "unknown"


def test_a_line_is_replayed_in_the_logs_shell(root):
    line, reply = "grep -r hit --include=*.ts .", "zsh:1: no matches found: --include=*.ts\n"
    audits = [Agent(root, shell=shell).runs(line, reply).audit() for shell in ("zsh", "bash")]
    assert [audit.verified for audit in audits] == [1, 0]


def test_our_own_backends_failure_is_not_the_agents(root, tmp_path, monkeypatch):
    agent = Agent(root).greps("zzz")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/rg").write_text("#!/no/such/interpreter\n")
    (tmp_path / "bin/rg").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    audit = agent.audit()
    assert not audit.findings
    assert audit.replays[1].difference is None


@pytest.mark.parametrize(("folder", "verified"), [("/Users/me/shop", True), ("/srv/shop", False)])
def test_a_mac_reads_a_file_under_its_name_in_another_case(root, folder, verified):
    agent = Agent(root, cwd=folder)
    text = agent.engine.call(Call("read", {"filePath": f"{root}/many.py"})).text
    typed = f"{folder}/Many.py"
    agent.calls("read", {"filePath": typed}, text.replace(f"{root}/many.py", typed), cwd=folder)
    replay = agent.audit().replays[1]
    assert replay.verified is verified
    assert verified or str(root) not in replay.difference.sentence
