"""Reads an edit from the arguments of an editing tool.

Harnesses share a few kinds of edit, and differ only in what they call the arguments.
"""

from grepglass.search.logs.edits import FileEdit, InsertLines, ReplaceText, UnknownEdit, WriteFile
from grepglass.search.logs.fields import Record, first_string, integer, mappings

_PATH = ("file_path", "filePath", "path", "notebook_path")
_WHOLE_TEXT = ("content", "file_text")
_OLD_TEXT = ("old_string", "oldString", "old_str", "oldText", "old_text")
_NEW_TEXT = ("new_string", "newString", "new_str", "newText", "new_text", "insert_text")
_REPLACE_ALL = ("replace_all", "replaceAll", "allow_multiple")


def edits_from(args: Record) -> tuple[FileEdit, ...]:
    """Give what a call with these arguments does to the file that they name."""
    path = first_string(args, *_PATH)
    # Some editors double as viewers.
    if not path or args.get("command") == "view":
        return ()
    return tuple(_edit(path, step) for step in mappings(args, "edits") or [args])


def _edit(path: str, args: Record) -> FileEdit:
    whole, old, new = (first_string(args, *names) for names in (_WHOLE_TEXT, _OLD_TEXT, _NEW_TEXT))
    command, line = args.get("command"), integer(args, "insert_line")
    if command == "undo_edit" or args.get("mode") == "append":
        return UnknownEdit(path)
    if command == "insert" and line is not None and new is not None:
        return InsertLines(path, line, new)
    if old and command != "create":
        return ReplaceText(path, old, new or "", _replaces_all(args))
    if whole is not None:
        return WriteFile(path, whole)
    # Replacing nothing is how an edit tool is asked to create a file.
    if old == "" and new is not None:
        return WriteFile(path, new)
    return UnknownEdit(path)


def _replaces_all(args: Record) -> bool:
    asked = any(args.get(name) in (True, "true") for name in _REPLACE_ALL)
    return asked or (integer(args, "expected_replacements") or 1) > 1
