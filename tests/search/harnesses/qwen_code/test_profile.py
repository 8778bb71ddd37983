import os

import pytest

from support.replies import Agent, flags
from support.trees import Link, numbered

FILES = {
    "a.py": "Token one\nrest  \n",
    "lib/b.py": "  token 2\n",
    ".hidden": "token\n",
    "out/c.py": "token\n",
    "private.txt": "token\n",
    ".gitignore": "out/\n",
    ".qwenignore": "private.txt\n",
}


@pytest.fixture
def qwen(tree):
    return lambda files=FILES, variant="": Agent(f"qwen-code{variant}", tree(files, git=True))


def test_grep_ignores_case_and_names_the_rule_behind_each_hidden_match(qwen):
    agent = qwen()
    reply = agent("grep_search", pattern="token")
    assert reply.text == (
        'Found 2 matches for pattern "token" in the workspace directory:\n---\n'
        f"{agent.root}/a.py:1:Token one\n{agent.root}/lib/b.py:1:  token 2"
    )
    assert reply.hidden == {"ignored": 2, "dotfile": 1}
    assert {g.rule.source for g in reply.groups if g.rule} == {".gitignore", ".qwenignore"}
    agent.assert_round_trip(reply)


def test_a_glob_outranks_gitignore_but_not_qwenignore(qwen):
    reply = qwen()("grep_search", pattern="token", glob="*.txt")
    assert (reply.shown, reply.hidden) == (0, {"ignored": 1})


def test_a_pattern_must_compile_in_javascript(qwen):
    reply = qwen()("grep_search", pattern="(?i)a")
    assert reply.text.endswith("Invalid regular expression: /(?i)a/: Invalid group")
    assert reply.error.kind == "bad-pattern"


@pytest.mark.ripgrep
@pytest.mark.parametrize("pattern", ["a(?=b)", r"a\nb"])
def test_a_failure_of_ripgrep_quotes_the_command(qwen, pattern):
    agent = qwen()
    text = agent("grep_search", pattern=pattern).text
    assert text.startswith("Error during grep search operation: Command failed: rg --json")
    assert f"--ignore-file {agent.root}/.qwenignore --threads 4 {agent.root}\n" in text


def test_a_line_that_is_not_utf8_loses_its_text(qwen):
    reply = qwen({"a.txt": b"word \xe9\n"})("grep_search", pattern="word")
    assert reply.text.endswith("a.txt:1:")
    assert reply.results[0].clipped


def test_a_big_grep_is_cut_twice(qwen):
    reply = qwen({"a.txt": numbered("hit {} " + "x" * 80, 900)})("grep_search", pattern="hit")
    said = int(reply.text.rpartition("[")[2].split()[0])
    assert "... [CONTENT TRUNCATED] ..." in reply.text
    assert reply.total == 900
    assert reply.hidden["cap"] > said
    assert any(flag.startswith("cut twice") for flag in flags(reply))


@pytest.mark.parametrize(
    ("variant", "paths"),
    [
        (".git-grep", {".hidden", "a.py", "lib/b.py", "private.txt"}),
        (".grep", {".hidden", "lib/b.py", "out/c.py", "private.txt"}),
        (".javascript", {".hidden", "a.py", "lib/b.py", "link", "out/c.py", "private.txt"}),
    ],
)
def test_each_fallback_has_its_own_scope_and_case(qwen, variant, paths):
    agent = qwen(FILES | {"link": Link("a.py")}, variant)
    reply = agent("grep_search", pattern="token")
    assert {row.path for row in reply.results} == paths
    assert "File: lib/b.py\nL1: token 2\n---" in reply.text
    agent.assert_round_trip(reply)


def test_a_pattern_that_git_and_grep_refuse_reaches_javascript(qwen):
    reply = qwen(variant=".git-grep")("grep_search", pattern=r"token \d|\1")
    assert [row.path for row in reply.results] == ["lib/b.py"]
    assert reply.backend.stands_in_for == "a JavaScript regex"
    assert reply.error is None


def test_outside_a_repository_git_grep_gives_way_to_grep(tree):
    reply = Agent("qwen-code.git-grep", tree(FILES))("grep_search", pattern="Token")
    assert (reply.shown, reply.backend.name.split()[0]) == (1, "grep")


def test_the_format_of_a_hit_tells_the_variants_apart(qwen):
    main = qwen()
    fallback = Agent("qwen-code.grep", main.root)
    assert main.parse_reply(fallback("grep_search", pattern="token")) is None
    assert fallback.parse_reply(main("grep_search", pattern="token")) is None


def test_glob_puts_only_recent_files_first(qwen):
    agent = qwen({"a.py": "", "b.PY": "", "lib/c.py": "", "z.py": ""})
    os.utime(agent.root / "z.py")
    reply = agent("glob", pattern="*.py")
    assert [row.path for row in reply.results] == ["z.py", "a.py", "b.PY"]
    assert flags(reply) == ["says newest first, but files over a day old go by name"]
    agent.assert_round_trip(reply)


def test_glob_stops_collecting_before_it_sorts(qwen):
    reply = qwen({f"{n:04}.md": "" for n in range(1005)})("glob", pattern="*.md")
    assert reply.text.startswith("Found at least 1000 file(s)")
    assert (reply.results[0].path, reply.shown, reply.total) == ("0005.md", 100, 1005)


def test_a_listing_counts_what_is_ignored_but_keeps_ignored_folders(qwen):
    agent = qwen()
    reply = agent("list_directory", path=str(agent.root), ignore=[".*ignore"])
    assert reply.text.endswith(
        "[DIR] lib\n[DIR] out\n.hidden\na.py\n\n(1 git-ignored, 1 qwen-ignored)"
    )
    agent.assert_round_trip(reply)


def test_a_read_counts_its_offset_from_zero(qwen):
    agent = qwen({"a.txt": numbered("line {}  ", 9)})
    reply = agent("read_file", file_path=f"{agent.root}/a.txt", offset=3, limit="2")
    assert reply.text == "Showing lines 4-5 of 10 total lines.\n\n---\n\nline 4\nline 5"
    assert reply.hidden == {"offset": 3, "cap": 4}
    assert reply.next_call.args["offset"] == 5
    agent.assert_round_trip(reply)


def test_a_second_whole_read_is_a_placeholder_until_the_file_changes(qwen):
    agent = qwen()
    path = agent.root / "a.py"
    assert agent("read_file", file_path=str(path)).text == "Token one\nrest\n"
    assert agent("read_file", file_path=str(path)).text.startswith("[File a.py unchanged")
    path.write_text("new\n")
    assert agent("read_file", file_path=str(path)).text == "new\n"


def test_a_read_refuses_what_qwenignore_names(qwen):
    agent = qwen()
    reply = agent("read_file", file_path=f"{agent.root}/private.txt")
    assert reply.text.endswith("is ignored by .qwenignore pattern(s).")
    assert reply.hidden == {"ignored": 1}


def test_the_shell_labels_its_fields_and_keeps_two_ends(qwen):
    agent = qwen({"a.txt": numbered("line {}", 9000)})
    reply = agent("run_shell_command", command="sed -n 2p a.txt")
    assert reply.text.startswith("Command: sed -n 2p a.txt\nDirectory: (root)\nOutput: line 2\n")
    agent.assert_round_trip(reply)
    flood = agent("run_shell_command", command="cat a.txt")
    assert (flood.results[0].line, flood.results[-1].line, flood.total) == (1, 9000, 9000)
    assert len(flood.text) < 4500
