from pathlib import Path

import pytest

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses import load_profile, translate
from grepglass.search.model import Cause
from grepglass.search.pipeline.params import Role
from grepglass.search.pipeline.tool import ToolKind

from support.replies import Agent, flags
from support.trees import Link, numbered

CONTENT = {"output_mode": "content"}


@pytest.fixture
def agent(tree):
    def start(files, profile="claude-code", **options):
        return Agent(profile, tree(files, git=True), **options)

    return start


def test_files_come_newest_first_and_the_header_counts_only_the_page(agent):
    claude = agent({f"f{n}.py": "word\n" for n in range(5)})
    reply = claude("Grep", pattern="word", head_limit=2)
    assert reply.text == "Found 2 files limit: 2\nf4.py\nf3.py"
    assert (reply.hidden, flags(reply)) == ({Cause.CAP: 3}, ["says 2, there are 5"])
    assert claude.follow(reply).text == "Found 2 files limit: 2, offset: 2\nf2.py\nf1.py"
    claude.assert_round_trip(reply)


def test_dotfiles_are_searched_and_a_glob_overrides_ignore_rules(agent):
    claude = agent({".gitignore": "*.log\n", ".rc": "word\n", "run.log": "word\n"})
    reply = claude("Grep", pattern="word", **CONTENT)
    assert (reply.text, reply.hidden) == (".rc:1:word", {Cause.IGNORED: 1})
    assert claude("Grep", pattern="word", glob="*.c,*.{log,h}", **CONTENT).text == "run.log:1:word"


def test_a_glob_that_starts_with_a_dot_and_a_slash_is_anchored(agent):
    claude = agent({"a.py": "word\n", "lib/a.py": "word\n"})
    assert claude("Grep", pattern="word", glob="./*.py", **CONTENT).text == "a.py:1:word"
    assert claude("Grep", pattern="word", glob="!./a.py", **CONTENT).text == "lib/a.py:1:word"


def test_paging_counts_context_lines(agent):
    claude = agent({"a-1-b.py": "word\nat 10:30:00\nx\nx\nword\nx\nx\nword\n"})
    reply = claude("Grep", pattern="word", offset=1, head_limit="4", **CONTENT, **{"-A": 1})
    assert reply.text.split("\n") == [
        *("a-1-b.py-2-at 10:30:00", "--", "a-1-b.py:5:word", "a-1-b.py-6-x", ""),
        "[Showing results with pagination = limit: 4, offset: 1]",
    ]
    assert [(group.count, group.label) for group in reply.groups] == [
        (1, "before the offset"),
        (1, "past the cap of 4"),
    ]
    claude.assert_round_trip(reply)


def test_a_long_line_is_replaced_unless_only_the_match_is_wanted(agent):
    claude = agent({"a.js": "x" * 497 + "word\n"})
    reply = claude("Grep", pattern="word", path="a.js", **CONTENT)
    assert (reply.text, flags(reply)) == ("1:[Omitted long matching line]", ["1 line cut short"])
    claude.assert_round_trip(reply)
    assert claude("Grep", pattern="word", **CONTENT, **{"-o": True}).text == "a.js:1:word"


def test_counts_cover_the_files_past_the_page(agent):
    claude = agent({"a": "word word\nword\n", "b": "word\n"})
    reply = claude("Grep", pattern="word", output_mode="count", head_limit=1)
    assert (
        reply.text == "a:2\n\nFound 3 total occurrences across 2 files. with pagination = limit: 1"
    )
    assert (reply.hidden, flags(reply)) == ({Cause.CAP: 1}, [])
    claude.assert_round_trip(reply)


def test_a_saved_result_loses_its_paging_notice(agent):
    claude = agent({"a": numbered("word {} " + "x" * 100, 300)}, saves_spills=True)
    reply = claude("Grep", pattern="word", **CONTENT)
    assert reply.text.startswith("<persisted-output>\nOutput too large (28.2KB).")
    assert Path(reply.spill).read_text().endswith("pagination = limit: 250]")
    assert [(group.count, group.label) for group in reply.groups] == [
        (233, "past the output cut"),
        (50, "past the cap of 250"),
    ]
    assert "paging notice" in flags(reply)[0]
    assert claude.follow(reply).results[0].line == 18
    claude.assert_round_trip(reply)


@pytest.mark.ripgrep
def test_a_named_binary_file_keeps_its_lines_that_have_no_nul(agent):
    reply = agent({"a": "word\n\0word\n"})("Grep", pattern="word", path="a", **CONTENT)
    assert reply.text == '1:word\nbinary file matches (found "\\0" byte around offset 5)'
    assert reply.hidden == {Cause.BINARY: 1}


@pytest.mark.ripgrep
def test_ripgreps_advice_is_reworded(agent):
    claude = agent({"a": "word\n"})
    reply = claude("Grep", pattern="w(?=o)")
    assert reply.text.endswith("write the pattern without backreferences and look-around.")
    assert (reply.error.kind, reply.hidden) == (ErrorKind.BAD_PATTERN, None)
    assert claude.parse_reply(reply).failed


@pytest.mark.parametrize(
    ("tool", "args", "words"),
    [
        ("Grep", {}, "The required parameter `pattern` is missing"),
        ("Grep", {"pattern": 5}, "expected as `string` but provided as `number`"),
        ("Grep", {"pattern": "a", "offset": -1}, "offset must be a whole number of 0 or more"),
        ("Grep", {"pattern": "a", "output_mode": "x"}, '"code": "invalid_value"'),
        ("Grep", {"pattern": "a", "path": "gone"}, "Path does not exist: gone."),
        ("Glob", {"pattern": "../*"}, 'A relative pattern with a ".." folder'),
        ("Glob", {"pattern": "*", "path": "a.py"}, "Path is not a directory: a.py"),
        ("Glob", {"pattern": "/etc/*"}, "grepglass: /etc/: outside the allowed roots"),
        ("Read", {"file_path": "a.js"}, "/a.py?"),
        ("Read", {"file_path": "a.zip"}, "a binary .zip file"),
        ("LS", {}, "No such tool available: LS"),
        ("Edit", {}, "grepglass: claude-code has no tool 'Edit'"),
    ],
)
def test_a_bad_call_is_refused_in_the_harnesss_words(agent, tool, args, words):
    reply = agent({"a.py": "a\n"})(tool, **args)
    assert reply.error
    assert words in reply.text


def test_glob_is_oldest_first_and_anchored_by_its_leading_folders(agent):
    files = {".gitignore": "b.py\n", "src/b.py": "", "src/a.py": "", "src/in/c.py": ""}
    claude = agent(files | {"lib": Link("src")})
    assert claude("Glob", pattern="src/*.py").text == "src/b.py\nsrc/a.py"
    assert claude("Glob", pattern="c.py").text == "src/in/c.py"
    assert claude("Glob", pattern="gone/*.py").hidden == {}
    linked = claude("Glob", pattern="lib/*.py")
    assert (linked.text, linked.hidden) == ("No files found", {Cause.SYMLINK: 2})


def test_glob_lists_500_paths_but_only_100_of_501(agent):
    claude = agent({f"{n}.py": "" for n in range(500)} | {"x.pyi": ""})
    assert claude("Glob", pattern="*.py").shown == 500
    reply = claude("Glob", pattern="*.py*")
    assert "99.py\n(Showing 100 of 501 matching files; 401 more" in reply.text
    assert (reply.hidden, claude.parse_reply(reply).says_total) == ({Cause.CAP: 401}, 501)
    claude.assert_round_trip(reply)


def test_read_numbers_the_empty_line_after_the_last_newline(agent):
    claude = agent({"a": "\ufeffone\r\ntwo\r\n"})
    reply = claude("Read", file_path="a")
    assert (reply.text, reply.shown) == ("1\tone\n2\ttwo\n3\t", 2)
    claude.assert_round_trip(reply)
    assert "The file has 3 lines." in claude("Read", file_path="a", offset=4).text
    assert flags(claude("Read", file_path="a", limit=1)) == []


def test_the_token_cap_cuts_a_whole_read_and_refuses_a_range(agent):
    claude = agent({"a": ("x" * 99 + "\n") * 1999, "b": "y" * 120_000})
    reply = claude("Read", file_path="a")
    assert (reply.shown, reply.hidden) == (850, {Cause.CAP: 1149})
    assert flags(reply)[-1:] == ["the partial-view notice comes in a separate message"]
    assert "capped with no notice" not in flags(reply)
    assert claude.follow(reply).results[0].line == 851
    assert "set limit to 850 or less" in claude("Read", file_path="a", offset=2).text
    assert claude("Read", file_path="a", allow_large=True).shown == 1999
    assert claude("Read", file_path="b").text == "1\t" + "y" * 85_000


def test_replies_of_older_versions_are_parsed(agent):
    profile = agent({}).engine.profile
    _, glob, read, _ = profile.tools
    text = "     7→one\n     8→two\n\n<system-reminder>\nBe careful.\n</system-reminder>\n"
    rows = read.parse_reply({"file_path": "/p/a"}, text, "/p", read.behaviour).rows
    assert [(row.line, row.text) for row in rows] == [(7, "one"), (8, "two")]
    text = "/p/a\n(Results are truncated. Consider using a more specific path or pattern.)"
    parsed = glob.parse_reply({}, text, "/p", glob.behaviour)
    assert ([row.path for row in parsed.rows], parsed.says_capped) == (["/p/a"], True)


def test_status_1_is_excused_only_after_a_search(agent):
    claude = agent({"a": "\n\n one \n"})
    assert claude("Bash", command="grep two a").text == "(Bash completed with no output)"
    assert claude("Bash", command="grep two a && echo yes").text == "Exit code 1"
    assert claude("Bash", command="cat a").text == " one"


def test_a_failed_command_loses_its_real_end(agent):
    claude = agent({"a": numbered("word {}", 5000)})
    reply = claude("Bash", command="grep -Hn word a; exit 2")
    assert "\n\n... [20012 characters truncated] ...\n\n" in reply.text
    assert reply.results[-1].line < 2000
    assert any("not the real end" in flag for flag in flags(reply))
    assert {row.line for row in claude.parse_reply(reply).rows} <= {row.line for row in reply.rows}


def test_cd_moves_every_tool(agent):
    claude = agent({"src/a": "word\n", "b": "word\n"})
    claude("Bash", command="cd src")
    reply = claude("Grep", pattern="word")
    assert (reply.text, reply.results[0].path) == ("Found 1 file\na", "src/a")


def test_as_shipped_there_is_no_grep_tool_and_grep_obeys_gitignore(agent):
    claude = agent({".gitignore": "b\n", "a": "word\n", "b": "word\n"}, "claude-code.shell-search")
    assert "Grep is not available in this session" in claude("Grep", pattern="word").text
    reply = claude("Bash", command="grep -rn word .")
    assert (reply.text, reply.hidden) == ("a:1:word", {Cause.IGNORED: 1})
    claude.assert_round_trip(reply)


def test_tokens_are_estimated_at_the_rate_of_claudes_models(agent):
    reply = agent({"a.txt": "x" * 283})("Read", file_path="a.txt")
    assert (len(reply.text), reply.tokens) == (285, 100)


@pytest.mark.parametrize(
    ("kind", "values", "line"),
    [
        (ToolKind.GREP, {Role.GLOB: "**/*.py"}, "grep -rnE '--include=*.py' a ."),
        (ToolKind.GREP, {Role.LITERAL: True, Role.LIMIT: 5}, "grep -rn -F a . | head -n 5"),
        (ToolKind.GREP, {Role.MULTILINE: True}, "rg -n -U a ."),
        (ToolKind.FIND, {}, "find . -type f -name a"),
        (ToolKind.FIND, {Role.PATTERN: "*.{c,h}"}, "rg --files -g '*.{c,h}' ."),
    ],
)
def test_as_shipped_a_request_is_typed_as_grep_or_find_where_they_can_do_it(kind, values, line):
    profile = load_profile("claude-code.shell-search")
    call = translate(profile, kind, {Role.PATTERN: "a"} | values, "/").call
    assert call.args["command"] == line
