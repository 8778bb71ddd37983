import json

from grepglass.search.logs.builder import MAX_NESTING, SessionBuilder
from grepglass.search.logs.session import SkipReason


def texts(builder):
    return [call.text for call in builder.events]


def test_calls_of_one_turn_with_no_ids_are_answered_in_order():
    builder = SessionBuilder()
    for pattern in "ab":
        builder.add_call("", "grep", {"pattern": pattern}, 1.0)
    builder.add_reply("", "found a")
    builder.add_reply("", "found b")
    assert texts(builder) == ["found a", "found b"]


def test_a_reused_id_does_not_answer_an_interrupted_call():
    builder = SessionBuilder()
    builder.add_call("0", "grep", {}, 1.0)
    builder.add_call("0", "read", {}, 2.0)
    builder.add_reply("0", "the file")
    assert texts(builder) == [None, "the file"]


def test_a_second_reply_to_a_call_is_ignored():
    builder = SessionBuilder()
    builder.add_call("0", "grep", {}, None)
    builder.add_reply("0", "sent")
    builder.add_reply("0", "pruned later")
    assert (texts(builder), builder.skipped) == (["sent"], {})


def test_arguments_that_are_not_json_stay_text():
    assert SessionBuilder().add_call("0", "grep", '{"pattern": ', None).args == '{"pattern": '


def test_malformed_calls_and_unpaired_replies_are_counted():
    builder = SessionBuilder()
    builder.add_call("0", "", {}, None)
    builder.add_call("1", "grep", 7, None)
    builder.add_call(
        "2", "grep", {"a": json.loads("[" * MAX_NESTING + "1" + "]" * MAX_NESTING)}, None
    )
    builder.add_reply("3", "text")
    assert builder.calls == {}
    assert builder.skipped == {
        SkipReason.MALFORMED: 2,
        SkipReason.TOO_DEEP: 1,
        SkipReason.UNPAIRED: 1,
    }


def test_the_title_is_one_short_line():
    builder = SessionBuilder()
    builder.add_prompt("Fix\n  the " + "very " * 100, None)
    assert builder.display_title.startswith("Fix the very")
    assert (len(builder.display_title), builder.display_title[-1]) == (100, "…")
