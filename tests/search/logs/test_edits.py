import pytest

from grepglass.search.logs.edit_arguments import edits_from
from grepglass.search.logs.edits import (
    ApplyPatch,
    InsertLines,
    ReplaceText,
    UnknownEdit,
    WriteFile,
    edited_paths,
)

from support.logs import load, pi_call, pi_header, write


@pytest.mark.parametrize(
    ("args", "edits"),
    [
        ({"file_path": "a", "content": ""}, [WriteFile("a", "")]),
        ({"path": "a", "command": "create", "file_text": "x"}, [WriteFile("a", "x")]),
        ({"filePath": "a", "oldString": "", "newString": "x"}, [WriteFile("a", "x")]),
        ({"path": "a", "old_str": "x"}, [ReplaceText("a", "x", "")]),
        (
            {"file_path": "a", "old_string": "x", "new_string": "y", "replace_all": True},
            [ReplaceText("a", "x", "y", replace_all=True)],
        ),
        (
            {"path": "a", "edits": [{"oldText": "x", "newText": "y"}, {"oldText": "z"}]},
            [ReplaceText("a", "x", "y"), ReplaceText("a", "z", "")],
        ),
        (
            {"path": "a", "command": "insert", "insert_line": 0, "new_str": "x"},
            [InsertLines("a", 0, "x")],
        ),
        ({"path": "a", "command": "undo_edit"}, [UnknownEdit("a")]),
        ({"path": "a", "content": "x", "mode": "append"}, [UnknownEdit("a")]),
        ({"notebook_path": "a", "new_source": "x"}, [UnknownEdit("a")]),
        ({"path": "a", "command": "view"}, []),
        ({"path": 7, "content": "x"}, []),
    ],
)
def test_an_edit_is_read_whatever_its_arguments_are_called(args, edits):
    assert list(edits_from(args)) == edits


def test_a_unified_diff_names_each_of_its_files_once():
    diff = "--- a/x.py\t2026\n+++ b/x.py\n@@ -1 +1 @@\n-a\n+b\n--- /dev/null\n+++ b/new.py\n"
    assert edited_paths([ApplyPatch(diff)]) == ("x.py", "new.py")


def test_a_failed_edit_is_none_and_an_unanswered_one_is_unknown(tmp_path):
    args = {"path": "a", "content": "x"}
    log = [
        pi_header(),
        *pi_call("1", "write", args, "Done."),
        *pi_call("2", "write", args, "Denied.", isError=True),
        pi_call("3", "write", args, "")[0],
    ]
    calls = load(write(tmp_path / "log.jsonl", log)).calls
    assert [call.edits for call in calls] == [(WriteFile("a", "x"),), (), (UnknownEdit("a"),)]
