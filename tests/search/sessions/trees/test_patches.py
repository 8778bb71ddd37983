import difflib

import pytest
from hypothesis import given, strategies as st

from grepglass.search.sessions.trees.record.patches import parse_patch
from grepglass.search.sessions.trees.record.text_edits import Insertion, Replacement

texts = st.lists(st.sampled_from(["a\n", "b\n", " c\n", "\n", "-- d\n"]), min_size=1, max_size=25)


def updated(body, text):
    (patch,) = parse_patch(f"*** Begin Patch\n*** Update File: a\n{body}*** End Patch\n")
    return patch.hunks.apply(text)


@given(texts, texts, st.integers(0, 3))
def test_any_unified_diff_gives_the_new_text(old, new, context):
    diff = "".join(difflib.unified_diff(old, new, "a/f", "b/f", n=context))
    text = "".join(old)
    for patch in parse_patch(diff):
        text = patch.hunks.apply(text)
    assert text == "".join(new)


def test_a_heading_says_which_of_two_alike_is_meant():
    text = "def a():\n  x\ndef b():\n  x\n"
    assert updated("@@ def b():\n-  x\n+  y\n", text) == "def a():\n  x\ndef b():\n  y\n"
    assert updated("@@\n-  x\n+  y\n*** End of File\n", text) == "def a():\n  x\ndef b():\n  y\n"
    assert updated("@@\n-  x\n+  y\n", text) == "def a():\n  y\ndef b():\n  x\n"


def test_spaces_are_overlooked_and_other_text_is_not():
    assert updated("@@\n-x\n+y\n", "  x  \n") == "y\n"
    assert updated("@@\n-x\n+y\n", "z\n") is None


def test_a_diff_without_its_indentation_keeps_the_files():
    (patch,) = parse_patch("--- f\n+++ f\n@@ -1,2 +1,2 @@\n if a:\n-  b\n+  c\n")
    assert patch.hunks.apply("    if a:\n      b\n") == "    if a:\n      c\n"


def test_a_diff_says_whether_the_file_ends_with_a_newline():
    (patch,) = parse_patch("--- f\n+++ f\n@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file\n")
    assert patch.hunks.apply("a\n") == "b"


@pytest.mark.parametrize(
    "edit",
    [
        Replacement("b\nc", "x"),
        Insertion(2, "x\ny\n"),
        parse_patch("*** Update File: f\n@@\n a\n-b\n+x\n")[0].hunks,
    ],
)
def test_an_edit_can_be_undone(edit):
    assert edit.undo(edit.apply("a\nb\nc\n")) == "a\nb\nc\n"
    assert edit.undo("a\nb\nc\n") is None


def test_a_replacement_keeps_windows_line_endings():
    assert Replacement("a\nb", "a\nc").apply("a\r\nb\r\n") == "a\r\nc\r\n"
