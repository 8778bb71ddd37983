"""Each pane and state, with its numbers. To refresh: `pytest tests/tui --snapshot-update`."""

from functools import partial

import pytest

from grepglass.tui.panes.compare import agents

pytestmark = pytest.mark.ripgrep
SMALL = (80, 24)


@pytest.fixture
def matches(root_matches, shop):
    return partial(root_matches, shop)


def shows(user, *texts):
    for text in texts:
        assert text in user.screen()


def test_welcome(matches):
    async def script(user):
        shows(user, "ripgrep │ ready", "Tab options")

    assert matches(script, SMALL)


@pytest.mark.parametrize(
    ("theme", "size"), [("dark", (120, 36)), ("high-contrast", SMALL), ("terminal", SMALL)]
)
def test_capped_with_a_hidden_match_open(matches, theme, size):
    async def script(user):
        user.app.theme = theme
        await user.type("def handle_")
        await user.press("ctrl+n", "ctrl+n", "enter", "down")
        shows(user, "Rust regex", "CAPPED 100 of 132", "hidden 37", " tok", "14 ms")
        shows(user, "▸ 32  past the cap of 100", "▾  2  ignored by .gitignore:1 build/")
        shows(user, "100 lines in 3 files", "96 +32 hidden")

    assert matches(script, size)


def test_the_agents_text(matches):
    async def script(user):
        await user.type("handle_log")
        await user.press("f3")
        shows(user, "shop/auth.py:18:def handle_login(request):", "complete 2 of 2 │ hidden 2")

    assert matches(script, SMALL)


def test_nothing_found(matches):
    async def script(user):
        await user.type("handle_deploy|SESSION_hours")
        shows(user, "↳ 2 lines if case is ignored", "1  in dotfiles", "0 of 0 │ hidden 1")

    assert matches(script, SMALL)


def test_failure(matches):
    async def script(user):
        await user.type("handle_")
        await user.fill("path", "shopp")
        shows(user, "shopp: no such file or folder", "FAILED")

    assert matches(script, SMALL)


def test_why(matches):
    async def script(user):
        await user.type("def handle_")
        await user.press("f4")
        await user.type("shop/views.py:1057")
        shows(user, "NOT SEEN: cap", "runs the remedy")

    assert matches(script, SMALL)


def test_reading_across_the_end_of_a_page(matches):
    async def script(user):
        await user.type("handle_order_create")
        await user.press("enter", "n", "up")
        shows(user, "page 1 of 2", "the agent's page ends here; next page 2")

    assert matches(script, SMALL)


def test_find(matches):
    async def script(user):
        user.app.theme = "light"
        await user.type("*.py")
        await user.press("ctrl+n", "enter")
        shows(user, "complete 3 of 3 │ hidden 3", "776 B", "3 files")

    assert matches(script, tab="find")


def test_semantic(matches, no_model, monkeypatch):
    async def script(user):
        await user.type("refund the card")
        await user.fill("limit", "1")
        await user.press("tab", "space", "escape")
        shows(user, "CAPPED 1 of 2", "mode keyword", "2 files (ignored)", "▾ 1  past the cap of 1")

    # Vectors differ a little between processors, so the picture is of keywords alone.
    monkeypatch.setattr("grepglass.search.semantic.index.HUGE_FILES", 0)
    assert matches(script, tab="semantic")


@pytest.mark.parametrize("view", ["grid", "replies"])
def test_compare(matches, monkeypatch, view):
    async def script(user):
        await user.type("handle_(log|deploy)")
        await user.press("up")
        if view == "replies":
            await user.press("f3")
        shows(user, "complete 3 of 3 │ hidden 2")
        assert [entry.reply.shown for entry in user.pane.answers.entries] == [2, 3, 2, 1]

    names = ["default", "claude-code", "codex", "openhands"]
    monkeypatch.setattr(agents, "compared_profiles", lambda with_variants: names)
    assert matches(script, (120, 24), tab="compare")


def test_blind_spots(matches, monkeypatch):
    async def script(user):
        shows(user, "what grep never reaches", "all agents", "ignored by .gitignore:1 build/")

    names = ["default", "claude-code", "codex"]
    monkeypatch.setattr(agents, "compared_profiles", lambda with_variants: names)
    assert matches(script, (120, 24), tab="compare")


def test_help(matches):
    async def script(user):
        await user.press("f1")
        shows(user, "On what is shown", "F4     ^X w   Why")

    assert matches(script, (120, 50))


def test_the_key_menu(matches):
    async def script(user):
        await user.type("handle_log")
        await user.press("ctrl+x")
        shows(user, "v The agent's text", "f Open a file", "5 Sessions")

    assert matches(script, SMALL)


def test_opening_a_file(matches):
    async def script(user):
        await user.press("ctrl+d")
        await user.type("ath")
        shows(user, "shop/auth.py", "○ ignored by .gitignore:1 build/")

    assert matches(script, SMALL)
