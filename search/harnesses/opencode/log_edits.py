"""What opencode logs about changed files: their text before the change, and the diff."""

import re

from grepglass.search.logs.edits import ApplyPatch
from grepglass.search.logs.fields import Record, mapping, mappings, string
from grepglass.search.logs.session import LoggedCall

_HUNK_HEADER = re.compile(r"^@@ -(\d+)\S* \+\S+ @@.*\n", re.MULTILINE)


def record_changes(call: LoggedCall, metadata: Record) -> None:
    """Note the files that an editing call changed, from the metadata of its result."""
    for change in (mapping(metadata, "filediff"), *mappings(metadata, "files")):
        path = string(change, "filePath") or string(change, "file")
        if path and (before := string(change, "before")):
            call.originals[path] = before
        # `edit` may match its old text only loosely, so the diff is what really happened.
        if call.tool == "edit" and not call.is_error and (diff := string(change, "patch")):
            call.edits += (ApplyPatch(diff),)


def texts_before_turn(user_message: Record) -> dict[str, str]:
    """Give the text that each file changed in a turn had at its start, by its path in the repo."""
    texts = {
        string(change, "file"): string(change, "before") or _old_side(string(change, "patch"))
        for change in mappings(mapping(user_message, "summary"), "diffs")
    }
    return {path: text for path, text in texts.items() if path and text}


def _old_side(diff: str) -> str:
    """Give the old text in a diff whose one hunk has the whole file as its context."""
    match _HUNK_HEADER.split(diff):
        case [_, "1", hunk]:
            lines: list[str] = []
            is_old = False
            for line in hunk.split("\n"):
                if line.startswith("\\") and is_old:
                    lines[-1] = lines[-1].removesuffix("\n")
                if is_old := line.startswith((" ", "-")):
                    lines.append(f"{line[1:]}\n")
            return "".join(lines)
    return ""
