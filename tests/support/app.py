"""Drives the real app in tests. Nothing here sleeps: `settle` waits for the work itself."""

import asyncio
from contextlib import asynccontextmanager
from functools import wraps

from textual import events

from grepglass.search import Engine
from grepglass.tui.app import GrepglassApp
from grepglass.tui.jobs import jobs_of

_QUIET_TURNS = 12


def app_test(test):
    """Lets pytest run an `async def` test."""

    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


class User:
    """Drives the app as a person would. Each action returns once the app is idle."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.workspace = self.app.workspace

    @property
    def pane(self):
        return self.workspace.pane

    @property
    def viewer(self):
        return self.workspace.viewer

    async def settle(self):
        jobs, idle_rounds = jobs_of(self.app), 0
        while idle_rounds < 2:
            await self.deliver_messages()
            if working := [t for token, t in jobs.running.items() if not token.cancelled]:
                await asyncio.to_thread(working[0].join, 1)
                idle_rounds = 0
            else:
                screen = self.app.screen
                idle_rounds = 0 if screen._callbacks or screen._layout_required else idle_rounds + 1
                # Lays out and draws, which is what asks for the rows in view.
                screen._on_timer_update()
                self.screen()
        await self.deliver_messages()
        assert not jobs.tracebacks, jobs.tracebacks[0]

    async def deliver_messages(self):
        """Let the event loop turn until no widget has had a message for a while."""
        quiet = 0
        while quiet < _QUIET_TURNS:
            await asyncio.sleep(0)
            if self.app._exception:
                raise self.app._exception
            nodes = (self.app, *self.app._registry)
            is_busy = self.app.type_ahead.is_waiting or any(
                node.message_queue_size and node.is_running for node in nodes
            )
            quiet = 0 if is_busy else quiet + 1

    async def press(self, *keys):
        for key in keys:
            self.app.simulate_key(key)
            await self.settle()

    async def type(self, text):
        """Replace the focused field's text, as a paste would."""
        self.app.focused.select_all()
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def fill(self, name, text):
        """Type into one of the front pane's arguments."""
        await self.pane.form.action_unfold()
        self.app.screen.set_focus(self.pane.form.fields[name])
        await self.type(text)

    async def choose(self, key, text):
        """Open a list or a prompt with `key`, type into it, and press Enter."""
        await self.press(key)
        await self.type(text)
        await self.press("enter")

    async def go(self, tab):
        await self.workspace.show_tab(tab)
        await self.settle()

    async def click(self, text, times=1):
        """Click where `text` first appears."""
        y, line = next((y, line) for y, line in enumerate(self.lines()) if text in line)
        await self.pilot.click(offset=(line.index(text), y), times=times)
        await self.settle()

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.settle()

    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    def screen(self):
        """All the text on the screen in front."""
        return "\n".join(self.lines())

    def words(self):
        """The front pane's text, with its line breaks and padding gone."""
        width = self.pane.size.width
        return " ".join(" ".join(line[:width].strip("│") for line in self.lines()).split())

    def selected(self):
        """The lines that have a cursor: the pane's first, then the viewer's."""
        marked = [line for line in self.lines() if "▶" in line]
        return sorted(marked, key=lambda line: line.index("▶"))

    def notifications(self):
        """The notifications so far."""
        return "\n".join(note.message for note in self.app._notifications)


@asynccontextmanager
async def driving(app, size=(120, 36)):
    async with app.run_test(size=size) as pilot:
        user = User(pilot)
        await user.settle()
        yield user


@asynccontextmanager
async def running(root, size=(120, 36), tab="grep", **engine_options):
    with Engine(root, **engine_options) as engine:
        async with driving(GrepglassApp(engine, tab), size) as user:
            yield user
