"""A target is said not to match only when nothing near the pattern matches it."""

import json

import pytest

from grepglass.search import Call, Conversation, Engine
from grepglass.search.explain import find_near_misses, why

FILES = {
    "terms.md": "Title\nOrders ship within two\nworking days.\nFooter\n",
    "comment.py": "    # The token is refreshed on\n    # every request.\n",
    "call.py": "connect(\n    host,\n    retries=3,\n)\n",
    "far.py": "connect(\n" + "filler\n" * 20 + "retries\n",
    "prices.txt": "from 5\u00a0euro each\nthe shop’s hours\nnon\u200bbreaking label\n",
    "page.html": "<p>Fish &amp; chips</p>\n",
    "plot.ipynb": json.dumps({"source": ['open("data.csv")', "naïve guess"]}, indent=1),
    "wide.txt": "first\nsecret word\n".encode("utf-32"),
    "old-mac.txt": b"alpha\rbeta\rgamma\r",
    "guides/set-up/index.md": "text\n",
    "Ann’s notes.md": "text\n",
}


def grep(pattern, **args):
    return Call("grep", {"pattern": pattern, **args})


@pytest.fixture(params=[pytest.param("ripgrep", marks=pytest.mark.ripgrep), "python"])
def engine(tree, request):
    return Engine(tree(FILES), backend=request.param)


@pytest.mark.parametrize(
    ("pattern", "target", "cause", "words"),
    [
        ("two working days", "terms.md:2", "multi-line", "spans lines"),
        ("two working days", "terms.md:3", "multi-line", "spans lines"),
        ("two working days", "terms.md", "multi-line", "spans lines"),
        ("refreshed on every", "comment.py:1", "multi-line", "spans lines"),
        (r"connect\(.*retries", "call.py:1", "multi-line", "spans lines"),
        (r"connect\(host", "call.py:1", "multi-line", "spans lines"),
        ("5 euro", "prices.txt:1", "encoding", "typographic"),
        ("shop's hours", "prices.txt:2", "encoding", "typographic"),
        ("nonbreaking label", "prices.txt:3", "encoding", "invisible"),
        ("Fish & chips", "page.html:1", "encoding", "HTML entities"),
        (r'open\("data', "plot.ipynb:3", "encoding", "JSON escapes"),
        ("naïve guess", "plot.ipynb:4", "encoding", "JSON escapes"),
        ('Footer"', "terms.md:4", "arguments", "stray quote"),
        ("“Footer”", "terms.md:4", "arguments", "quotes around it"),
    ],
)
def test_a_near_match_names_its_cause_and_has_a_remedy(engine, pattern, target, cause, words):
    explanation = why(engine, grep(pattern), target)
    assert explanation.cause == cause
    assert words in explanation.sentence
    assert why(engine, explanation.remedy, target).seen


@pytest.mark.parametrize(
    ("pattern", "target", "cause"),
    [
        ("secret word", "wide.txt:2", "encoding"),
        ("^beta$", "old-mac.txt", "line-ending"),
        ("^beta$", "old-mac.txt:2", "line-ending"),
    ],
)
def test_text_that_no_search_tool_reads_still_names_its_cause(engine, pattern, target, cause):
    assert why(engine, grep(pattern), target).cause == cause


@pytest.mark.parametrize(
    ("pattern", "target"),
    [
        ("two working days", "terms.md:1"),
        ("two working days", "terms.md:4"),
        ("working days", "terms.md:2"),
        (r"connect\(.*retries", "far.py:1"),
        ("^delta$", "old-mac.txt"),
        ("zebra crossing", "prices.txt"),
    ],
)
def test_a_line_outside_any_near_match_really_does_not_match(engine, pattern, target):
    assert why(engine, grep(pattern), target).cause == "no-match"


@pytest.mark.parametrize(
    ("call", "target", "cause"),
    [
        (Call("read_file", {"path": "Ann's notes.md"}), "Ann’s notes.md:1", "encoding"),
        (Call("find", {"pattern": "Ann's*"}), "Ann’s notes.md", "encoding"),
        (Call("find", {"pattern": "*set-up*", "type": "file"}), "guides/set-up/index.md", "glob"),
        (Call("find", {"pattern": '*.html"'}), "page.html", "arguments"),
    ],
)
def test_a_name_that_nearly_matches_has_a_remedy(engine, call, target, cause):
    explanation = why(engine, call, target)
    assert explanation.cause == cause
    assert why(engine, explanation.remedy, target).seen


@pytest.mark.ripgrep
def test_a_tool_with_a_multiline_switch_is_remedied_by_it(tree):
    engine = Engine(tree(FILES), profile="claude-code")
    call = Call("Grep", {"pattern": "two working", "output_mode": "content"})
    remedy = why(engine, call, "terms.md:2").remedy
    assert (remedy.args["pattern"], remedy.args["multiline"]) == (r"two\s+working", True)
    assert "if it may span lines" in find_near_misses(engine, engine.call(call)).sentence


@pytest.mark.ripgrep
def test_a_remedy_works_from_the_folder_that_the_agent_moved_to(tree):
    engine, conversation = Engine(tree(FILES), profile="claude-code"), Conversation()
    engine.call(Call("Bash", {"command": "cd guides && ls"}), conversation=conversation)
    call = Call("Grep", {"pattern": "Footer", "output_mode": "content"})
    explanation = why(engine.resuming(conversation), call, "terms.md:4")
    assert explanation.cause == "outside-path"
    assert "Footer" in engine.call(explanation.remedy, conversation=conversation).text
