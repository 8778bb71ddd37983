"""Writes the pictures from the running app: `python screenshots/make.py [FOLDER]`.

Every picture is of the demo's sample. This needs ripgrep, Chromium, the test dependencies and the
DejaVu Sans Mono font. Semantic ranks by meaning only if the embedding model is on disk.
"""

import asyncio
import io
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import resvg_py
from PIL import Image

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))
for variable in ("NO_COLOR", "TEXTUAL_THEME"):
    os.environ.pop(variable, None)

TOUR_SIZE, STILL_SIZE = (120, 34), (120, 36)
CALLS_A_FRAME = 2
FRAME_MILLISECONDS, STEP_MILLISECONDS = 380, 5000
COLOURS = 127
MOST_BYTES = 2_000_000


def picture_of(user):
    # Fira Code, which the SVG names, would redraw `->` and `!=` as ligatures.
    svg = user.app.export_screenshot().replace("Fira Code", "DejaVu Sans Mono")
    return Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg)))).convert("RGB")


def with_few_colours(pictures):
    """Give the pictures one palette, so that a pixel which does not change costs nothing."""
    samples = pictures[-8:]
    width, height = pictures[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for index, picture in enumerate(samples):
        sheet.paste(picture, (0, height * index))
    palette = sheet.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=3)
    return [picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures]


async def take_tour(engine, sample, folder):
    """The first step is played, and each of the others is one frame."""
    from grepglass.tui.demo.script import STEPS
    from grepglass.tui.demo.tour import DemoApp
    from grepglass.tui.panes.sessions import session_view

    from support.app import driving

    session_view.PLAY_SECONDS = 3600  # The frames below set the pace.
    frames = []
    async with driving(DemoApp(engine, sample), TOUR_SIZE) as user:
        session = user.app.sessions.session
        while session.is_playing:
            frames.append(picture_of(user))
            for _ in range(CALLS_A_FRAME):
                session.play_on()
            await user.settle()
        durations = [FRAME_MILLISECONDS] * len(frames) + [STEP_MILLISECONDS] * len(STEPS)
        for _ in STEPS:
            frames.append(picture_of(user))
            await user.press("enter")
    first, *rest = with_few_colours(frames)
    first.save(folder / "tour.gif", save_all=True, append_images=rest, duration=durations, loop=0)
    assert (folder / "tour.gif").stat().st_size < MOST_BYTES


async def take_stills(engine, sample, folder):
    from grepglass.tui.panes.sessions.source import SessionSource
    from grepglass.tui.sessions_app import SessionsApp

    from support.app import driving

    async with driving(SessionsApp(engine, SessionSource(sample.home)), STILL_SIZE) as user:

        def take(name):
            with_few_colours([picture_of(user)])[0].save(folder / f"{name}.png", optimize=True)

        await user.press("enter")
        take("review")
        await user.press("3")
        take("files")
        await user.press("escape")
        await user.go("compare")
        await user.type("refund")
        take("compare")


def take_report(sample, folder):
    """The team report's page, in a browser."""
    from playwright.sync_api import sync_playwright

    command = [shutil.which("grepglass"), "report", "--home", sample.home, "--html", "-"]
    html = subprocess.run(command, cwd=sample.root, check=True, capture_output=True).stdout
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1200}, color_scheme="light")
        page.set_content(html.decode())
        page.screenshot(path=folder / "report.png")


def main(folder):
    from grepglass.search import Engine
    from grepglass.tui.demo.sample import temporary_sample

    with temporary_sample(time.time()) as sample, Engine(sample.root) as engine:
        # The pictures have the default theme and keys, whatever this user has chosen.
        del os.environ["XDG_CONFIG_HOME"]
        asyncio.run(take_tour(engine, sample, folder))
        asyncio.run(take_stills(engine, sample, folder))
        take_report(sample, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else HERE)
