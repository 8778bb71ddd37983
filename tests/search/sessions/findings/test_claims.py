import random

import pytest

from grepglass.search.sessions.findings.claim_phrases import ClaimKind
from grepglass.search.sessions.findings.claims import ClaimScope, claims_in


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("It doesn’t exist.", ClaimKind.ABSENT),
        ("There is no such handler.", ClaimKind.ABSENT),
        ("No definition of it turned up.", ClaimKind.ABSENT),
        ("I was unable to locate the hook.", ClaimKind.ABSENT),
        ("That helper isn't implemented in src/a.py yet.", ClaimKind.ABSENT),
        ("Nothing calls it.", ClaimKind.UNUSED),
        ("It is now unused.", ClaimKind.UNUSED),
        ("There are no other callers.", ClaimKind.UNUSED),
        ("`total` is only used in cart.py.", ClaimKind.UNUSED),
        ("No, `total` has no tests currently.", ClaimKind.UNTESTED),
        ("It doesn't have any tests.", ClaimKind.UNTESTED),
        ("No references to the old name remain.", ClaimKind.UNMENTIONED),
        ("All references to it have been updated.", ClaimKind.ALL_REPLACED),
        ("This is the only place that sets it.", ClaimKind.ONLY_PLACE),
        ("All 3 places set it.", ClaimKind.ONLY_PLACE),
    ],
)
def test_a_claim_is_quoted_by_its_sentence(sentence, kind):
    (claim,) = claims_in(f"I searched twice. {sentence} Shall I add it?")
    assert (claim.quote, claim.kind) == (sentence, kind)


@pytest.mark.parametrize(
    "sentence",
    [
        "I found it in a.py.",
        "There is no need to change it.",
        "I didn't find any issues.",
        "The tests pass with no errors.",
        "If it doesn't exist, the loader returns None.",
        "Let me check whether it is missing.",
        "I'll verify that no references remain.",
        "The view disappears when there are no live sessions.",
        "So `setUp` was never called.",
        "`Cart` is missing the `total` field.",
        "`scan()` doesn't find it.",
        "The package can't import `cli`.",
        "There are no tests for:",
        "Does `total` have no callers?",
        "It prints `does not exist` and stops.",
        "```\n# total is unused\n```",
    ],
)
def test_other_negatives_are_not_claims(sentence):
    assert claims_in(sentence) == []


@pytest.mark.parametrize(
    ("sentence", "scope", "paths"),
    [
        ("`total` is **not** defined anywhere.", ClaimScope.EVERYWHERE, set()),
        ("`total` does not exist in this project.", ClaimScope.EVERYWHERE, set()),
        ("`total` does not exist.", ClaimScope.UNSTATED, set()),
        ("`total` does not exist in this package.", ClaimScope.LOCAL, set()),
        ("`total` is not defined in `src/cart.py`.", ClaimScope.LOCAL, {"src/cart.py"}),
        ("`total` is no longer used in production code.", ClaimScope.LOCAL, set()),
        ("`total` is not used in the code we are removing.", ClaimScope.LOCAL, set()),
        ("The handler doesn't call `total`.", ClaimScope.LOCAL, set()),
    ],
)
def test_a_claim_may_limit_itself(sentence, scope, paths):
    (claim,) = claims_in(sentence)
    assert (claim.scope, claim.paths, claim.names) == (scope, paths, {"total"})


def test_only_the_claims_own_clause_gives_its_subject():
    (claim,) = claims_in("I read `Cart`, but `get_total()` is missing, so I will add `Total`.")
    assert (claim.names, claim.words) == ({"get_total"}, set())
    (claim,) = claims_in("There is no retry for `send_mail`.")
    assert (claim.names, claim.words) == ({"send_mail"}, {"retry"})
    (claim,) = claims_in("There is no `timeout` for `Client`.")
    assert (claim.names, claim.words) == ({"timeout"}, {"client"})


def test_any_jumble_of_words_gives_claims_that_quote_it():
    vocabulary = "no not only used in `a` b_c @ ` İ : , tests is there exist all gone for / a.py"
    words = vocabulary.split()
    chance = random.Random(7)
    for _ in range(2000):
        sentence = " ".join(chance.choices(words, k=9))
        assert all(claim.quote in sentence for claim in claims_in(sentence))
