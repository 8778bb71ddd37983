import json

import pytest

from support.replies import Agent, flags
from support.trees import Link, numbered

FILES = {"a.py": "token one\nrest\n", "lib/b.py": "token two\n", ".env": "token\n"}


@pytest.fixture
def hermes(tree):
    return lambda files=FILES, variant="": Agent(f"hermes{variant}", tree(files, git=True))


def fields(reply):
    return json.JSONDecoder().raw_decode(reply.text)[0]


def test_a_few_matches_are_a_list(hermes):
    agent = hermes()
    reply = agent("search_files", pattern="one")
    assert reply.text == (
        '{"total_count": 1, "matches": [{"path": "./a.py", "line": 1, "content": "token one"}]}'
    )
    agent.assert_round_trip(reply)


def test_the_cap_is_silent_and_the_total_is_what_was_fetched(hermes):
    agent = hermes({"a.txt": numbered("hit {}", 300)})
    reply = agent("search_files", pattern="hit", offset=10)
    assert fields(reply)["matches_text"].startswith("./a.txt\n  11: hit 11\n")
    assert reply.hidden == {"offset": 10, "cap": 240}
    assert flags(reply) == ["says 60, there are 300", "capped with no notice"]
    agent.assert_round_trip(reply)
    assert agent.parse_reply(reply).fills_cap


def test_context_rows_use_up_the_page(hermes):
    agent = hermes({"a.txt": "hit\nother\nother\n" * 4})
    reply = agent("search_files", pattern="hit", context=1, offset=1, limit=3)
    assert [match["line"] for match in fields(reply)["matches"]] == [2, 3, 4]
    assert (reply.shown, reply.hidden) == (1, {"offset": 1, "cap": 2})


def test_a_time_in_a_context_row_garbles_it(hermes):
    reply = hermes({"a.txt": "hit\nat 10:20:30\n"})("search_files", pattern="hit", context=1)
    assert fields(reply)["matches"][1] == {"path": "./a.txt-2-at 10", "line": 20, "content": "30"}
    assert any("wrong digits" in flag for flag in flags(reply))


def test_files_only_loses_a_name_with_a_space(hermes):
    agent = hermes({"a b.txt": "hit\n", "c.txt": "hit\n"})
    reply = agent("search_files", pattern="hit", output_mode="files_only")
    assert (fields(reply)["files"], reply.hidden) == (["./c.txt"], {"error": 1})


def test_secret_files_are_omitted_and_refused(hermes):
    agent = hermes()
    reply = agent("search_files", pattern="token", file_glob="*")
    assert fields(reply)["_omitted"].startswith("1 result(s) omitted")
    assert reply.hidden == {"excluded": 1}
    assert fields(agent("read_file", path=".env"))["error"].startswith("Access denied")


def test_a_masked_key_takes_its_match_with_it(hermes):
    reply = hermes({"a.txt": f"key sk-{'q' * 30}\n"})("search_files", pattern="qqq")
    assert fields(reply)["matches"][0]["content"] == "key «redacted:sk-…»"
    assert reply.results[0].clipped


def test_an_oversized_reply_becomes_a_preview(hermes):
    agent = hermes({"a.txt": numbered("hit {} " + "x" * 400, 300)})
    reply = agent("search_files", pattern="hit", limit=300)
    assert reply.text.startswith("<persisted-output>")
    assert (reply.shown, reply.total) == (4, 300)
    agent.assert_round_trip(reply)


def test_without_ripgrep_the_default_path_excludes_itself(hermes):
    agent = hermes(variant=".no-ripgrep")
    reply = agent("search_files", pattern="token")
    assert (reply.text, reply.hidden) == ('{"total_count": 0}', {"excluded": 3})
    counted = agent("search_files", pattern="one", path=str(agent.root), output_mode="count")
    assert fields(counted)["counts"] == {f"{agent.root}/a.py": 1, f"{agent.root}/lib/b.py": 0}


@pytest.mark.parametrize(("variant", "says_capped"), [("", True), (".no-ripgrep", False)])
def test_a_file_search_throws_away_the_folders_of_its_pattern(hermes, variant, says_capped):
    agent = hermes(variant=variant)
    reply = agent("search_files", pattern="docs/*.py", target="files", limit=1)
    assert (fields(reply)["files"], reply.total) == (["./lib/b.py"], 2)
    assert ("truncated" in fields(reply)) is says_capped
    assert "the pattern's folders are thrown away" in flags(reply)
    agent.assert_round_trip(reply)


def test_a_repeated_search_is_warned_of_and_then_blocked(hermes):
    agent = hermes()
    _, second, third, fourth = (agent("search_files", pattern="one") for _ in range(4))
    assert "idempotent_no_progress_warning; count=2" in second.text
    assert "_warning" in fields(third)
    assert fields(fourth)["error"].startswith("BLOCKED")


def test_a_read_ends_with_a_row_that_is_not_a_line(hermes):
    agent = hermes()
    reply = agent("read_file", path="a.py", limit=1)
    assert (fields(reply)["content"], reply.shown) == ("1|token one\n2|", 1)
    agent.assert_round_trip(reply)
    assert fields(agent("read_file", path="a.py", limit=1))["status"] == "unchanged"
    assert fields(agent("read_file", path="a.py", limit=1))["already_read"] == 3


def test_a_last_line_with_no_newline_can_be_left_out_unannounced(hermes):
    reply = hermes({"a.txt": "1\n2\n3"})("read_file", path="a.txt", limit=2)
    assert flags(reply) == ["says 2, there are 3", "capped with no notice"]


def test_a_missing_file_suggests_others_but_none_outside_the_roots(hermes, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "b.py").touch()
    agent = hermes(FILES | {"out": Link("../elsewhere")})
    assert fields(agent("read_file", path="lib/b.js"))["similar_files"] == ["lib/b.py"]
    assert agent("read_file", path="out/b.js").error.kind == "outside-roots"


def test_a_cd_moves_later_searches(hermes):
    agent = hermes()
    assert (
        agent("terminal", command="cd lib").text == '{"output": "", "exit_code": 0, "error": null}'
    )
    reply = agent("search_files", pattern="token")
    assert (fields(reply)["matches"][0]["path"], reply.results[0].path) == ("./b.py", "lib/b.py")


def test_the_terminal_cuts_the_middle_and_counts_no_match_as_a_failure(hermes):
    agent = hermes({"a.txt": numbered("line {}", 9000)})
    reply = agent("terminal", command="cat a.txt")
    assert "[OUTPUT TRUNCATED - " in fields(reply)["output"]
    assert (reply.total, reply.results[-1].line) == (9000, 9000)
    assert all(row.text == f"line {row.line}" for row in agent.parse_reply(reply).rows)
    *_, third = (agent("terminal", command=f"X=1 /bin/grep {word} a.txt") for word in "xyz")
    assert fields(third)["exit_code_meaning"] == "No matches found (not an error)"
    assert "same_tool_failure_warning; count=3" in third.text
