import os
import shlex

import pytest

from grepglass.search.harnesses.registry import load_profile
from grepglass.search.model import Call
from grepglass.search.pipeline.behaviour import ShellDialect
from grepglass.search.sessions.log_paths import LogFolder


def moved(folder, tool, args, root="/here", cwd=None):
    call = Call(tool, args)
    return LogFolder(folder).moved(call, load_profile("pi").tool_for(call), cwd, root).args


def test_paths_move_and_patterns_do_not():
    args = {"pattern": "/srv/shop", "path": "/srv/shop/src"}
    assert moved("/srv/shop", "grep", args) == {"pattern": "/srv/shop", "path": "/here/src"}
    assert moved("/srv/shop", "read", {"path": "/srv/shop2/a"}) == {"path": "/srv/shop2/a"}
    assert moved("/srv/shop", "ls", {}, cwd="/srv/shop/src") == {"path": "/here/src"}


@pytest.mark.parametrize("root", ["/here", "/my files/it's", '/a"b\\c'])
def test_a_command_line_keeps_its_words_whatever_the_roots_name(root):
    line = """cat /srv/shop/a '/srv/shop/b c' "/srv/shop" /srv/shop.old /x/srv/shop"""
    words = shlex.split(moved("/srv/shop", "bash", {"command": line}, root)["command"])
    assert words == ["cat", f"{root}/a", f"{root}/b c", root, "/srv/shop.old", "/x/srv/shop"]


@pytest.mark.parametrize(
    "path",
    [
        "C:\\shop\\src\\a.py",
        "c:\\Shop/src\\a.py",
        "/c/shop/src/a.py",
        "\\\\?\\C:\\shop\\src\\a.py",
        "src\\a.py",
        ".\\lib\\..\\src\\a.py",
    ],
)
def test_every_spelling_of_a_windows_path_is_one_file(path):
    assert LogFolder("C:\\shop").shown(path) == "src/a.py"
    local = moved("C:\\shop", "read", {"path": path})["path"]
    assert os.path.normpath(os.path.join("/here", local)) == "/here/src/a.py"


def test_a_network_share_is_a_windows_folder():
    share = r"\\wsl.localhost\Ubuntu\shop"
    for path in (rf"{share}\src\a.py", r"src\a.py", rf"{share}/{share}\src\a.py"):
        assert LogFolder(share).shown(path) == "src/a.py"


def test_a_windows_command_line_moves_in_each_spelling():
    line = r"""cat /c/shop/a.py 'c:\shop\src\b.py' "C:/shop" C:/shop2"""
    words = shlex.split(moved("C:\\shop", "bash", {"command": line})["command"])
    assert words == ["cat", "/here/a.py", "/here/src/b.py", "/here", "C:/shop2"]


def test_case_matters_on_other_systems():
    assert LogFolder("/srv/shop").shown("/srv/Shop/a.py") == "/srv/Shop/a.py"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd ~/shop && rg x ~/shop/a", "cd /Users/dev/shop && rg x /Users/dev/shop/a"),
        ('cat "$HOME/shop/a" ${HOME}/shop/b', 'cat "/Users/dev/shop/a" /Users/dev/shop/b'),
        ("bash -lc 'ls ~/shop'", "bash -lc 'ls /Users/dev/shop'"),
        ("cat ~/other '~/shop' \"~/shop\" a~/shop", None),
        ("cat > a <<E\n~/shop\nE", None),
    ],
)
def test_a_path_from_home_into_the_folder_is_spelled_out(line, expected):
    folder = LogFolder("/Users/dev/shop")
    assert folder.with_home_spelled_out(line, ShellDialect.BASH) == (expected or line)
