"""Hypothesis strategies for small trees, with ignore rules and awkward encodings."""

from hypothesis import strategies as st

from grepglass.search import Cause

from support.backends import places
from support.trees import write_tree

FOLDERS = st.lists(st.sampled_from(["a", "b", ".d", "out", "a b"]), max_size=3)
NAMES = st.sampled_from(["x.py", "y.log", ".z", "keep.log", "[i].c", "é.py"])
PATHS = st.builds(lambda folders, name: "/".join([*folders, name]), FOLDERS, NAMES)
GLOBS = st.sampled_from(
    [
        *("*", "**", "*/", "a", "a/", "/a", "b/*", "a/**", "**/b", "a/**/x.py", "*.log", "/*.py"),
        *("keep.log", "out/", ".d", ".z", ".*", "?.py", "[xy].*", "*.{py,c}", "a/b/", "**/a/*.py"),
        *(r"\[i\].c", "a/**/", "[!x]*.py"),
    ]
)
RULES = st.lists(st.builds(str.__add__, st.sampled_from(["", "", "!"]), GLOBS), max_size=4)
RULE_FILES = st.builds(
    lambda folders, name: "/".join([*folders[:2], name]),
    FOLDERS,
    st.sampled_from([".gitignore", ".gitignore", ".ignore", ".rgignore", ".git/info/exclude"]),
)
IGNORE_FILES = st.dictionaries(RULE_FILES, RULES.map("\n".join), max_size=4)
LINES = st.lists(st.sampled_from(["hit", "a hit hit", "miss", ""]), max_size=4)
ENCODERS = st.sampled_from(
    [
        *[str.encode] * 4,
        lambda text: text.encode("utf-16"),
        lambda text: b"\0" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("a ", "é ").encode("latin-1"),
    ]
)
CONTENTS = st.dictionaries(PATHS, st.tuples(LINES, ENCODERS), min_size=1, max_size=10)


def lay_out(folder, contents, ignore_files, git):
    """Write the tree. Give its root, and every line in it that holds "hit"."""
    files = {path: encode("\n".join(lines)) for path, (lines, encode) in contents.items()}
    expected = [
        f"{path}:{number}"
        for path, (lines, _) in contents.items()
        for number, line in enumerate(lines, 1)
        if "hit" in line
    ]
    return write_tree(folder, files | ignore_files, git=git), sorted(expected)


def everything_in(reply):
    """Every result of the reply, shown or hidden."""
    hidden = [row for group in reply.groups for row in group.rows()]
    assert len(hidden) == reply.hidden_count
    assert Cause.ERROR not in reply.hidden or reply.error
    return sorted(places([*reply.results, *hidden]))
