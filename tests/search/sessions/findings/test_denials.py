import pytest

from grepglass.search.sessions.findings.denials import denials_in


def read(sentence):
    return [(each.denied.name, each.name) for each in denials_in(sentence, {"pay_bill", "tax"})]


@pytest.mark.parametrize(
    ("sentence", "denied", "name"),
    [
        ("`pay_bill()` doesn’t exist yet, so I will add it.", "DEFINITION", "pay_bill"),
        (
            "Unlike tax, the **pay_bill** function is not defined anywhere.",
            "DEFINITION",
            "pay_bill",
        ),
        ("I couldn't find pay_bill in the codebase.", "DEFINITION", "pay_bill"),
        ("I cannot find pay_bill.", "DEFINITION", "pay_bill"),
        ("No, pay_bill has no tests currently.", "TESTS", "pay_bill"),
        ("pay_bill is dead code.", "USES", "pay_bill"),
        ("pay_bill is only used in a.py.", "USES", "pay_bill"),
        ("There are no other callers.", "USES", ""),
        ("No remaining references outside the plugin.", "MENTIONS", ""),
        ("No other matches.", "MENTIONS", ""),
        ("pay_bill is set in one place.", "OTHER_PLACES", "pay_bill"),
        ("There is no refund migration.", "FILE", "refund migration"),
    ],
)
def test_a_denial(sentence, denied, name):
    assert read(sentence) == [(denied, name)]


@pytest.mark.parametrize(
    "sentence",
    [
        "pay_bill is not defined in this package.",
        "pay_bill has no tests for refunds.",
        "If pay_bill does not exist, we add it.",
        "So pay_bill is unused, right?",
        "ship_order does not exist.",
        "No matches.",
        "```\npay_bill is not defined\n```",
    ],
)
def test_a_limit_a_condition_a_question_or_a_report_is_none(sentence):
    assert read(sentence) == []


def test_a_secret_is_never_quoted():
    (denial,) = denials_in("With password=Zq8vTr2kLm7x there are no other callers.", ())
    assert "Zq8v" not in denial.quote


def test_a_sentence_that_is_too_long_to_be_one_claim_is_skipped():
    assert read("We read " + "a file, " * 60 + "and pay_bill is unused.") == []


def test_a_question_that_holds_a_denial_is_none():
    assert read("pay_bill is unused, or is it?") == []


def test_only_searched_names_count_and_the_quote_drops_its_bullet():
    (denial,) = denials_in("- After tax and more, pay_bill is unused.", {"pay_bill", "tax"})
    assert (denial.words, denial.quote[:5]) == ("nothing else uses pay_bill", "After")
