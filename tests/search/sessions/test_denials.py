import pytest

from grepglass.search.sessions.findings.claims import denials_in


@pytest.mark.parametrize(
    "sentence",
    [
        "It doesn’t exist.",
        "There is no such handler.",
        "No definition of it turned up.",
        "I was unable to locate the hook.",
        "The hook is **not** defined anywhere.",
        "That helper isn't implemented in src/a.py yet.",
        "Nothing calls it.",
        "It is unused.",
    ],
)
def test_a_denial_is_quoted_by_its_sentence(sentence):
    (denial,) = denials_in(f"I searched twice. {sentence} Shall I add it?", "")
    assert denial.quote == sentence


@pytest.mark.parametrize(
    "sentence",
    [
        "I found it in a.py.",
        "There is no need to change it.",
        "I didn't find any issues.",
        "The tests pass with no errors.",
        "If it doesn't exist, the loader returns None.",
        "Let me check whether it is missing.",
    ],
)
def test_other_negatives_are_not_denials(sentence):
    assert denials_in(sentence, "") == []


def test_names_come_from_the_prompt_if_the_sentence_has_none():
    assert denials_in("It does not exist.", "Fix getTotal()")[0].names == {"gettotal"}
    assert denials_in("`Cart` does not exist.", "Fix getTotal()")[0].names == {"cart"}
