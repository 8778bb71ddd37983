from hypothesis import given, strategies as st

from grepglass.search.pipeline.cuts import Measure, fit_lines
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.tracked_text import TrackedText, joined, quote

TEXTS = st.lists(st.text("a \né😀", max_size=5), max_size=5)


def hit(text, spans=None):
    return Hit(None, "/f", raw=text.encode(), spans=spans)


@given(TEXTS, st.integers(-9, 20), st.integers(-9, 20))
def test_tracked_text_behaves_like_its_plain_text(texts, start, stop):
    plain, tracked = "".join(texts), TrackedText(*(quote(hit(""), text) for text in texts))
    assert tracked[start:stop].plain == plain[start:stop]
    assert [part.plain for part in tracked.split()] == plain.split("\n")
    assert tracked.strip().plain == plain.strip()


@given(st.text("aé😀", max_size=8), st.integers(0, 20), st.sampled_from(Measure))
def test_a_cut_keeps_as_many_whole_characters_as_fit(text, size, measure):
    heads = [text[:n] for n in range(len(text) + 1) if measure.of(text[:n]) <= size]
    tails = [text[n:] for n in range(len(text) + 1) if measure.of(text[n:]) <= size]
    assert (measure.head(text, size).plain, measure.tail(text, size).plain) == (heads[-1], tails[0])


def test_a_result_is_shown_while_any_of_it_is_left_and_intact_while_its_match_is():
    line = hit("an early match here", ((9, 14),))
    row = "f:1:" + quote(line)
    assert [row[:n].hits() for n in (4, 6, 17, 18)] == [
        {},
        {line: False},
        {line: False},
        {line: True},
    ]


def test_an_empty_line_is_a_result_too():
    lines = [hit("a"), hit(""), hit("b")]
    text = joined(map(quote, lines))
    assert list(text.hits()) == lines
    assert [list(part.hits()) for part in text.split()] == [[line] for line in lines]
    assert list(joined(fit_lines(text.split(), most=2).kept).hits()) == lines[:2]
