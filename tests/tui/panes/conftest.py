import pytest

from grepglass.search import Engine

from support.session_pane import write_project


@pytest.fixture
def root(home):
    """The project that the Sessions pane's logs worked on."""
    return write_project(home)


@pytest.fixture
def engine(root):
    with Engine(root) as engine:
        yield engine
