"""Runs commands, and has the actions that no pane has. Dialogs are imported on first use."""

import os
from collections.abc import Sequence

from textual.dom import DOMNode
from textual.widgets import Input

from grepglass.search.model import Reply, Row
from grepglass.search.scope import Roots
from grepglass.tui import commands
from grepglass.tui.commands import Command
from grepglass.tui.drawing import notify
from grepglass.tui.jobs import Job
from grepglass.tui.keys import COMMANDS, is_for_typing
from grepglass.tui.location import target_of
from grepglass.tui.messages import OpenCall
from grepglass.tui.panes.tabs import TABS
from grepglass.tui.workspace.screen import Workspace


class Actions:
    """A mixin of the app, so that these keys work whichever widget has the focus."""

    workspace: Workspace
    dialog_job: Job

    async def press_key(self, key: str) -> bool:
        """Run the command that has this key here, and tell whether there was one."""
        workspace, app = self.workspace, self.workspace.app
        if isinstance(app.focused, Input) and is_for_typing(key):
            return False
        if app.screen is workspace:
            candidates = (*self._local_commands(), *commands.ANYWHERE)
        else:
            candidates = (commands.QUIT, commands.EXPORT_SCREEN)
        for command in candidates:
            if key in workspace.keys.keys_of(command) and await self._run(command):
                return True
        return False

    async def press_in_menu(self, letter: str | None) -> None:
        """Run the command that has this letter. Any other key just closes the menu."""
        menu = self.workspace.key_menu
        command = menu.command_for(letter)
        menu.close()
        if command and await self._run(command) and command.repeats:
            self.action_menu()

    async def action_run_command(self, name: str) -> None:
        self.workspace.key_menu.close()
        await self._run(COMMANDS[name])

    def can_run(self, action: str) -> bool:
        """Tell whether one of the app's own actions has anything to act on."""
        workspace = self.workspace
        if action in (commands.EARLIER_CALL.name, commands.LATER_CALL.name):
            return workspace.lens is not None
        return action != commands.LEAVE.name or workspace.is_away

    def _local_commands(self) -> Sequence[Command]:
        workspace = self.workspace
        in_viewer = workspace.viewer.has_focus_within
        return commands.IN_THE_VIEWER if in_viewer else workspace.pane.COMMANDS

    def _owner_of(self, command: Command) -> DOMNode | None:
        workspace, action = self.workspace, command.action.partition("(")[0]
        viewer = [workspace.viewer] if workspace.viewer.has_focus_within else []
        for owner in (*viewer, workspace.pane.command_owner, workspace.pane, workspace.app):
            if hasattr(owner, f"action_{action}") and owner.check_action(action, ()):
                return owner
        return None

    async def _run(self, command: Command) -> bool:
        owner = self._owner_of(command)
        return owner is not None and await self.workspace.app.run_action(command.action, owner)

    def _available_commands(self) -> dict[str, list[Command]]:
        """Group the commands that would work now, for the menu."""
        sections = {
            "here": (*self._local_commands(), *commands.ON_WHAT_IS_SHOWN),
            "the session": commands.ON_A_LENS,
            "the app": commands.ON_THE_APP,
            "panes": commands.ON_THE_TABS,
        }
        return {title: list(filter(self._owner_of, listed)) for title, listed in sections.items()}

    def action_menu(self) -> None:
        self.workspace.key_menu.open(self._available_commands())

    async def action_show_tab(self, name: str) -> None:
        """Compare also takes on the search of the pane that is left."""
        request = self.workspace.pane.request()
        pane = await self.workspace.show_tab(name)
        if request and name == "compare":
            pane.take_request(*request)

    async def action_next_tab(self, step: int) -> None:
        await self.workspace.show_tab(
            TABS[(TABS.index(self.workspace.tab) + step) % len(TABS)].name
        )

    def action_back_to_pane(self) -> None:
        self.workspace.return_to_pane()

    def action_zoom(self) -> None:
        self.workspace.toggle_zoom()

    def action_earlier_call(self) -> None:
        if lens := self.workspace.lens:
            lens.step(-1)

    def action_later_call(self) -> None:
        if lens := self.workspace.lens:
            lens.step(1)

    def action_leave(self) -> None:
        self.workspace.leave()

    def action_open_file(self) -> None:
        from grepglass.tui.dialogs.open_file import OpenFileDialog

        workspace, lens, engine = self.workspace, self.workspace.lens, self.workspace.pane.engine
        if lens:
            dialog = OpenFileDialog(lens.open_engine, lens.mark_of)
        else:
            dialog = OpenFileDialog(lambda _: engine, None)
        workspace.app.push_screen(dialog, lambda file: workspace.open_file(file) if file else None)

    def action_help(self) -> None:
        from grepglass.tui.dialogs.help import help_dialog

        workspace = self.workspace
        own, width = workspace.pane.COMMANDS, workspace.app.size.width
        workspace.app.push_screen(help_dialog(workspace.tab.title, own, workspace.keys, width))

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

    def action_pick_theme(self) -> None:
        from grepglass.tui.dialogs.choosers import choose_theme

        choose_theme(self.dialog_job, self.workspace)

    def action_copy(self) -> None:
        from grepglass.tui.export_actions import copy

        if row := self._require_row():
            copy(self.workspace, target_of(row), target_of(row))

    def action_save(self) -> None:
        from grepglass.tui.dialogs.save import save_result

        if (reply := self._require_reply()) and reply.counting:
            notify(self.workspace, "Still counting; try again in a moment.")
        elif reply:
            save_result(self.workspace, reply, self._roots())

    def action_export_screen(self) -> None:
        from grepglass.tui.export_actions import save_screen

        save_screen(self.workspace, self._roots())

    def action_edit(self) -> None:
        from grepglass.tui.export_actions import edit

        workspace, lens = self.workspace, self.workspace.lens
        location = workspace.viewer.location
        if not (row := self._require_row()) or not location:
            return
        # The viewer may show a temporary copy of a session's files, where an edit would be lost.
        if not lens:
            edit(workspace, location.engine.roots.resolve(row.path), row.line)
        elif lens.folder and os.path.isfile(path := os.path.join(lens.folder, row.path)):
            edit(workspace, path, row.line)
        else:
            notify(workspace, f"{row.path} is not in the session's folder on this machine.")
        workspace.viewer.reload()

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
