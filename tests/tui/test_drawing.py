import random

import pytest
from textual.content import Content

from grepglass.tui.drawing import excerpt, truncate_left
from grepglass.tui.viewer.wrapping import wrapped


@pytest.mark.parametrize(
    ("path", "width", "expected"),
    [
        ("src/payments/cards.py", 21, "src/payments/cards.py"),
        ("src/payments/cards.py", 20, "…/payments/cards.py"),
        ("src/payments/cards.py", 15, "…/cards.py"),
        ("src/payments/cards.py", 6, "…ds.py"),
        ("src/payments/", 6, "…ents/"),
    ],
)
def test_a_path_loses_whole_folders_before_part_of_its_name(path, width, expected):
    assert truncate_left(path, width) == expected


def test_an_excerpt_loses_only_the_words_that_keep_its_match_out_of_view():
    text = "    first = second.third(fourth, fifth) + wanted()"
    spans = [(text.index("wanted"), text.index("()"))]
    assert excerpt(text, spans, 60).plain == text.strip()
    assert excerpt(text, spans, 36).plain == "…third(fourth, fifth) + wanted()"


def test_wrapping_loses_nothing_and_every_row_fits():
    chance = random.Random(1)
    for _ in range(300):
        text = " " * chance.randrange(30) + "".join(chance.choices("ab_. (語", k=80))
        width = chance.randrange(4, 60)
        rows = wrapped(Content(text), width, 200)
        assert all(row.cell_length <= width for row in rows)
        assert "".join(row.plain for row in rows).replace(" ", "") == text.replace(" ", "")
