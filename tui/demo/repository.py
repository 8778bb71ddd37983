"""The sample repository: a made-up shop, whose files and first commits are in `shop.jinja`."""

import os
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from jinja2 import Template

from grepglass.search.backends import run_unconfined
from grepglass.search.cancel import CancelToken
from grepglass.search.errors import ErrorKind, GrepglassError

DAY = 86_400


class SampleRepository:
    """A real git repository, in which the files and the commits have dates in the past."""

    def __init__(self, root: Path, now: float) -> None:
        self.root = root
        root.mkdir()
        self._git(now, "init", "--quiet", "--template=", "--initial-branch=main")
        template = files(__package__).joinpath("shop.jinja").read_text("utf-8")
        history = Template(template, trim_blocks=True, keep_trailing_newline=True).render()
        for heading, commit in _sections(history, "==="):
            days, subject = heading.split(" ", 1)
            time = now - int(days) * DAY
            for path, text in _sections(commit, "---"):
                self.write(path, text, time)
            self.commit(subject, time)

    def read(self, path: str) -> str:
        return (self.root / path).read_text("utf-8")

    def write(self, path: str, text: str, time: float) -> None:
        write_dated(self.root / path, text, time)

    def commit(self, subject: str, time: float) -> None:
        """Ignored files are committed too, since git is the only proof of what a file once held."""
        self._git(time, "add", "--all", "--force")
        self._git(time, "commit", "--quiet", "--message", subject)

    def _git(self, time: float, *words: str) -> None:
        """None of the user's settings or hooks apply, so the sample is the same for everyone."""
        environment = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        facts = {"NAME": "grepglass demo", "EMAIL": "", "DATE": f"{int(time)} +0000"}
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {f"GIT_{role}_{name}": value for name, value in facts.items()}
        command = ["git", "-c", "maintenance.auto=false", *words]
        done = run_unconfined(command, str(self.root), CancelToken(), env=environment)
        if done.status:
            message = f"git could not make the sample: {done.stderr.strip()}"
            raise GrepglassError(ErrorKind.BACKEND, message)


def write_dated(file: Path, text: str, time: float) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", newline="\n")
    os.utime(file, (time, time))


def _sections(text: str, marker: str) -> Iterator[tuple[str, str]]:
    """Yield the rest of each line that begins with `marker`, and the text under that line."""
    _, *parts = re.split(rf"^{marker} (.+)\n", text, flags=re.MULTILINE)
    return zip(parts[::2], parts[1::2], strict=True)
