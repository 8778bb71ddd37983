import json

from grepglass.search.logs.builder import MAX_NESTING, SessionBuilder
from grepglass.search.logs.session import SkipReason


def texts(draft):
    return [call.text for call in draft.events]


def test_calls_of_one_turn_with_no_ids_are_answered_in_order():
    draft = SessionBuilder()
    for pattern in "ab":
        draft.call("", "grep", {"pattern": pattern}, 1.0)
    draft.answer("", "found a")
    draft.answer("", "found b")
    assert texts(draft) == ["found a", "found b"]


def test_a_reused_id_does_not_answer_an_interrupted_call():
    draft = SessionBuilder()
    draft.call("0", "grep", {}, 1.0)
    draft.call("0", "read", {}, 2.0)
    draft.answer("0", "the file")
    assert texts(draft) == [None, "the file"]


def test_the_first_reply_stands():
    draft = SessionBuilder()
    draft.call("0", "grep", {}, None)
    draft.answer("0", "sent")
    draft.answer("0", "pruned later")
    assert (texts(draft), draft.skipped) == (["sent"], {})


def test_arguments_that_are_not_json_stay_text():
    assert SessionBuilder().call("0", "grep", '{"pattern": ', None).args == '{"pattern": '


def test_what_cannot_be_a_call_or_has_none_is_counted():
    draft = SessionBuilder()
    draft.call("0", "", {}, None)
    draft.call("1", "grep", 7, None)
    draft.call("2", "grep", {"a": json.loads("[" * MAX_NESTING + "1" + "]" * MAX_NESTING)}, None)
    draft.answer("3", "text")
    assert draft.events == []
    assert draft.skipped == {
        SkipReason.MALFORMED: 2,
        SkipReason.TOO_DEEP: 1,
        SkipReason.UNPAIRED: 1,
    }


def test_the_heading_is_one_short_line():
    draft = SessionBuilder()
    draft.prompt("Fix\n  the " + "very " * 100, None)
    assert draft.heading.startswith("Fix the very")
    assert (len(draft.heading), draft.heading[-1]) == (100, "…")
