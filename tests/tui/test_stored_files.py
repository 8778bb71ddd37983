"""The files in `stored/` are as earlier releases kept them, and must never be edited."""

import shutil
from pathlib import Path

from grepglass.search.settings import load_settings, save_setting, settings_file
from grepglass.tui import history

from support.app import app_test, running


def install(name, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parent / "stored" / name, path)


@app_test
async def test_settings_1_open_whole_and_survive_a_newer_setting(shop):
    install("settings-1.toml", settings_file())
    async with running(shop, tab="ask") as user:
        assert (user.app.theme, user.notifications()) == ("light", "")
        assert "Asks my-model on local" in user.screen()
    save_setting("split", 55)
    settings = load_settings()
    assert (settings.split, settings.theme, settings.default_provider) == (55, "light", "local")
    assert settings.embedding_model == "Xenova/all-MiniLM-L6-v2"
    assert "# easier outdoors" in settings_file().read_text()


@app_test
async def test_settings_2_open_whole_and_their_keys_go_to_todays_commands(shop):
    install("settings-2.toml", settings_file())
    async with running(shop) as user:
        assert (user.app.theme, user.notifications()) == ("high-contrast", "")
        await user.type("handle_")
        assert (user.pane.size.width, user.viewer.view.wraps) == (48, False)
        await user.type("login")
        await user.press("ctrl+j", "ctrl+z")
        assert user.app.clipboard == "build/auth.py:18"
        await user.press("ctrl+p")
        assert "NOT SEEN: ignored" in user.screen()
    assert load_settings().agents == ["claude-code", "codex"]


@app_test
async def test_history_1_opens_whole(shop):
    install("history-1.json", history.history_file())
    assert [entry.profile for entry in history.recent("grep")] == ["default", "opencode"]
    assert [entry.call.args for entry in history.recent("find")] == [{"pattern": "*.py"}]
    async with running(shop) as user:
        await user.press("ctrl+r", "enter")
        assert user.pane.form.args == {"pattern": "HANDLE_LOGOUT", "ignore_case": True}
        assert "complete 1 of 1" in user.screen()
