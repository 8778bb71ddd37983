import pytest

from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.model import Call

from support.trees import numbered


@pytest.fixture
def shell(tree):
    files = {"lib/a.txt": numbered("plum {}", 5), "wide.txt": numbered("{:01023}", 300)}
    engine = Engine(tree(files))
    return lambda command, **args: engine.call(Call("shell", {"command": command, **args}))


def test_the_reply_says_what_the_line_hid(shell):
    text = shell("grep plum a.txt | head -2", workdir="lib").text
    assert text.startswith("plum 1\nplum 2\n\n[grep ")
    assert text.endswith("exit status 0. 2 lines shown.]\n[CAPPED: 3 past head -n 2.]")


def test_a_silenced_failure_is_told(shell):
    reply = shell("cat gone 2>/dev/null | head")
    assert "FAILED, though the output does not say so: cat: gone: No such file" in reply.text
    assert reply.error.kind is ErrorKind.MISSING


def test_long_output_is_cut_at_a_line(shell):
    reply = shell("cat wide.txt")
    assert (reply.shown, reply.total) == (256, 300)
    assert "The output, of 300 KB, was cut at 256 KB." in reply.text


def test_a_bad_workdir_is_named(shell):
    assert shell("ls", workdir="gone").text == "Error: gone: no such folder"
    assert shell("ls", workdir="..").error.kind is ErrorKind.OUTSIDE_ROOTS
