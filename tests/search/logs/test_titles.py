import pytest

from grepglass.search.logs.titles import title_from


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("<ide_opened_file>The user opened a.py</ide_opened_file>\nFix it", "Fix it"),
        ("<command-message>go</command-message><command-name>/go</command-name>", "/go"),
        ("<pr_description>\nA bug\n</pr_description>", "A bug"),
        ("<task>Fix it</task>", "Fix it"),
        ("<b>Fix</b> the <div> where a<b", "<b>Fix</b> the <div> where a<b"),
    ],
)
def test_a_title_loses_a_harness_tags_and_keeps_the_users_own(prompt, title):
    assert title_from(prompt) == title
