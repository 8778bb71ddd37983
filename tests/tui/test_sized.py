from textual.app import App
from textual.widget import Widget

from grepglass.tui.widgets.sized import Sized

from support.app import app_test


class Listener(Sized):
    def __init__(self):
        super().__init__()
        self.widths = []

    def on_resize(self, event):
        self.widths.append(event.size.width)


@app_test
async def test_each_new_size_is_heard_once_though_a_size_was_read_before_the_layout():
    app, listener, hidden = App(), Listener(), Widget()
    (closed := Widget(hidden)).display = False
    async with app.run_test(size=(80, 24)) as pilot:
        await app.screen.mount(listener, closed)
        await pilot.pause()
        for name, value in (("width", 30), ("display", "none"), ("display", "block")):
            hidden.refresh()  # This makes Textual's map of the screen stale.
            await pilot.pause()
            setattr(listener.styles, name, value)
            assert not hidden.size
            await pilot.pause()
            await pilot.pause()
    assert listener.widths == [80, 30, 30]
