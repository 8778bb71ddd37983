import json
import os

import pytest

from grepglass.search import Call, CancelToken, Engine, GrepglassError
from grepglass.search.cancel import Cancelled
from grepglass.search.settings import data_folder, settings_file
from grepglass.tui import external, history, saving

from support.app import app_test, running


@app_test
async def test_the_complete_result_is_saved_only_to_a_new_file_outside_the_tree(shop, home):
    (home / "taken.txt").write_text("mine")
    (home / "way_in").symlink_to(shop)
    async with running(shop, backend="python") as user:
        await user.type("def handle_")
        await user.press("ctrl+s")
        for path, refusal in {
            "~/shop/out.txt": "inside a searched tree",
            "~/way_in/out.txt": "inside a searched tree",
            "~/taken.txt": "already exists",
            "~/nowhere/out.txt": "no such file or folder",
        }.items():
            await user.type(path)
            await user.press("enter")
            assert refusal in user.screen()
        await user.type("~/out.txt")
        await user.press("enter")
        assert "Saved ~/out.txt" in user.notifications()
    lines = (home / "out.txt").read_text().splitlines()
    assert sum(not line.startswith("#") for line in lines) == 137
    assert lines[-2:] == ["# 1 in dotfiles", ".hooks/deploy.py:1:def handle_deploy(event):"]
    assert (home / "taken.txt").read_text() == "mine"
    assert not (shop / "out.txt").exists()


def test_a_cancelled_save_leaves_no_file(shop, home):
    engine, cancel = Engine(shop), CancelToken()
    lines = saving.complete_result(engine.grep("def handle_"), cancel)
    cancel.cancel()
    with pytest.raises(Cancelled):
        saving.write_new("~/out.txt", lines, [engine.roots])
    assert not (home / "out.txt").exists()


def test_a_name_outside_the_roots_is_suggested_when_home_is_searched(home, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert os.path.dirname(saving.suggested_path([Engine(home).roots], ".svg")) == str(tmp_path)


@app_test
async def test_paths_replies_and_calls_can_be_copied_and_screens_saved(shop, home):
    async with running(shop) as user:
        await user.press("ctrl+y")
        assert "Select a result first" in user.notifications()
        await user.type("handle_logout")
        await user.press("ctrl+y")
        assert user.app.clipboard == "shop/auth.py:26"
        await user.press("f3", "ctrl+y")
        assert user.app.clipboard == user.pane.reply.text
        await user.press("f6", "y", "escape")
        assert json.loads(user.app.clipboard)["args"] == {"pattern": "handle_logout"}
        await user.press("f12", "f1", "f12")
    pictures = [path.read_text() for path in home.glob("grepglass-*.svg")]
    assert sorted("Moving" in picture for picture in pictures) == [False, True]


@pytest.mark.parametrize(
    ("setting", "arguments"),
    [("vim -R", ["-R", "+7", "/a b.py"]), ("code", ["--goto", "/a b.py:7"]), ("hx", ["/a b.py:7"])],
)
def test_each_editor_is_told_the_line_in_its_own_way(monkeypatch, tmp_path, setting, arguments):
    (tmp_path / setting.split()[0]).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("VISUAL", setting)
    assert external.editor_command("/a b.py", 7)[1:] == arguments


@pytest.mark.parametrize(
    ("setting", "cause"), [("", "Set EDITOR"), ("'vi", "quotation"), ("no-such", "not installed")]
)
def test_an_editor_that_cannot_run_is_named(monkeypatch, setting, cause):
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", setting)
    with pytest.raises(GrepglassError, match=cause):
        external.editor_command("/a.py", 1)


@app_test
async def test_a_used_query_and_the_theme_are_there_next_time(shop):
    async with running(shop) as user:
        await user.type("handle_lo")
        await user.type("handle_logout")
        await user.press("down")
        await user.press("ctrl+x", "t")
        await user.type("light")
        await user.press("enter")
    assert json.loads(history.history_file().read_text())["version"] == 1
    assert [query.call.args for query in history.recent("grep")] == [{"pattern": "handle_logout"}]
    async with running(shop) as user:
        assert user.app.theme == "light"
        assert user.workspace.styles.background.hex == "#FCFBF8"
        await user.press("ctrl+r", "enter")
        assert "❯ handle_logout" in user.screen()


@pytest.mark.parametrize("stored", ["{", "[]", '{"version": 2}', '{"version": 1, "queries": [3]}'])
def test_a_history_that_cannot_be_read_is_left_alone(stored):
    data_folder().mkdir(parents=True)
    history.history_file().write_text(stored)
    with pytest.raises(GrepglassError, match=r"history\.json"):
        history.add("grep", "default", Call("grep", {"pattern": "x"}))
    assert history.history_file().read_text() == stored


@app_test
async def test_damaged_settings_and_an_unwritable_folder_get_a_message_and_lose_nothing(shop):
    settings_file().parent.mkdir(parents=True)
    settings_file().write_text("theme = [oops")
    data_folder().parent.mkdir(parents=True, exist_ok=True)
    data_folder().write_text("a file where the folder should be")
    async with running(shop) as user:
        assert "settings.toml: not valid TOML" in user.notifications()
        await user.type("handle_logout")
        await user.press("down")
        assert "the query was not saved" in user.notifications()
        await user.press("ctrl+x", "t")
        await user.press("down", "enter")
        assert user.app.theme == "light"
        assert "complete 1 of 1" in user.screen()
    assert settings_file().read_text() == "theme = [oops"


@pytest.mark.parametrize("was_open_to_all", [False, True])
def test_the_history_is_private(was_open_to_all):
    file = history.history_file()
    if was_open_to_all:
        file.parent.mkdir(0o755, parents=True)
        file.write_text('{"version": 1, "queries": []}')
    history.add("grep", "default", Call("grep", {"pattern": "x"}))
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
