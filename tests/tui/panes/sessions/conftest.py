import pytest

from grepglass.search import Engine

from support.session_pane import app_on, renaming, write_project


@pytest.fixture
def root(home):
    """The project that the logs worked on."""
    return write_project(home)


@pytest.fixture
def engine(root):
    with Engine(root) as engine:
        yield engine


@pytest.fixture
def log(root):
    return renaming(root)


@pytest.fixture
def app(engine, home, log):
    return app_on(engine, log.write(home))
