import json
import re
from pathlib import Path

import pytest

from grepglass.search.harnesses.kimi_code import grep
from grepglass.search.model import Cause

from support.replies import Agent, flags
from support.trees import numbered

CONTENT = {"output_mode": "content"}
FAILED = "<system>ERROR: Tool execution failed.</system>\n"


@pytest.fixture
def agent(tree):
    return lambda files, **options: Agent("kimi-code", tree(files, git=True), **options)


def untimed(reply):
    assert re.match(r"Wall time: \d+\.\d{3} seconds\n", reply.text)
    return reply.text.partition("\n")[2]


def test_some_sensitive_files_are_dropped_silently_and_others_by_name(agent):
    names = (".env", "credentials_store.py", ".env.example", "id_rsa.pub")
    kimi = agent(dict.fromkeys(names, "word\n"))
    reply = kimi("Grep", pattern="word")
    assert untimed(reply) == (
        "id_rsa.pub\n.env.example\nFiltered 1 sensitive file(s): credentials_store.py"
    )
    assert reply.hidden == {Cause.EXCLUDED: 2}
    kimi.assert_round_trip(reply)
    refused = kimi("Read", path="credentials_store.py")
    assert ("is blocked" in refused.text, refused.hidden) == (True, {Cause.EXCLUDED: 1})


def test_the_total_counts_lines_of_output(agent):
    kimi = agent({"a": "word\nx\nx\nword\nx\n"})
    reply = kimi("Grep", pattern="word", head_limit=2, **CONTENT, **{"-A": 1})
    assert untimed(reply) == (
        "a:1:word\na-2-x\nResults truncated to 2 lines (total: 5). Use offset=2 to see more."
    )
    assert (reply.hidden, flags(reply)) == ({Cause.CAP: 1}, ["says 5, there are 2"])
    kimi.assert_round_trip(reply)


def test_an_offset_past_the_end_reads_as_no_matches(agent):
    reply = agent({"a": "word\n"})("Grep", pattern="word", offset=5, **CONTENT)
    assert (untimed(reply), reply.hidden) == ("No non-sensitive matches found", {Cause.OFFSET: 1})
    assert flags(reply) == ["says no matches, but the offset is past their end"]


def test_counts_are_of_occurrences(agent):
    kimi = agent({"a": "word word\n"})
    reply = kimi("Grep", pattern="word", output_mode="count_matches")
    assert untimed(reply) == "Found 2 total occurrences across 1 file.\na:2"
    kimi.assert_round_trip(reply)


def test_matches_past_the_buffer_are_not_in_the_total(agent, monkeypatch):
    kimi = agent({"a": "word\n" * 9})
    monkeypatch.setattr(grep, "_BUFFER_BYTES", 4 * len(f"{kimi.root}/a:1:word\n"))
    reply = kimi("Grep", pattern="word", head_limit=2, **CONTENT)
    assert "(total: 4 of a partial result set)" in reply.text
    assert (reply.shown, reply.total) == (2, 9)


def test_large_output_loses_the_ends_of_its_lines_or_else_its_middle(agent):
    files = {"a": ("x" * 9000 + "word\n") * 6, "b": numbered("word {} " + "y" * 300, 200)}
    kimi = agent(files, saves_spills=True)
    shortened = kimi("Grep", pattern="word", path="a", **CONTENT)
    assert shortened.text.count("x[...truncated]\n") == 6
    assert flags(shortened) == ["6 lines cut short"]
    kimi.assert_round_trip(shortened)
    elided = kimi("Grep", pattern="word", path="b", **CONTENT)
    assert "\n[elided: chars [4096, " in elided.text
    assert (elided.results[-1].line, elided.total) == (200, 200)
    assert Path(elided.spill).read_text().count("\n") == 199
    assert {row.line for row in kimi.parse_reply(elided).rows} < {row.line for row in elided.rows}


def test_glob_pages_and_prints_paths_relative_to_its_folder(agent):
    kimi = agent({f"src/{name}.py": "" for name in "abc"})
    reply = kimi("Glob", pattern="*.py", path="src", head_limit=2)
    lines = untimed(reply).split("\n")
    assert (lines[0], lines[3:]) == ("Showing matches 1–2 of 3.", ["c.py", "b.py"])
    assert "Read cannot take them" in flags(reply)[0]
    assert untimed(kimi.follow(reply)) == "Showing matches 3–3 of 3.\na.py"
    kimi.assert_round_trip(reply)


def test_include_ignored_lifts_the_ignore_rules(agent):
    kimi = agent({".gitignore": "out/\n", "out/a.py": ""})
    assert kimi("Glob", pattern="*.py").hidden == {Cause.IGNORED: 1}
    assert untimed(kimi("Glob", pattern="*.py", include_ignored=True)) == "out/a.py"


def test_following_next_read_gives_the_whole_file_within_the_budget(agent):
    body = numbered("line {}", 60) + "é" * 900 + "\nend\n"
    kimi, args, seen = agent({"a": body}), {"path": "a", "max_chars": 500}, {}
    while args:
        reply = kimi("Read", **args)
        assert len(reply.text) <= 500
        for number, text in re.findall(r"(?m)^(\d+)\t(.*)", reply.text):
            seen[number] = seen.get(number, "") + text
        following = re.search(r"Next Read: (\{.*\})", reply.text)
        args = following and json.loads(following[1])
    assert list(seen.values()) == body.splitlines()


def test_a_tail_read_drops_lines_from_the_front(agent):
    kimi = agent({"a": numbered("line {}", 99)})
    reply = kimi("Read", path="a", line_offset=-50, max_chars=300)
    first = reply.results[0].line
    assert f'"line_offset":50,"n_lines":{first - 50},' in reply.text
    assert reply.hidden == {Cause.OFFSET: 49, Cause.CAP: first - 50}
    kimi.assert_round_trip(reply)


@pytest.mark.parametrize(
    ("body", "start", "words"),
    [
        (b"", "<system>Tool output is empty.</system>\n", "No lines read"),
        (b"a\r\nb\r\n", "1\ta\n2\tb\n", "End of file reached.</system>"),
        (b"a\r\nb\n", "1\ta\\r\n", "Mixed or lone carriage-return"),
        (b"a\0b\0", "1\tab\n", "UTF-16 LE"),
        (b"a\0\0b", FAILED, "not readable as UTF-8"),
        (b"\xe9", FAILED, "not valid UTF-8 or UTF-16"),
    ],
)
def test_read_remarks_on_encodings_and_line_endings(agent, body, start, words):
    text = agent({"a": body})("Read", path="a").text
    assert text.startswith(start)
    assert words in text


def test_a_third_identical_call_gets_a_reminder_before_the_status(agent):
    kimi = agent({"a": "one\n"})
    *_, second, third = (kimi("Read", path="a") for _ in range(3))
    assert "reminder" not in second.text
    assert "</system-reminder>\n<system>1 line read" in third.text
    kimi.assert_round_trip(third)


@pytest.mark.parametrize(
    ("args", "fault"),
    [
        ({}, "must have required property 'path'"),
        ({"path": "a", "n_lines": 0}, "/n_lines must be > 0"),
        ({"path": "a", "limit": 1}, "must NOT have additional property 'limit'"),
        ({"path": "a", "line_offset": 0}, "/line_offset must be >= 1;"),
    ],
)
def test_a_bad_argument_is_refused_in_the_harnesss_words(agent, args, fault):
    assert agent({})("Read", **args).text.startswith(
        f'{FAILED}Invalid args for tool "Read": {fault}'
    )


@pytest.mark.ripgrep
def test_rg_with_no_path_searches_the_empty_stdin_and_fails(agent):
    kimi = agent({"a": "word\n"})
    assert untimed(kimi("Bash", command="rg word")) == (
        f"{FAILED}Process exited with code 1\nCommand failed with exit code: 1."
    )
    reply = kimi("Bash", command="rg -n word .")
    assert untimed(reply) == "./a:1:word\n"
    kimi.assert_round_trip(reply)
