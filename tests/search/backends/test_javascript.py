import re

import pytest
from hypothesis import given, strategies as st

from grepglass.search.backends.javascript import JAVASCRIPT, JavaScriptSyntaxError, to_python
from grepglass.search.backends.matcher import Pattern


@pytest.mark.parametrize(
    ("source", "line", "matches"),
    [
        (r"\w", "é", False),
        (r"\s", "\ufeff", True),
        (r"\Ab", "Ab", True),
        (r"\p{L}", "p{L}", True),
        ("a{,2}", "a{,2}", True),
        ("[[:digit:]]", "5", False),
        ("[[:digit:]]", "d]", True),
        ("a[]", "ab", False),
        ("a[^]", "ab", True),
        (r"[^\W\d]", "5", False),
        (r"[\d-x]", "-", True),
        ("[a-]", "-", True),
        (r"(?<q>['x])a\k<q>", "xax", True),
        (r"(a)?b\1$", "b", True),
        (r"\1(a)", "a", True),
        (r"\101\cI", "A\t", True),
        ("end$", "end\r", True),
        ("end.", "end\r", False),
    ],
)
def test_a_pattern_means_what_it_does_in_javascript(source, line, matches):
    assert bool(re.search(to_python(source), line)) is matches


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("f(", "Unterminated group"),
        ("f)", "Unmatched ')'"),
        ("(?i)f", "Invalid group"),
        ("(?P<a>f)", "Invalid group"),
        ("a++", "Nothing to repeat"),
        ("^*", "Nothing to repeat"),
        ("[a", "Unterminated character class"),
        ("[z-a]", "Range out of order in character class"),
        ("a{2,1}", "numbers out of order in {} quantifier"),
        ("a\\", "\\ at end of pattern"),
    ],
)
def test_a_bad_pattern_is_refused_in_the_words_of_v8(source, reason):
    with pytest.raises(JavaScriptSyntaxError) as caught:
        to_python(source)
    assert caught.value.message == f"Invalid regular expression: /{source}/: {reason}"


def test_it_says_when_a_pattern_is_beyond_it():
    assert "cannot" in JAVASCRIPT.caveat(Pattern("(?<=a+)b"))
    assert "empty line" in JAVASCRIPT.caveat(Pattern("^$"))
    assert JAVASCRIPT.caveat(Pattern("(?<=a)b")) is None


@given(st.text(r"ab1()[]{}\^$|?*+-,:<>=!kcux", max_size=10))
def test_any_text_is_translated_or_refused_or_has_a_caveat(source):
    try:
        translated = to_python(source)
    except JavaScriptSyntaxError:
        return
    assert JAVASCRIPT.caveat(Pattern(source)) or re.compile(translated)
