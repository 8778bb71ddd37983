import pytest

from grepglass.search.explain import compared_profiles
from grepglass.search.settings import load_settings, save_setting

from support.app import app_test, running


def seen_by(entry):
    return {(row.path, row.line) for row in entry.reply.results}, entry.reply.hidden


@pytest.mark.ripgrep
@app_test
async def test_profiles_that_see_the_same_share_a_row_and_enter_opens_a_reply(shop):
    async with running(shop, size=(200, 50)) as user:
        await user.type("def handle_")
        await user.press("f9")
        groups = user.pane.answers.table.groups
        names = [entry.profile for group in groups for entry in group.members]
        assert sorted(names) == sorted(compared_profiles())
        assert len(groups) < len(names)
        for group in groups:
            first, *others = group.members
            assert all(seen_by(other) == seen_by(first) for other in others)
            line = next(line for line in user.lines() if f" {group.letter} {first.profile}" in line)
            counts = f"{first.reply.shown} {first.reply.unit}s {first.reply.hidden_count}"
            assert counts in " ".join(line.split())
        await user.click("hermes")
        assert "says 50, there are 132" in user.screen()
        await user.press("enter")
        assert user.workspace.engine.profile.name == "hermes"
        assert "CAPPED 50 of 132" in user.screen()


@app_test
async def test_on_a_small_screen_the_cursor_brings_each_profile_into_view(shop):
    async with running(shop, size=(80, 24)) as user:
        await user.type("handle_logout")
        await user.press("f9", "pageup")
        visited = []
        for _ in compared_profiles():
            visited.append(user.pane.answers.table.selected.profile)
            assert visited[-1] in user.selected()[0]
            assert "Who sees what" in user.screen()
            await user.press("down")
        assert sorted(visited) == sorted(compared_profiles())


@app_test
async def test_the_agents_that_are_kept_are_remembered(shop):
    async with running(shop) as user:
        await user.type("handle_logout")
        await user.press("f9", "ctrl+x", "A", "down", "space", "down", "space", "enter")
        kept = compared_profiles()[1:3]
        assert [entry.profile for entry in user.pane.answers.entries] == kept
    assert load_settings().agents == kept
    async with running(shop, tab="compare") as user:
        assert "2 agents" in user.screen()
        await user.type("handle_logout")
        assert [entry.profile for entry in user.pane.answers.entries] == kept


@app_test
async def test_without_ripgrep_the_hint_appears_once(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    async with running(shop, size=(200, 50)) as user:
        await user.type("handle_logout")
        await user.press("f9")
        assert user.screen().count("ripgrep is not installed") == 1


@pytest.mark.ripgrep
@app_test
async def test_before_a_pattern_is_typed_the_blind_spots_are_shown(shop):
    save_setting("agents", ["default", "claude-code"])
    async with running(shop, tab="compare") as user:
        rows = {
            line[2:].split()[0]: " ".join(line.split()) for line in user.lines() if line[2:].strip()
        }
        assert "all agents ignored by .gitignore:1 build/" in rows["build/"]
        assert "default in dotfiles" in user.words()
        await user.click("shop/views.py")
        await user.press("enter")
        assert user.viewer.row.path == "shop/views.py"
        await user.press("escape", *"refund")
        assert "Blind spots" not in user.screen()
        await user.press("ctrl+u")
        assert "Blind spots" in user.screen()
