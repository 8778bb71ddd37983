"""Writes the screenshots from the running app: `python screenshots/make.py [FOLDER]`.

Every picture is of the demo's sample. This needs ripgrep, Chromium, the test dependencies and the
DejaVu Sans Mono font, and downloads the embedding model if that is not cached.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import resvg_py

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))
for variable in ("NO_COLOR", "TEXTUAL_THEME", "ALLOWED_ROOTS"):
    os.environ.pop(variable, None)

KEPT_VARIABLES = {"PATH", "LANG", "FASTEMBED_CACHE_PATH"}
PATTERN = "refund"


async def grep(user):
    await user.type("[Rr]etry|WINDOW")
    await user.press("ctrl+n", "enter", "ctrl+n", "enter", "up")


async def capped(user):
    await user.type(PATTERN)
    await user.press("ctrl+n", "ctrl+n", "enter", "down")


async def why(user):
    await user.type("RetryPolicy")
    await user.press("ctrl+n", "enter", "down", "f4")


async def agent_text(user):
    await user.type("require_")
    await user.choose("f2", "hermes")
    await user.press("f3")


async def open_file(user):
    await user.type("issue_refund")
    await user.press("ctrl+d")
    await user.type("gwy")


async def compare(user):
    await user.type(PATTERN)
    await user.press("f9")


async def blind_spots(user):
    await user.go("compare")


async def semantic(user):
    await user.go("semantic")
    await user.type("how does a customer get their money back")


async def find(user):
    await user.go("find")
    await user.type("*.py")
    await user.press("ctrl+n", "enter", "down")


async def session_list(user):
    await user.go("sessions")


async def overview(user):
    await user.go("sessions")
    await user.press("f3")


async def sessions(user):
    await user.go("sessions")
    await user.press("enter")


async def demo(user):
    await user.press("enter", "enter")


SHOTS = {
    "grep": (grep, (120, 30), "dark"),
    "capped": (capped, (120, 36), "dark"),
    "why": (why, (120, 30), "dark"),
    "agent-text": (agent_text, (120, 30), "dark"),
    "open-file": (open_file, (120, 24), "dark"),
    "compare": (compare, (120, 32), "dark"),
    "blind-spots": (blind_spots, (120, 24), "dark"),
    "semantic": (semantic, (120, 30), "dark"),
    "find-light": (find, (120, 30), "light"),
    "small-high-contrast": (capped, (80, 24), "high-contrast"),
    "session-list": (session_list, (136, 22), "dark"),
    "overview": (overview, (120, 48), "dark"),
    "sessions": (sessions, (136, 42), "dark"),
    "demo": (demo, (120, 30), "dark"),
}


async def take(app, script, size, theme):
    from support.app import driving

    async with driving(app, size) as user:
        user.app.theme = theme
        await script(user)
        # Fira Code, which the SVG names, would redraw `->` and `!=` as ligatures.
        return user.app.export_screenshot().replace("Fira Code", "DejaVu Sans Mono")


def take_report(sample, picture):
    """The team report's page, in a browser."""
    from playwright.sync_api import sync_playwright

    command = [shutil.which("grepglass"), "report", "--html", "-"]
    html = subprocess.run(command, cwd=sample.engine.roots.cwd, check=True, capture_output=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1440}, color_scheme="light")
        page.set_content(html.stdout.decode())
        page.screenshot(path=picture)


def main(folder):
    from grepglass.search import Engine
    from grepglass.search.semantic.embedder import model_folder
    from grepglass.tui.app import GrepglassApp
    from grepglass.tui.demo.sample import write_sample
    from grepglass.tui.demo.tour import DemoApp

    os.environ["FASTEMBED_CACHE_PATH"] = str(model_folder())
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary).resolve()
        # Only the sample's logs may be listed, so nothing may point at another home folder.
        for variable in set(os.environ) - KEPT_VARIABLES:
            del os.environ[variable]
        os.environ["HOME"] = str(home)
        sample = write_sample(home, time.time())
        for name, (script, size, theme) in SHOTS.items():
            with Engine(sample.engine.roots.cwd) as engine:
                app = DemoApp(sample) if script is demo else GrepglassApp(engine)
                svg = asyncio.run(take(app, script, size, theme))
            (folder / f"{name}.png").write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))
            print(folder / f"{name}.png")
        take_report(sample, folder / "report.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else HERE)
