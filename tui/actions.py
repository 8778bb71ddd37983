"""What each of `commands.ANYWHERE` does. Dialogs are imported here, when they are first wanted."""

import json

from grepglass.search.model import Reply, Row
from grepglass.search.scope import Roots
from grepglass.tui.drawing import tell
from grepglass.tui.jobs import Job
from grepglass.tui.panes.pane import OpenCall
from grepglass.tui.panes.tabs import TABS
from grepglass.tui.place import target_of
from grepglass.tui.workspace import Workspace


class Actions:
    """Mixed into the app, so that its keys work whichever widget has the focus."""

    workspace: Workspace
    errand: Job

    async def action_show_tab(self, name: str) -> None:
        await self.workspace.show_tab(name)

    async def action_next_tab(self, step: int) -> None:
        await self.workspace.show_tab(
            TABS[(TABS.index(self.workspace.tab) + step) % len(TABS)].name
        )

    def action_back_to_pane(self) -> None:
        self.workspace.pane.enter()

    def action_go_home(self) -> None:
        self.workspace.use(self.workspace.home)

    async def action_compare(self) -> None:
        from grepglass.tui.panes.compare import ComparePane

        request = self.workspace.pane.request()
        pane = await self.workspace.show_tab("compare")
        if request and isinstance(pane, ComparePane):
            pane.ask(*request)

    def action_help(self) -> None:
        from grepglass.tui.dialogs.sheets import help_sheet

        self.workspace.app.push_screen(help_sheet(self.workspace.pane, self.workspace.tab.title))

    def action_details(self) -> None:
        from grepglass.tui.dialogs.sheets import details_sheet

        if reply := self._reply():
            self.workspace.app.push_screen(details_sheet(reply, self.workspace.pane.reply_engine))

    def action_why(self) -> None:
        from grepglass.tui.dialogs.why import WhyDialog

        space = self.workspace
        engine, row = space.pane.reply_engine, self._selected_row()

        def take(remedy: OpenCall | None) -> None:
            if remedy:
                space.post_message(remedy)

        if reply := self._reply():
            space.app.push_screen(WhyDialog(engine, reply, target_of(row) if row else ""), take)

    def action_palette(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_command

        choose_command(self.workspace.pane)

    def action_pick_profile(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_profile

        choose_profile(self.errand, self.workspace, self.workspace.engine, self.workspace.use)

    def action_pick_backend(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_backend

        choose_backend(self.errand, self.workspace, self.workspace.engine, self.workspace.use)

    def action_pick_theme(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_theme

        choose_theme(self.errand, self.workspace)

    def action_go_to(self) -> None:
        from grepglass.tui.dialogs.dialog import Prompt

        viewer = self.workspace.viewer
        if self._row():
            prompt = Prompt("Go to", "A line such as 120, or one of the agent's pages such as p3.")
            viewer.app.push_screen(prompt, lambda where: viewer.go_to(where) if where else None)

    def action_copy_path(self) -> None:
        if row := self._row():
            self._copy(target_of(row), target_of(row))

    def action_copy_reply(self) -> None:
        if reply := self._reply():
            self._copy(reply.text, "the agent's text")

    def action_copy_call(self) -> None:
        if reply := self._reply():
            self._copy(json.dumps(reply.call.to_json()), "the call")

    def action_save(self) -> None:
        from grepglass.tui.export_actions import save_result

        if (reply := self._reply()) and reply.counting:
            tell(self.workspace, "Still counting; try again in a moment.")
        elif reply:
            save_result(self.workspace, reply, self._roots())

    def action_export_screen(self) -> None:
        from grepglass.tui.export_actions import save_screen

        save_screen(self.workspace, self._roots())

    def action_edit(self) -> None:
        from grepglass.tui.export_actions import edit

        if (row := self._row()) and (place := self.workspace.pane.place):
            edit(self.workspace, place.engine, row)
            self.workspace.viewer.reload()

    def _copy(self, text: str, what: str) -> None:
        from grepglass.tui.export_actions import copy

        copy(self.workspace, text, what)

    def _roots(self) -> list[Roots]:
        space = self.workspace
        return [space.home.roots, *(own for pane in space.panes.values() for own in pane.roots)]

    def _selected_row(self) -> Row | None:
        space = self.workspace
        if space.viewer.view.has_focus:
            return space.viewer.row
        return space.pane.place.row if space.pane.place else None

    def _row(self) -> Row | None:
        self.workspace.pane.remember()
        if not (row := self._selected_row()):
            tell(self.workspace, "Select a result first.")
        return row

    def _reply(self) -> Reply | None:
        self.workspace.pane.remember()
        if not (reply := self.workspace.pane.reply):
            tell(self.workspace, "Search for something first.")
        return reply
