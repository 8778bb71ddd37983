import pytest

from support.replies import Agent, flags
from support.trees import numbered

FILES = {
    ".gitignore": "*.gen\n",
    "latin.txt": b"row caf\xe9\n",
    "older.txt": numbered("row {}", 100),
    ".ci/job.txt": "\ufeffkiwi\n",
    "made.gen": "row 0\n",
    "newer.txt": "row 0\n",
}


@pytest.fixture
def mimo(tree):
    return Agent("mimo-code", tree(FILES, git=True))


def test_grep_sorts_by_age_before_its_cap_and_gives_the_total(mimo):
    reply = mimo("grep", pattern=r"^row \d")
    assert reply.text.startswith(f"Found 101 matches (showing first 100)\n{mimo.root}/newer.txt:\n")
    assert "(Results truncated: showing 100 of 101 matches (1 hidden). Consider" in reply.text
    assert (reply.hidden, reply.flags) == ({"cap": 1, "ignored": 1}, ())
    assert mimo.parse_reply(reply).says_total == 101
    mimo.assert_round_trip(reply)


@pytest.mark.parametrize(("path", "count"), [("older.txt", 100), ("made.gen", 1)])
def test_a_named_file_alone_is_searched_and_a_full_cap_is_not_truncated(mimo, path, count):
    assert mimo("grep", pattern="row", path=path).text.startswith(f"Found {count} matches\n")


@pytest.mark.parametrize("args", [{"pattern": "("}, {"pattern": "row", "path": "nowhere"}])
def test_a_failed_grep_reads_as_no_matches(mimo, args):
    reply = mimo("grep", **args)
    assert (reply.text, flags(reply)) == ("No files found", ["failed, but reads as no matches"])


def test_a_line_that_is_not_utf8_fails_the_grep_even_past_the_cap(mimo):
    reply = mimo("grep", pattern="^row")
    assert (reply.text, reply.hidden["error"]) == ("invalid ripgrep output", 102)


def test_glob_enters_dot_folders_and_lists_the_newest_first(mimo):
    paths = [row.path for row in mimo("glob", pattern="*.txt").results]
    assert paths == ["newer.txt", ".ci/job.txt", "older.txt", "latin.txt"]


def test_glob_caps_before_it_sorts(tree):
    reply = Agent("mimo-code", tree({f"{n:03}.txt": "" for n in range(101)}))("glob", pattern="*")
    assert (reply.results[0].path, reply.hidden) == ("099.txt", {"cap": 1})
    assert [flag.message for flag in reply.flags] == ["order varies"]


def test_a_star_opens_git_metadata(mimo):
    assert mimo("grep", pattern="repositoryformatversion").hidden == {}
    assert mimo("grep", pattern="repositoryformatversion", include="*").shown == 1


def test_read_keeps_a_byte_order_mark_and_refuses_offset_0(mimo):
    assert "1: \ufeffkiwi\n" in mimo("read", file_path=".ci/job.txt").text
    refused = mimo("read", file_path="older.txt", offset=0)
    assert refused.text == "offset must be greater than or equal to 1"


def test_bash_keeps_both_ends(mimo):
    reply = mimo("bash", command="cat older.txt", description="look", max_output_tokens=6)
    assert reply.text.startswith(
        "Warning: truncated output (original token count: 173)\n\n"
        "row 1\nrow 2\n\n…168 tokens truncated…\nrow 100\n\n\nFull output saved to: "
    )
    assert ([row.line for row in reply.results], reply.hidden) == ([1, 2, 100], {"cap": 97})
    assert [row.line for row in mimo.parse_reply(reply).rows] == [1, 2]
