import pytest

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.translation import values_of
from grepglass.search.model import Call, Cause
from grepglass.search.pipeline.params import Role

from support.replies import Agent, flags
from support.trees import numbered


@pytest.fixture
def agent(tree):
    return lambda files, profile="copilot-cli": Agent(profile, tree(files, git=True))


CONTENT = {"output_mode": "content", "-n": True}
NAME = "a_name_long_enough_to_make_grouping_pay.txt"


def parse(copilot, tool_name, text, **args):
    tool = copilot.engine.profile.tool_for(Call(tool_name, args))
    return tool.parse_reply(args, text, "/p", tool.behaviour)


def test_head_limit_is_for_each_file_and_is_never_announced(agent):
    copilot = agent({"a": "word\n" * 5, "b": "word\n" * 5})
    reply = copilot("grep", pattern="word", head_limit=2, **CONTENT)
    assert reply.text == "./a:1:word\n./a:2:word\n./b:1:word\n./b:2:word"
    assert (reply.hidden, flags(reply)) == ({Cause.CAP: 6}, ["capped with no notice"])
    assert copilot.parse_reply(reply).fills_cap


def test_a_long_file_keeps_its_first_and_last_twelve_matches(agent):
    copilot = agent({NAME: numbered("word {}", 3000)})
    reply = copilot("grep", pattern="word", **CONTENT)
    assert [row.line for row in reply.rows] == [*range(1, 13), *range(2989, 3001)]
    assert (reply.hidden, flags(reply)) == ({Cause.CAP: 2976}, [])
    copilot.assert_round_trip(reply)


def test_a_flood_is_totalled_without_fetching_the_files_that_are_left_out(agent):
    copilot = agent({f"f{n:02}.txt": numbered("word {}", 250) for n in range(60)})
    reply = copilot("grep", pattern="word", **CONTENT)
    assert reply.text.startswith("[grep content: 15000 matches across 60 file(s) under .]")
    assert "[omitted 12000 match(es) in 48 file(s);" in reply.text
    assert (reply.shown, reply.hidden) == (12 * 24, {Cause.CAP: 15_000 - 12 * 24})


def test_a_context_line_that_looks_like_a_path_inflates_the_count(agent):
    copilot = agent({NAME: "word\n// Note: this\n" + "word\nplain\n" * 19})
    reply = copilot("grep", pattern="word", **CONTENT, **{"-A": 1})
    assert reply.text.startswith("[grep content: 40 matches across 1 file(s)")
    assert flags(reply) == ["says 40, there are 20"]


def test_without_numbers_a_time_of_day_is_taken_for_a_line_number(agent):
    copilot = agent({NAME: "at 10:30:15\n" * 40})
    reply = copilot("grep", pattern="at", output_mode="content")
    assert f"{NAME}:at 10 (40 match(es)):\n  30: 15" in reply.text
    assert any("wrong digits" in flag for flag in flags(reply))
    assert copilot.parse_reply(reply).rows is None


def test_grouped_paths_leave_nothing_out_and_sort_numbers_by_value(agent):
    copilot = agent({f"some/long/folder/to/share/{n}_{NAME}": "" for n in range(1, 31)})
    reply = copilot("glob", pattern="*.txt")
    assert [row.path.split("/")[-1] for row in reply.rows[8:10]] == [f"9_{NAME}", f"10_{NAME}"]
    assert reply.hidden == {}
    copilot.assert_round_trip(reply)


def test_a_list_of_paths_counts_as_the_files_that_were_searched(agent):
    call = Call("grep", {"pattern": "word", "paths": ["a", "b"]})
    assert values_of(agent({}).engine.profile.tool_for(call), call)[Role.FILES] == ["a", "b"]


def test_a_gpt_model_calls_grep_rg(agent):
    copilot = agent({"a": "word\n"}, "copilot-cli.gpt")
    assert copilot("rg", pattern="word").text == "./a"
    assert copilot("grep", pattern="word").error.kind is ErrorKind.UNKNOWN_TOOL


def test_a_large_file_gives_no_content_and_a_large_range_skips_part_of_a_line(agent):
    copilot = agent({"a": ("x" * 999 + "\n") * 30})
    assert copilot("view", path="a").hidden == {Cause.TOO_LARGE: 30}
    reply = copilot("view", path="a", view_range=[1, -1])
    assert "Use view_range=[22, ...]" in reply.text
    assert (reply.rows[-1].line, reply.rows[-1].clipped) == (21, True)
    assert copilot.follow(reply).rows[0].line == 21


def test_an_earlier_versions_line_numbers_come_off(agent):
    rows = parse(agent({}), "view", "7. 1. one\n8. \n9. two", path="a", view_range=[7, 9]).rows
    assert [(row.line, row.text) for row in rows] == [(7, "1. one"), (8, ""), (9, "two")]


def test_a_folders_names_are_not_taken_for_lines(agent):
    copilot = agent({"lib/B": "", "lib/a.py": ""})
    copilot.assert_round_trip(copilot("view", path="lib"))
