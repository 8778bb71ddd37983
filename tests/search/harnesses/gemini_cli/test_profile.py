import pytest

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.translation import translate, values_of
from grepglass.search.model import Call, Cause, Unit
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind

from support.replies import Agent, flags
from support.trees import Link, numbered


@pytest.fixture
def agent(tree):
    return lambda files, profile="gemini-cli": Agent(profile, tree(files, git=True))


def parse(gemini, tool_name, text, **args):
    tool = gemini.engine.profile.tool_for(Call(tool_name, args))
    return tool.parse_reply(args, text, "/p", tool.behaviour)


def test_one_match_gets_fifty_lines_of_context_unless_the_call_gives_any(agent):
    gemini = agent({"a": numbered("row {}.", 200)})
    reply = gemini("grep_search", pattern=r"ROW 100\.")
    assert [row.line for row in reply.rows] == list(range(50, 151))
    gemini.assert_round_trip(reply)
    assert len(gemini("grep_search", pattern=r"row 100\.", after=0).rows) == 1


def test_grep_skips_a_tracked_build_folder_even_when_it_is_named(agent):
    gemini = agent({"build/a.js": "word\n", "b.js": "word\n"})
    reply = gemini("grep_search", pattern="word", dir_path="build")
    assert (reply.shown, reply.hidden) == (0, {Cause.EXCLUDED: 1})


@pytest.mark.ripgrep
def test_ignored_matches_use_up_the_cap_and_hide_its_notice(agent):
    gemini = agent({".gitignore": "a.txt\n", "a.txt": "word\n" * 5, "b.txt": "word\n"})
    reply = gemini("grep_search", pattern="word", include_pattern="*.txt", total_max_matches=5)
    assert reply.text.startswith("No matches found")
    assert reply.hidden == {Cause.IGNORED: 5, Cause.CAP: 1}
    assert "capped with no notice" in flags(reply)


def test_lines_that_the_call_excludes_are_not_counted_as_hidden(agent):
    gemini = agent({"a": "word keep\nword drop\n" * 10, ".b": "word keep\nword drop\n"})
    reply = gemini("grep_search", pattern="word", exclude_pattern="DROP", total_max_matches=4)
    assert [row.line for row in reply.results] == [1, 3, 5, 7]
    assert reply.hidden == {Cause.CAP: 6, Cause.DOTFILE: 1}


def test_names_only_counts_files_though_its_cap_counts_lines(agent):
    gemini = agent({"a": "word\n" * 3, "b": "word\n" * 3, "c": "word\n"})
    reply = gemini("grep_search", pattern="word", names_only=True, total_max_matches=4)
    assert (reply.unit, reply.shown, reply.hidden) == (Unit.FILE, 2, {Cause.CAP: 1})
    gemini.assert_round_trip(reply)


def test_without_ripgrep_git_searches_dotfiles_and_misreads_odd_names(agent):
    files = {".ci/a": "word\n", "café": "word\n", "x:1:y": "word\n"}
    reply = agent(files, "gemini-cli.git-grep")("grep_search", pattern="word", context=0)
    assert reply.backend.name.startswith("git grep")
    assert reply.text.split("\n---\n")[1:] == [
        "File: .ci/a\nL1: word",
        'File: "caf\\303\\251"\nL1: word',
        "File: x\nL1: y:1:word\n---",
    ]


def test_the_header_tells_which_backend_ran(agent):
    text = 'No matches found for pattern "a" in the workspace directory.'
    with_ripgrep = agent({})
    without = Agent("gemini-cli.git-grep", with_ripgrep.root)
    assert parse(with_ripgrep, "grep_search", text, pattern="a") is None
    assert parse(without, "grep_search", text, pattern="a").rows == ()


def test_a_catch_all_route_cannot_be_read_or_listed(agent):
    gemini = agent({"app/[...slug]/page.tsx": "word\n"})
    assert gemini("grep_search", pattern="word").shown == 1
    assert gemini("glob", pattern="**/*.tsx").hidden == {Cause.EXCLUDED: 1}
    reply = gemini("read_file", file_path="app/[...slug]/page.tsx")
    assert (reply.error.kind, reply.hidden) == (ErrorKind.REFUSED, {Cause.EXCLUDED: 1})


def test_glob_prints_a_link_as_its_target_once(agent):
    gemini = agent({"lib/a.py": "", "b.py": Link("lib/a.py")})
    reply = gemini("glob", pattern="**/*.py")
    assert reply.text.split("\n")[1:] == [f"{gemini.root}/lib/a.py"]
    assert reply.hidden == {}


def test_geminiignore_holds_for_every_tool(agent):
    gemini = agent({".geminiignore": "a.txt\n", "a.txt": "word\n"})
    assert gemini("grep_search", pattern="word").hidden == {Cause.IGNORED: 1}
    assert gemini("read_file", file_path="a.txt").hidden == {Cause.IGNORED: 1}
    assert "(1 files were ignored)" in gemini("glob", pattern="*.txt").text
    assert gemini("glob", pattern="*.txt", respect_gemini_ignore=False).shown == 1


def test_a_subfolders_context_file_comes_once_and_is_no_line_of_the_file(agent):
    gemini = agent({"lib/GEMINI.md": "Be brief.\n", "lib/a": "one\n"})
    reply = gemini("read_file", file_path="lib/a")
    assert "Be brief." in reply.text
    gemini.assert_round_trip(reply)
    assert "Be brief." not in gemini("list_directory", dir_path="lib").text


def test_a_request_for_some_lines_becomes_a_first_and_a_last_line(agent):
    profile = agent({}).engine.profile
    request = {Role.PATH: "a", Role.OFFSET: 4, Role.LIMIT: 3}
    call, lost = translate(profile, ToolKind.READ, request, "/p")
    assert (call.args, lost) == ({"file_path": "a", "start_line": 4, "end_line": 6}, ())
    assert values_of(profile.tool_for(call), call) == request


@pytest.mark.parametrize(
    "text",
    [
        "<untrusted_context>\nOutput: a:1:x\nProcess Group PGID: 7\n</untrusted_context>",
        "Output: a:1:x\nProcess Group PGID: 7",
        "Command: rg -n x\nDirectory: (root)\nOutput: a:1:x\nError: (none)\nExit Code: 0\n"
        "Signal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7",
    ],
)
def test_each_versions_shell_wrapper_comes_off(agent, text):
    rows = parse(agent({}), "run_shell_command", text, command="rg -n x").rows
    assert [(row.path, row.line, row.text) for row in rows] == [("/p/a", 1, "x")]


@pytest.mark.parametrize("tool", ["grep_search", "glob", "list_directory", "read_file"])
def test_a_masked_reply_has_no_rows(agent, tool):
    assert parse(agent({}), tool, "<tool_output_masked>\nA preview.", dir_path="a").rows is None
