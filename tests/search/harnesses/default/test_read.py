import pytest

from grepglass.search import Call, Engine

from support.trees import numbered

BIG = numbered("{:>99}", 1200)


def test_pages_hold_whole_lines_and_add_up_to_the_file(tree):
    engine = Engine(tree({"a": BIG}))
    first = engine.read_file("a")
    assert first.text.startswith("[a: 117 KB, 1,200 lines, page 1 of 3]\n1\t")
    assert first.text.endswith("CAPPED: 688 more lines. Continue with page=2 or offset=513.]")
    assert (first.shown, first.total, first.hidden) == (512, 1200, {"cap": 688})
    call, lines = Call("read_file", {"path": "a"}), []
    while call:
        reply = engine.call(call)
        call, lines = reply.next_call, lines + [row.text for row in reply.results]
    assert lines == BIG.splitlines()
    assert (reply.capped, reply.hidden) == (False, {"offset": 1024})


def test_offset_is_a_line_number_from_one(tree):
    reply = Engine(tree({"a": numbered("line {}", 9)})).read_file("a", offset=4, limit=2)
    assert "\n4\tline 4\n5\tline 5\n" in reply.text
    assert (reply.hidden, reply.next_call.args["offset"]) == ({"offset": 3, "cap": 4}, 6)


def test_a_line_longer_than_a_page_runs_on(tree):
    engine = Engine(tree({"a": "x" * 60_000 + "end\nnext\n"}))
    first, second = engine.read_file("a"), engine.read_file("a", page=2)
    assert "page=2; line 1 runs on there" in first.text
    assert "xend\n2\tnext" in second.text
    assert first.results[0].clipped
    assert engine.read_file("a", offset=1).results[0].clipped


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_is_decoded_as_grep_decodes_it(tree, encoding):
    reply = Engine(tree({"a": "café\r\nend".encode(encoding)})).read_file("a")
    assert [row.text for row in reply.results] == ["café", "end"]


def test_an_empty_file_says_so(tree):
    reply = Engine(tree({"a": ""})).read_file("a")
    assert ("the file is empty" in reply.text, reply.total, reply.error) == (True, 0, None)


@pytest.mark.parametrize(
    ("path", "args", "named"),
    [
        ("bin", {}, "bin: a binary file"),
        ("folder", {}, "a folder, not a file"),
        ("folder/a", {"page": 2}, "has 1 page, so no page 2"),
        ("folder/a", {"offset": 2}, "has 1 line, so no line 2"),
        ("folder/a", {"offset": 0}, "counts lines from 1"),
        ("folder/a", {"page": 1, "offset": 1}, "not both"),
    ],
)
def test_a_refusal_names_its_cause(tree, path, args, named):
    reply = Engine(tree({"bin": b"\0\1", "folder/a": "x\n"})).read_file(path, **args)
    assert named in reply.error.message
