"""The actions behind `commands.ANYWHERE`. Each imports its dialog on first use, to start fast."""

import json
from collections.abc import Sequence

from textual.dom import DOMNode

from grepglass.search.model import Reply, Row
from grepglass.search.scope import Roots
from grepglass.tui.commands import ANYWHERE, IN_THE_VIEWER, Command
from grepglass.tui.drawing import notify
from grepglass.tui.jobs import Job
from grepglass.tui.location import FileLocation, target_of
from grepglass.tui.panes.pane import OpenCall
from grepglass.tui.panes.tabs import TABS
from grepglass.tui.workspace import Workspace


class Actions:
    """A mixin of the app, so that these keys work whichever widget has the focus."""

    workspace: Workspace
    dialog_job: Job

    async def action_show_tab(self, name: str) -> None:
        await self.workspace.show_tab(name)

    async def action_next_tab(self, step: int) -> None:
        await self.workspace.show_tab(
            TABS[(TABS.index(self.workspace.tab) + step) % len(TABS)].name
        )

    def action_menu(self) -> None:
        self.workspace.key_menu.open(self.workspace.tab.title, self.workspace.pane.COMMANDS)

    async def press_in_menu(self, letter: str | None) -> None:
        """Run the command that has this letter. Any other key just closes the menu."""
        menu = self.workspace.key_menu
        command = menu.command_for(letter)
        menu.close()
        if command:
            await self.action_run_command(command.name)
            if command.repeats:
                self.action_menu()

    async def action_run_command(self, name: str) -> None:
        """Run a command by its name, on the pane, the viewer or the app, whichever has it."""
        workspace = self.workspace
        workspace.key_menu.close()
        owners: list[tuple[DOMNode, Sequence[Command]]] = [
            (workspace.pane.command_owner, workspace.pane.COMMANDS),
            (workspace.viewer, IN_THE_VIEWER),
            (workspace.app, ANYWHERE),
        ]
        for owner, commands in owners:
            for command in commands:
                if command.name == name:
                    await workspace.app.run_action(command.action, owner)
                    return

    def action_back_to_pane(self) -> None:
        self.workspace.return_to_pane()

    def action_move_split(self, steps: int) -> None:
        self.workspace.split.move(steps)

    def action_open_file(self) -> None:
        from grepglass.tui.dialogs.open_file import OpenFileDialog

        workspace = self.workspace

        def show(row: Row | None) -> None:
            if row:
                workspace.open_file(FileLocation(workspace.engine, row))

        workspace.app.push_screen(OpenFileDialog(workspace.engine), show)

    def action_go_home(self) -> None:
        self.workspace.set_engine(self.workspace.home)

    async def action_compare(self) -> None:
        from grepglass.tui.panes.compare import ComparePane

        request = self.workspace.pane.request()
        pane = await self.workspace.show_tab("compare")
        if request and isinstance(pane, ComparePane):
            pane.ask(*request)

    def action_help(self) -> None:
        from grepglass.tui.dialogs.help import help_dialog

        workspace = self.workspace
        workspace.app.push_screen(help_dialog(workspace.pane, workspace.tab.title, workspace.keys))

    def action_details(self) -> None:
        from grepglass.tui.dialogs.details import details_dialog

        if reply := self._require_reply():
            self.workspace.app.push_screen(details_dialog(reply, self.workspace.pane.reply_engine))

    def action_why(self) -> None:
        from grepglass.tui.dialogs.why import WhyDialog

        workspace = self.workspace
        engine, row = workspace.pane.reply_engine, self._selected_row()

        def open_remedy(remedy: OpenCall | None) -> None:
            if remedy:
                workspace.post_message(remedy)

        if reply := self._require_reply():
            workspace.app.push_screen(
                WhyDialog(engine, reply, target_of(row) if row else ""), open_remedy
            )

    def action_palette(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_command

        choose_command(self.workspace.pane)

    def action_pick_profile(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_profile

        choose_profile(
            self.dialog_job, self.workspace, self.workspace.engine, self.workspace.set_engine
        )

    def action_pick_backend(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_backend

        choose_backend(
            self.dialog_job, self.workspace, self.workspace.engine, self.workspace.set_engine
        )

    def action_pick_shell(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_shell

        choose_shell(self.workspace, self.workspace.engine, self.workspace.set_engine)

    def action_pick_theme(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_theme

        choose_theme(self.dialog_job, self.workspace)

    def action_go_to(self) -> None:
        from grepglass.tui.dialogs.dialog import Prompt

        viewer = self.workspace.viewer
        if self._require_row():
            prompt = Prompt("Go to", "A line such as 120, or one of the agent's pages such as p3.")
            viewer.app.push_screen(prompt, lambda where: viewer.go_to(where) if where else None)

    def action_copy_path(self) -> None:
        if row := self._require_row():
            self._copy(target_of(row), target_of(row))

    def action_copy_reply(self) -> None:
        if reply := self._require_reply():
            self._copy(reply.text, "the agent's text")

    def action_copy_call(self) -> None:
        if reply := self._require_reply():
            self._copy(json.dumps(reply.call.to_json()), "the call")

    def action_save(self) -> None:
        from grepglass.tui.export_actions import save_result

        if (reply := self._require_reply()) and reply.counting:
            notify(self.workspace, "Still counting; try again in a moment.")
        elif reply:
            save_result(self.workspace, reply, self._roots())

    def action_export_screen(self) -> None:
        from grepglass.tui.export_actions import save_screen

        save_screen(self.workspace, self._roots())

    def action_edit(self) -> None:
        from grepglass.tui.export_actions import edit

        if (row := self._require_row()) and (location := self.workspace.viewer.location):
            edit(self.workspace, location.engine, row)
            self.workspace.viewer.reload()

    def _copy(self, text: str, what: str) -> None:
        from grepglass.tui.export_actions import copy

        copy(self.workspace, text, what)

    def _roots(self) -> list[Roots]:
        """Return every root that is being searched. Nothing may be saved inside them."""
        workspace = self.workspace
        return [
            workspace.home.roots,
            *(pane_roots for pane in workspace.panes.values() for pane_roots in pane.roots),
        ]

    def _selected_row(self) -> Row | None:
        workspace = self.workspace
        if workspace.viewer.has_focus_within:
            return workspace.viewer.row
        return workspace.pane.location.row if workspace.pane.location else None

    def _require_row(self) -> Row | None:
        """Return the selected row, or tell the user that there is none."""
        self.workspace.pane.save_to_history()
        if not (row := self._selected_row()):
            notify(self.workspace, "Select a result first.")
        return row

    def _require_reply(self) -> Reply | None:
        """Return the reply of the pane in front, or tell the user that there is none."""
        self.workspace.pane.save_to_history()
        if not (reply := self.workspace.pane.reply):
            notify(self.workspace, "Search for something first.")
        return reply
