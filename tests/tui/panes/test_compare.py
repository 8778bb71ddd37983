import pytest

from support.app import app_test, running


@pytest.mark.ripgrep
@app_test
async def test_every_harness_gets_a_row_and_enter_opens_its_reply(shop):
    async with running(shop, size=(200, 50)) as user:
        await user.type("def handle_")
        await user.press("f9")
        entries = user.pane.table.items
        assert len(entries) > 12
        for entry, line in zip(entries, user.lines()[5:], strict=False):
            counts = [f"{entry.reply.unit}s", str(entry.reply.shown), str(entry.reply.hidden_count)]
            assert line[1:].split()[0] == entry.profile
            assert line[1:].split()[3:6] == counts
        await user.click("hermes")
        assert "says 50, there are 132" in user.screen()
        await user.press("enter")
        assert user.workspace.engine.profile.name == "hermes"
        assert "CAPPED 50 of 132" in user.screen()
