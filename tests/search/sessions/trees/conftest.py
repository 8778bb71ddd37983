import pytest

from support.repositories import DAY, Repo, WorkingAgent
from support.trees import numbered

FIRST_FILES = {
    ".gitignore": "gen/\n",
    "src/cart.py": numbered("cart line {}", 12),
    "src/tax.py": "def tax():\n    return 1\n",
    "README.md": "A shop.\n",
}


@pytest.fixture
def repo(tmp_path):
    """The user's repository, with one commit from the day before the session."""
    repo = Repo(tmp_path / "shop")
    repo.first = repo.commit(FIRST_FILES, -DAY, "Start")
    return repo


@pytest.fixture
def agent(repo):
    return WorkingAgent(repo.clone("agents"))


@pytest.fixture
def moved_on(repo):
    """Call it for the repository as it is weeks later, with every file changed."""

    def move_on():
        repo.commit({"src/cart.py": "new\n", "src/tax.py": None, "README.md": "New.\n"}, 20 * DAY)
        return repo

    return move_on
