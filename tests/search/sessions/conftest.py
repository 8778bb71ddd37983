import pytest

from support.sessions import SHOP


@pytest.fixture
def shop(tree):
    return tree(SHOP, git=True)
