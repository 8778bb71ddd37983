import pytest

from grepglass.search.logs.titles import title_from


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("<ide_opened_file>The user opened a.py</ide_opened_file>\nFix it", "Fix it"),
        ("<command-message>go</command-message><command-name>/go</command-name>", "/go"),
        ("<pr_description>\nA bug\n</pr_description>", "A bug"),
        ("Implement the following plan:\n\n# Plan: Round once\n\n## Context", "Round once"),
        ("Work to the following spec.\n## SPECIFICATION\n# Round once\nTotals", "Round once"),
        ("Fix the following error:\nKeyError", "Fix the following error: KeyError"),
        ('<skill name="review" location="/a">\nSteps\n</skill>\n\nthe cart', "/review the cart"),
        ("# Context from my IDE setup:\n\n## My request for Codex:\nFix it", "Fix it"),
        ("[Image #1] Fix it", "Fix it"),
        ("[Request interrupted by user for tool use]", ""),
        ("<task>Fix it</task>", "Fix it"),
        ("<b>Fix</b> the <div> where a<b", "<b>Fix</b> the <div> where a<b"),
    ],
)
def test_a_title_loses_a_harness_tags_and_keeps_the_users_own(prompt, title):
    assert title_from(prompt) == title


@pytest.mark.parametrize("length", range(60, 100, 3))
def test_a_title_is_masked_before_it_is_cut(length):
    assert "hunt" not in title_from("x" * length + " postgres://me:hunter2hunter2@db/shop")
