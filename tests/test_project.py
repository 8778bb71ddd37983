"""Rules that hold across the whole project."""

import ast
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

PROJECT = Path(__file__).parent.parent
SLOW_TO_IMPORT = {
    *("importlib.metadata", "numpy", "platformdirs", "sqlite3", "tempfile", "textual"),
    *("tree_sitter", "grepglass.search.logs", "grepglass.search.shell"),
    "grepglass.search.scope.definitions",
}
LISTS_IMPORTS = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
from grepglass.tui.cli import main
main()
"""


def test_no_two_classes_share_a_name():
    files_by_name = defaultdict(list)
    for package in ("search", "tui", "themes"):
        for path in (PROJECT / package).rglob("*.py"):
            for node in ast.parse(path.read_text("utf-8")).body:
                if isinstance(node, ast.ClassDef):
                    files_by_name[node.name.lstrip("_")].append(str(path.relative_to(PROJECT)))
    assert {name: files for name, files in files_by_name.items() if len(files) > 1} == {}


def test_a_grep_imports_nothing_slow(tree):
    argv = [sys.executable, "-c", LISTS_IMPORTS, "grep", "wanted"]
    done = subprocess.run(argv, cwd=tree({"a": "wanted\n"}), capture_output=True, text=True)
    assert "a:1:wanted" in done.stdout
    assert SLOW_TO_IMPORT.intersection(done.stdout.split()) == set()
