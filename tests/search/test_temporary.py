"""Temporary folders are removed, even after a kill, and nothing else is."""

import os
import subprocess
import sys
import tempfile
import time

import pytest

from grepglass.search import Conversation
from grepglass.search.temporary import TemporaryFolder

KILLS_ITSELF = """
import os
from grepglass.search.temporary import TemporaryFolder
folder = TemporaryFolder()
print(folder.path, flush=True)
os.kill(os.getpid(), 9)
"""


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def age(path, hours):
    os.utime(path, (time.time() - hours * 3600,) * 2)


def test_a_killed_run_has_its_folder_removed_but_a_live_one_does_not():
    killed = subprocess.run([sys.executable, "-c", KILLS_ITSELF], capture_output=True, text=True)
    abandoned = killed.stdout.strip()
    with TemporaryFolder() as live:
        age(abandoned, 1)
        age(live.path, 1000)
        TemporaryFolder().close()
        assert (os.path.exists(abandoned), os.path.exists(live.path)) == (False, True)
    assert not os.path.exists(live.path)


def test_a_spill_folder_is_kept_for_a_day():
    old, recent = Conversation().spill("old", "a.txt"), Conversation().spill("recent", "a.txt")
    age(os.path.dirname(old), 25)
    age(os.path.dirname(recent), 23)
    Conversation().spill("new", "a.txt")
    assert (os.path.exists(old), os.path.exists(recent)) == (False, True)


def test_a_folder_of_the_users_is_never_removed(tmp_path):
    own = tmp_path / "grepglass-projects"
    own.mkdir()
    (own / "notes").write_text("mine")
    (tmp_path / "grepglass-work-abcdefgh").symlink_to(own)
    age(own, 1000)
    TemporaryFolder().close()
    assert (own / "notes").read_text() == "mine"
