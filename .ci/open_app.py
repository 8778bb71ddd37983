"""Opens every pane of the installed app, which needs its stylesheets to have been packaged."""

import asyncio

from grepglass.search import Engine
from grepglass.tui.app import GrepglassApp
from grepglass.tui.panes.tabs import TABS


async def main() -> None:
    app = GrepglassApp(Engine())
    async with app.run_test() as pilot:
        for tab in TABS:
            await app.workspace.show_tab(tab.name)
            await pilot.pause()
    print(f"The app opened {len(TABS)} panes.")


asyncio.run(main())
