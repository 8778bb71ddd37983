"""The commands that take something out of the app: copy, save, export and edit."""

from collections.abc import Sequence

from textual.app import SuspendNotSupported
from textual.dom import DOMNode

from grepglass.search.backends import run_on_terminal
from grepglass.search.errors import GrepglassError
from grepglass.search.masking import masked
from grepglass.search.scope import Roots
from grepglass.search.words import printable, with_tilde
from grepglass.tui import external, saving
from grepglass.tui.drawing import notify
from grepglass.tui.jobs import Job


def copy(owner: DOMNode, text: str, what: str) -> None:
    shared = masked(text)
    safe = printable(shared)  # The text may be pasted into a terminal.
    owner.app.copy_to_clipboard(safe)
    if not owner.app.is_headless:
        Job(owner).run(lambda cancel: external.copy_natively(safe, cancel))
    notify(owner, f"Copied {what}." if shared == text else f"Copied {what}, with secrets masked.")


def save_screen(owner: DOMNode, roots: Sequence[Roots]) -> None:
    svg = owner.app.export_screenshot()
    Job(owner).run(
        lambda _: saving.write_new(saving.suggested_path(roots, ".svg"), [svg], roots),
        lambda path: report_saved(owner, path),
    )


def edit(owner: DOMNode, path: str, line: int | None) -> None:
    try:
        command = external.editor_command(path, line or 1)
        with owner.app.suspend():
            problem = _run_editor(command)
        if problem:
            raise problem
    except GrepglassError as error:
        notify(owner, error.message, bad=True)
    except SuspendNotSupported:
        notify(owner, "This terminal cannot be handed to an editor.", bad=True)


def _run_editor(command: list[str]) -> GrepglassError | None:
    """Return a failure instead of raising it, or the app would not get the terminal back."""
    try:
        run_on_terminal(command)
    except GrepglassError as error:
        return error
    return None


def report_saved(owner: DOMNode, path: str | None) -> None:
    if path:
        notify(owner, f"Saved {with_tilde(path)}")
