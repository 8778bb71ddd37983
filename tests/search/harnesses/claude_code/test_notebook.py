import json

import pytest

from grepglass.search.errors import ErrorKind
from grepglass.search.model import Cause

from support.replies import Agent


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": list(outputs)}


def stream(text):
    return {"output_type": "stream", "text": text}


@pytest.fixture
def read(tree):
    def read(cells, language="python", indent=1, **args):
        notebook = {"cells": cells, "metadata": {"language_info": {"name": language}}}
        root = tree({"a.ipynb": json.dumps(notebook, indent=indent)})
        return Agent("claude-code", root)("Read", file_path="a.ipynb", **args)

    return read


def test_cells_are_sent_unescaped_with_their_outputs(read):
    note = {"cell_type": "markdown", "id": "intro", "source": 'Say "hi"'}
    error = {"output_type": "error", "ename": "E", "evalue": "bad", "traceback": ["t1", "t2"]}
    reply = read([note, code(["x <- 1\n", "x"], stream("1\n"), error)], language="R")
    assert reply.text == (
        '<cell id="intro"><cell_type>markdown</cell_type>Say "hi"</cell id="intro">\n'
        '<cell id="cell-1"><language>R</language>x <- 1\nx</cell id="cell-1">'
        "\n\n1\n\n\nE: bad\nt1\nt2"
    )


@pytest.mark.parametrize("indent", [1, None])
def test_the_rows_are_the_lines_of_the_file_that_a_grep_would_name(read, indent):
    reply = read([code(["first\n", "second"])], indent=indent)
    assert [row.line for row in reply.rows] == ([6, 7] if indent else [1])
    assert reply.hidden == {}


def test_large_outputs_are_replaced_and_counted(read):
    reply = read([code("a", stream(["x" * 6000, "y" * 6000]))])
    assert reply.text.endswith("| jq '.cells[0].outputs'")
    assert (reply.shown, reply.hidden) == (1, {Cause.CAP: 2})


def test_offset_and_limit_choose_cells_only_when_the_whole_is_too_large(read):
    assert read([code("a"), code("b")], offset=2, limit=1).shown == 2
    large = [code("w" * 40_000) for _ in range(4)]
    assert "It has 4 cells." in read(large).text
    assert "Those cells are too large together." in read(large, limit=3).text
    reply = read(large, offset=2, limit=1)
    assert reply.text.endswith("\n\nThese are cells 2 to 2 of 4.")
    assert reply.hidden == {Cause.OFFSET: 1, Cause.CAP: 2}


@pytest.mark.parametrize(
    "text",
    [
        "",
        '{"a":',
        '{"a":x}',
        "[]",
        '{"cells": [1]}',
        '{"cells"\n:[{}]}',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_a_broken_notebook_is_refused(tree, text):
    reply = Agent("claude-code", tree({"a.ipynb": text}))("Read", file_path="a.ipynb")
    assert reply.error.kind is ErrorKind.BAD_ARGUMENT
