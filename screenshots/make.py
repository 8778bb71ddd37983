"""Writes the screenshots from the running app: `python screenshots/make.py [FOLDER]`.

It needs ripgrep, the test dependencies and the DejaVu Sans Mono font, and downloads the embedding
model if that is not cached.
"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

import resvg_py

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))
for variable in ("NO_COLOR", "TEXTUAL_THEME", "ALLOWED_ROOTS"):
    os.environ.pop(variable, None)

PATTERN = "def handle_"


async def grep(user):
    await user.type(r"handle_(log|refund|deploy)\w*")
    await user.press("ctrl+n", "enter", "ctrl+n", "enter", "ctrl+n", "enter", "ctrl+n")


async def capped(user):
    await user.type(PATTERN)
    await user.press("ctrl+n", "ctrl+n", "enter", "ctrl+n", "ctrl+n", "up", "up", "up", "up", "up")


async def why(user):
    await user.type(PATTERN)
    await user.press("ctrl+n", "ctrl+n", "enter", "down", "f4")


async def agent_text(user):
    await user.type("handle_(log|refund)")
    await user.choose("f2", "opencode")
    await user.press("f3")


async def compare(user):
    await user.type(PATTERN)
    await user.press("f9", "down")


async def semantic(user):
    await user.go("semantic")
    await user.type("how does a customer get their money back")
    await user.press("ctrl+f", "ctrl+f", "ctrl+f")


async def find(user):
    await user.go("find")
    await user.type("*.py")
    await user.press("ctrl+n", "enter", "ctrl+n", "enter")


async def sessions(user):
    await user.press("escape")
    await user.app.tour.remove()
    await user.press("ctrl+n")


async def demo(user):
    await user.press("enter", "enter")


SHOTS = {
    "grep": (grep, (120, 30), "dark"),
    "capped": (capped, (120, 36), "dark"),
    "why": (why, (120, 30), "dark"),
    "agent-text": (agent_text, (120, 30), "dark"),
    "compare": (compare, (120, 36), "dark"),
    "semantic": (semantic, (120, 30), "dark"),
    "find-light": (find, (120, 30), "light"),
    "small-high-contrast": (capped, (80, 24), "high-contrast"),
}
SAMPLE_SHOTS = {"sessions": (sessions, (136, 38), "dark"), "demo": (demo, (120, 30), "dark")}


async def take(app, script, size, theme):
    from support.app import driving

    async with driving(app, size) as user:
        user.app.theme = theme
        await script(user)
        # Fira Code, which the SVG names, would redraw `->` and `!=` as ligatures.
        return user.app.export_screenshot().replace("Fira Code", "DejaVu Sans Mono")


def save(path, app, shot):
    path.write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=asyncio.run(take(app, *shot)))))
    print(path)


def main(folder):
    from grepglass.search import Engine
    from grepglass.search.semantic.embedder import model_folder
    from grepglass.tui.app import GrepglassApp
    from grepglass.tui.demo.sample import write_sample
    from grepglass.tui.demo.tour import DemoApp

    from support.shop import write_shop

    os.environ["FASTEMBED_CACHE_PATH"] = str(model_folder())
    with tempfile.TemporaryDirectory() as temporary:
        for variable in [name for name in os.environ if name.startswith("XDG_")]:
            del os.environ[variable]
        home = Path(temporary).resolve()
        os.environ["HOME"] = str(home)
        root, sample = write_shop(home / "src" / "shop"), write_sample(home, time.time())
        for name, shot in SHOTS.items():
            with Engine(root) as engine:
                save(folder / f"{name}.png", GrepglassApp(engine), shot)
        with sample.engine:
            for name, shot in SAMPLE_SHOTS.items():
                save(folder / f"{name}.png", DemoApp(sample), shot)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else HERE)
