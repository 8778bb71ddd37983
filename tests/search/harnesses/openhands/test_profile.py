import pytest

from support.replies import Agent, flags
from support.trees import Link, numbered

FILES = {
    "a.py": "first\nToken(x)\n",
    "lib/b.py": "token --quick\n",
    ".hidden.py": "token\n",
    ".ci/c.py": "token\n",
    "d.log": "token\n",
    ".gitignore": "*.log\n",
    "link.py": Link("a.py"),
}


@pytest.fixture
def openhands(tree):
    return lambda files=FILES, variant="": Agent(f"openhands{variant}", tree(files, git=True))


def paths(reply):
    return [row.path for row in reply.results]


def test_grep_gives_names_newest_first(openhands):
    agent = openhands()
    reply = agent("grep", pattern="token")
    assert agent("grep", pattern="token").text == (
        f"Found 2 file(s) containing pattern 'token' in '{agent.root}':\n"
        f"{agent.root}/lib/b.py\n{agent.root}/a.py"
    )
    assert (reply.unit, reply.hidden) == ("file", {"ignored": 1, "dotfile": 2})
    agent.assert_round_trip(reply)


@pytest.mark.parametrize("variant", ["", ".grep", ".python"])
def test_include_lets_in_hidden_files_but_not_hidden_folders(openhands, variant):
    reply = openhands(variant=variant)("grep", pattern="token", include="*.py")
    assert paths(reply) == [".hidden.py", "lib/b.py", "a.py"]
    assert reply.hidden == {"dotfile": 1}


def test_an_include_with_braces_can_never_match(openhands):
    reply = openhands()("grep", pattern="token", include="*.{py,log}")
    assert reply.text.startswith("No files found")
    assert "matches nothing" in flags(reply)[0]


@pytest.mark.ripgrep
@pytest.mark.parametrize("pattern", ["token(?= )", "--quick"])
def test_a_failure_of_ripgrep_reads_as_no_matches(openhands, pattern):
    reply = openhands()("grep", pattern=pattern)
    assert reply.text.startswith("No files found")
    assert flags(reply) == ["failed, but reads as no matches"]


@pytest.mark.parametrize("pattern", ["--pre=sh", "-v"])
def test_a_pattern_that_is_a_real_flag_is_not_replayed(openhands, pattern):
    assert openhands()("grep", pattern=pattern).error.kind == "not-replayed"


def test_system_grep_is_basic_and_falls_to_python_call_by_call(openhands):
    agent = openhands(variant=".grep")
    assert paths(agent("grep", pattern="first|quick")) == []
    reply = agent("grep", pattern=r"token\(")
    assert (paths(reply), reply.backend.dialect, reply.error) == (["a.py"], "Python re", None)


def test_python_anchors_at_the_start_of_the_file(openhands):
    assert paths(openhands(variant=".python")("grep", pattern="^token")) == ["d.log", "lib/b.py"]


def test_the_count_is_of_what_was_kept(openhands):
    agent = openhands({f"{n}.txt": "" for n in range(100)} | {"x.md": ""})
    assert flags(agent("glob", pattern="*.*t")) == ["says truncated, nothing was cut"]
    assert flags(agent("glob", pattern="*.{txt,md}")) == ["says 100, there are 101"]


def test_python_glob_lists_links_and_needs_the_dot_spelled(openhands):
    agent = openhands(variant=".python")
    assert set(paths(agent("glob", pattern="*.py"))) == {"a.py", "link.py", "lib/b.py"}
    assert paths(agent("glob", pattern=".*.py")) == [".hidden.py"]


def test_a_view_clamps_its_range(openhands):
    agent = openhands()
    args = {"command": "view", "path": f"{agent.root}/a.py", "view_range": [2, 9]}
    assert agent("file_editor", **args).text == (
        "NOTE: We only show up to 2 since there're only 2 lines in this file.\n"
        f"Here's the result of running `cat -n` on {agent.root}/a.py:\n     2\tToken(x)\n"
    )


def test_numbers_after_the_cut_are_wrong_in_the_text_and_right_in_the_rows(openhands):
    agent = openhands({"a.txt": numbered("line {}", 20_000)})
    reply = agent("file_editor", command="view", path=f"{agent.root}/a.txt", view_range=[1, 20_000])
    number, text = reply.text.splitlines()[-1].split("\t")
    assert text == "line 20000"
    assert int(number) < 2000
    assert reply.results[-1].line == agent.parse_reply(reply).rows[-1].line == 20_000
    assert reply.total == 20_000
    assert "the line numbers after the cut are wrong" in flags(reply)
    whole = {row.line for row in reply.results if not row.clipped}
    assert reply.next_call.args["view_range"][0] == min(set(range(1, 20_000)) - whole)


def test_a_folder_shows_two_levels_and_counts_only_the_top_ones_hidden(openhands):
    agent = openhands({"lib/deep/a.py": "", "lib/.b": "", ".c": ""})
    reply = agent("file_editor", command="view", path=str(agent.root))
    assert "\n2 hidden files/directories" in reply.text
    assert paths(reply) == ["lib", "lib/deep"]
    agent.assert_round_trip(reply)


def test_an_edit_is_not_replayed(openhands):
    agent = openhands()
    reply = agent("file_editor", command="create", path=f"{agent.root}/new", file_text="x")
    assert reply.error.kind == "not-replayed"
    assert not (agent.root / "new").exists()


def test_an_unknown_argument_is_a_validation_error(openhands):
    agent = openhands()
    assert "limit\n  Extra inputs are not permitted" in agent("glob", pattern="*", limit=1).text
    assert agent("glob", pattern="*.py", summary="look").error is None


def test_the_terminal_remembers_its_folder(openhands):
    agent = openhands()
    agent("terminal", command="cd lib")
    reply = agent("terminal", command="cat b.py")
    assert reply.text.startswith("\x1b[?2004ltoken --quick\n\x1b[?2004h\n[The command completed")
    assert f"[Current working directory: {agent.root}/lib]" in reply.text
    agent.assert_round_trip(reply)


def test_long_terminal_output_is_cut_before_it_is_saved(openhands):
    reply = openhands({"a.txt": numbered("line {}", 9000)})("terminal", command="cat a.txt")
    assert (len(reply.text), reply.total, reply.results[-1].line) == (30_000, 9000, 9000)
    assert "the saved output is called complete, but is cut as well" in flags(reply)
