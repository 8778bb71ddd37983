import pytest

from support.trees import numbered

FILES = {
    ".github/release.yml": "run: publish_wheel\n",
    "docs/unread.md": "Nobody opens this.\n",
    "src/cart.py": "def apply_coupon(cart):\n    return cart\n",
    "src/long.py": numbered("step_{} = take_one_more_step(order)", 1200),
    "src/medium.py": numbered("rate_{} = look_up_the_rate(region)", 200),
    "package-lock.json": numbered(
        '"left-pad-{}": "resolved from the registry at some length",', 90
    ),
}


@pytest.fixture
def root(tree):
    return tree(FILES)
