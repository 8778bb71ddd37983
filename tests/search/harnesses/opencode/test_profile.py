import pytest

from grepglass.search.harnesses.opencode import reply_parser
from grepglass.search.harnesses.registry import load_profile
from grepglass.search.pipeline.behaviour import Behaviour

from support.replies import Agent, flags
from support.trees import Link, numbered

FILES = {
    ".gitignore": "*.gen\n",
    ".ci/job.yml": "kiwi\n",
    "lib/AGENTS.md": "Be brief.",
    "lib/a.py": "pear\nkiwi\n",
    "lib/b.py": "kiwi\r\n",
    "lib/c.gen": "kiwi\n",
    "hundred.txt": numbered("row {}", 100),
    "long.txt": numbered("line {}", 2500),
    "old.txt": b"caf\xe9 fig\n",
    "mac.txt": "one\rtwo\nthree\n",
    "wide.txt": "w" * 70_000 + "plum\n",
    "table.dat": "plain text\n",
}


@pytest.fixture
def opencode(tree):
    return Agent("opencode", tree(FILES, git=True))


def test_naming_a_file_searches_its_whole_folder(opencode):
    reply, root = opencode("grep", pattern="kiwi", path="lib/a.py"), opencode.root
    assert reply.text == (
        f"Found 2 matches\n{root}/lib/a.py:\n  Line 2: kiwi\n\n\n"
        f"{root}/lib/b.py:\n  Line 1: kiwi\r\n"
    )
    assert reply.hidden == {"ignored": 1}
    assert flags(reply) == ["lib/a.py is a file, so lib/ was searched"]


def test_a_full_cap_is_called_truncated(opencode):
    reply = opencode("grep", pattern="^row")
    assert reply.text.startswith("Found 100 matches (more matches available)\n")
    assert flags(reply) == ["says truncated, nothing was cut"]


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("fig|pear", "Invalid ripgrep match output"),
        ("plum|pear", "Ripgrep JSON record exceeded 65536 bytes"),
    ],
)
def test_one_odd_line_loses_every_match(opencode, pattern, text):
    reply = opencode("grep", pattern=pattern)
    assert (reply.text, reply.hidden) == (text, {"error": 2})


@pytest.mark.ripgrep
def test_a_bad_glob_reads_as_no_matches(opencode):
    reply = opencode("grep", pattern="kiwi", include="*.{py")
    assert (reply.text, reply.total) == ("No files found", None)
    assert flags(reply) == ["failed, but reads as no matches"]


def test_git_metadata_is_not_counted_as_hidden(opencode):
    assert opencode("grep", pattern="repositoryformatversion").hidden == {}


def test_glob_outranks_ignore_rules_but_skips_dot_folders(opencode):
    reply = opencode("glob", pattern="*.{gen,yml}")
    assert (reply.text, reply.hidden) == (f"{opencode.root}/lib/c.gen", {"dotfile": 1})


def test_read_pages_through_every_line(opencode):
    first = opencode("read", filePath="long.txt")
    assert "(Showing lines 1-2000 of 2500. Use offset=2001 to continue.)" in first.text
    last = opencode.follow(first)
    assert last.text.endswith("2500: line 2500\n\n(End of file - total 2500 lines)\n</content>")
    assert last.hidden == {"offset": 2000}


def test_a_lone_return_shifts_the_numbers_but_not_the_rows(opencode):
    reply = opencode("read", filePath="mac.txt", offset=3)
    assert "<content>\n3: three\n\n(End of file - total 3 lines)" in reply.text
    assert [row.line for row in reply.results] == [2]
    assert flags(reply) == ["a lone CR ends a line here, so numbers differ from grep's"]


def test_an_extension_alone_makes_a_file_binary(opencode):
    reply = opencode("read", filePath="table.dat")
    assert reply.text == f"Cannot read binary file: {opencode.root}/table.dat"
    assert reply.hidden == {"binary": 1}


def test_a_folders_instructions_come_once(opencode):
    reminder = f"Instructions from: {opencode.root}/lib/AGENTS.md\nBe brief.\n</system-reminder>"
    assert opencode("read", filePath="lib/a.py").text.endswith(reminder)
    assert opencode("read", filePath="lib/b.py").text.endswith("</content>")


def test_instructions_behind_a_link_out_of_the_roots_stay_unread(tree, tmp_path):
    (tmp_path / "outside.md").write_text("private")
    root = tree({"lib/AGENTS.md": Link(str(tmp_path / "outside.md")), "lib/a.py": "pear\n"})
    assert Agent("opencode", root)("read", filePath="lib/a.py").text.endswith("</content>")


def test_read_lists_a_folder_by_pages(opencode):
    reply = opencode("read", filePath="lib", offset=2, limit=2)
    assert "<entries>\nAGENTS.md\nb.py\n\n(Showing 2 of 4 entries." in reply.text
    assert (reply.unit, reply.hidden) == ("file", {"offset": 1, "cap": 1})


def test_a_missing_file_gets_suggestions(opencode):
    text = opencode("read", filePath="LONG").text
    assert text.endswith(f"Did you mean one of these?\n{opencode.root}/long.txt")


@pytest.mark.parametrize(
    ("limit", "fault"),
    [
        (None, "Expected number | undefined, got null"),
        (1.5, "Expected an integer, got 1.5"),
        (-1, "Expected a value greater than or equal to 0, got -1"),
    ],
)
def test_bad_arguments_are_schema_errors(opencode, limit, fault):
    text = opencode("read", filePath="long.txt", limit=limit).text
    assert f'SchemaError({fault}\n  at ["limit"])' in text


def test_bash_keeps_the_end(opencode):
    reply = opencode("bash", command="cat long.txt")
    assert reply.text.startswith("...output truncated...\n\nFull output saved to: ")
    assert (reply.results[0].line, reply.hidden) == (502, {"cap": 501})


def test_bash_hides_a_failure_whose_message_was_discarded(opencode):
    reply = opencode("bash", command="grep kiwi nowhere 2>/dev/null", workdir="lib")
    assert (reply.text, flags(reply)) == ("(no output)", ["failed, but reads as no matches"])


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("grep", {"pattern": "kiwi"}),
        ("grep", {"pattern": "^line"}),
        ("grep", {"pattern": "fig"}),
        ("glob", {"pattern": "*.py"}),
        ("read", {"filePath": "long.txt", "offset": 9}),
        ("read", {"filePath": "lib/a.py"}),
        ("read", {"filePath": "lib"}),
        ("read", {"filePath": "nowhere"}),
        ("bash", {"command": "grep -Hn kiwi a.py", "workdir": "lib"}),
    ],
)
def test_replies_can_be_parsed(opencode, tool, args):
    opencode.assert_round_trip(opencode(tool, **args))


def test_an_older_versions_read_can_be_parsed():
    text = "<file>\n00007| pear\n00008| kiwi\n\n(File has more lines.)\n</file>"
    parsed = reply_parser.read({"filePath": "a.py"}, text, "/p", Behaviour())
    assert [(row.path, row.line, row.text) for row in parsed.rows] == [
        ("/p/a.py", 7, "pear"),
        ("/p/a.py", 8, "kiwi"),
    ]
    assert parsed.says_capped


def test_an_older_read_starts_on_the_line_of_its_tag():
    text = "<path>/p/a</path>\n<type>file</type>\n<content>1: one\n2: two\n\n(End)\n</content>"
    rows = reply_parser.read({}, text, "/p", Behaviour()).rows
    assert [(row.line, row.text) for row in rows] == [(1, "one"), (2, "two")]


def test_up_to_1_4_a_named_file_was_searched_alone(tree):
    root = tree({"a.py": "kiwi\n", "b.py": "kiwi\n"})
    profile = load_profile("opencode")
    assert Agent(profile.at_version("1.4.3"), root)("grep", pattern="kiwi", path="a.py").shown == 1
    assert Agent(profile.at_version("1.19.5"), root)("grep", pattern="kiwi", path="a.py").shown == 2
