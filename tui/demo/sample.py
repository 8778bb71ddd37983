"""Writes the sample: a home folder that holds a repository, and the logs of sessions in it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from grepglass.search.engine import Engine
from grepglass.search.errors import path_error
from grepglass.search.logs import SessionSummary
from grepglass.search.scope import Roots
from grepglass.search.semantic import model_folder
from grepglass.search.sessions import sessions_at
from grepglass.search.settings import config_folder
from grepglass.search.temporary import TemporaryFolder
from grepglass.tui.demo.repository import DAY, SampleRepository
from grepglass.tui.demo.sessions import SESSIONS

_USERS_OWN = (
    *("XDG_CACHE_HOME", "XDG_DATA_HOME", "ALLOWED_ROOTS", "RIPGREP_CONFIG_PATH"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"),
)
"""The variables that would point past the sample's home, at the user's history or agents."""


@dataclass(frozen=True, slots=True)
class Sample:
    home: Path
    root: Path
    """The repository."""
    session: SessionSummary
    """The session that the tour goes through."""


@contextmanager
def temporary_sample(now: float) -> Iterator[Sample]:
    """While the sample lasts, it is this process's home folder."""
    with ExitStack() as resources:
        try:
            home = Path(resources.enter_context(TemporaryFolder()).path)
            resources.enter_context(_as_home(home))
            sample = write_sample(home, now)
        except OSError as error:
            raise path_error("the temporary folder", error) from None
        yield sample


def keep_sample(folder: Path, now: float) -> Sample:
    """Write the sample into a folder that does not exist yet. A failure leaves none behind."""
    try:
        folder.mkdir(parents=True)
        with ExitStack() as undoing, _as_home(home := folder.resolve()):
            undoing.callback(shutil.rmtree, home)
            sample = write_sample(home, now)
            undoing.pop_all()
    except OSError as error:
        raise path_error(str(folder), error) from None
    return sample


def write_sample(home: Path, now: float) -> Sample:
    """Every date in the sample is counted back from `now`."""
    repository = SampleRepository(home / "shop", now)
    with Engine(Roots([repository.root], trusted=True)) as engine:
        for session in SESSIONS:
            log = session.log_type(engine, repository, session.name, now - session.days_ago * DAY)
            session.play(log)
            log.write()
    return Sample(home, repository.root, sessions_at(log.path)[0])


@contextmanager
def _as_home(home: Path) -> Iterator[None]:
    """Keep the user's agents' settings out of the sample, and the sample out of their history.

    Their theme and keys still apply. So does an embedding model, but none is downloaded.
    """
    before = dict(os.environ)
    os.environ.update(
        XDG_CONFIG_HOME=str(config_folder().parent),
        FASTEMBED_CACHE_PATH=str(model_folder()),
        HF_HUB_OFFLINE="1",
        HOME=str(home),
    )
    for name in _USERS_OWN:
        os.environ.pop(name, None)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
