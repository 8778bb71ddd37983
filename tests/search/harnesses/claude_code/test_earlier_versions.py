import pytest

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.registry import load_profile
from grepglass.search.model import Call, Cause, FlagKind

from support.replies import Agent
from support.trees import numbered

PROFILE = load_profile("claude-code")


def parse(tool_name, text, **args):
    tool = PROFILE.tool_for(Call(tool_name, args))
    return tool.parse_reply(args, text, "/p", tool.behaviour)


def parse_content(text, **args):
    return parse("Grep", text, output_mode="content", **args)


@pytest.mark.parametrize(
    ("paging", "says_capped", "fills_cap"),
    [
        ("limit: 30, offset: 0", False, False),
        ("limit: 30, offset: 5", False, False),
        ("limit: 2, offset: 0", False, True),
        ("limit: 2", True, False),
    ],
)
def test_a_footer_that_only_repeats_the_limit_is_no_cap(paging, says_capped, fills_cap):
    content = parse_content(f"a:1:x\na:2:x\n\n[Showing results with pagination = {paging}]")
    files = parse("Grep", f"Found 2 files {paging}\na\nb")
    for parsed in (content, files):
        assert len(parsed.rows) == 2
        assert (parsed.says_capped, parsed.fills_cap) == (says_capped, fills_cap)


def test_context_lines_count_whether_their_paths_are_absolute_or_relative():
    rows = parse_content("/p/lib/a.go-1-one\nlib/a.go:2:two\nlib/a.go-3-x := 3").rows
    assert [(row.path, row.line, row.context) for row in rows] == [
        ("/p/lib/a.go", 1, True),
        ("/p/lib/a.go", 2, False),
        ("/p/lib/a.go", 3, True),
    ]


def test_a_line_that_the_old_cut_broke_is_left_out():
    parsed = parse_content("a:1:whole\na:2:bro\n\n... [48 lines truncated] ...")
    assert ([row.text for row in parsed.rows], parsed.says_capped) == (["whole"], True)


def test_the_count_of_one_file_is_a_result_although_its_total_says_none():
    text = "32\n\nFound 0 total occurrences across 0 files."
    parsed = parse("Grep", text, output_mode="count", path="a.go")
    assert ([row.path for row in parsed.rows], parsed.says_total) == (["/p/a.go"], None)


def test_the_notice_of_a_reset_folder_is_not_a_line_of_the_file():
    parsed = parse("Bash", "one\nShell cwd was reset to /p", command="cd /q && cat a")
    assert [(row.path, row.text) for row in parsed.rows] == [("/q/a", "one")]


@pytest.mark.parametrize("tool", ["Grep", "Read"])
def test_a_reply_in_unknown_words_has_no_rows(tool):
    assert parse(tool, "Something new happened.").rows is None


@pytest.mark.parametrize(
    ("version", "text"),
    [("2.1.39", "No matches found"), ("2.1.208", "Search failed"), (None, "Search failed")],
)
def test_a_bad_pattern_read_as_no_matches_before_2_1_208(tree, version, text):
    claude = Agent(PROFILE.at_version(version), tree({"a": "run(\n"}))
    reply = claude("Grep", pattern="run(", output_mode="content")
    assert reply.text.startswith(text)
    assert reply.error.kind is ErrorKind.BAD_PATTERN
    is_silent = any(flag.kind is FlagKind.SILENT_FAILURE for flag in reply.flags)
    assert is_silent == (text == "No matches found")


def test_earlier_versions_tidied_a_context_line_up_to_its_colon(tree):
    claude = Agent(PROFILE.at_version("2.1.12"), tree({"a": "// Note: a//b\nword\n// plain\n"}))
    reply = claude("Grep", pattern="word", output_mode="content", context=1)
    assert reply.text == "a-1-/ Note: a//b\na:2:word\na-3-// plain"


def test_earlier_versions_had_other_caps(tree):
    files = {f"{n}.py": "" for n in range(101)} | {"a": numbered("w", 300), "b": "y\n" * 60_000}
    claude = Agent(PROFILE.at_version("2.0.76"), tree(files))
    assert claude("Glob", pattern="*.py").hidden == {Cause.CAP: 1}
    assert claude("Grep", pattern="w", output_mode="content").shown == 300
    assert "exceeds maximum allowed tokens" in claude("Read", file_path="b").text


@pytest.mark.parametrize(("version", "shown"), [("2.1.209", 100), ("2.1.300", 101)])
def test_globs_lower_cap_outlasted_the_other_differences(tree, version, shown):
    claude = Agent(PROFILE.at_version(version), tree({f"{n}.py": "" for n in range(101)}))
    assert claude("Glob", pattern="*.py").shown == shown
