import pytest

from support.shop import write_shop


@pytest.fixture
def shop(home):
    return write_shop(home / "shop")
