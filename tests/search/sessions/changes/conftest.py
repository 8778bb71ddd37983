import pytest

from support.repositories import DAY, Repo, WorkingAgent


class Coder(WorkingAgent):
    """Works in a clone, and is reviewed on the repository that it was cloned from."""

    def __init__(self, repo, profile):
        super().__init__(repo.clone("agents"), profile)
        self.repo = repo

    def builds(self, output, exit_code=1):
        return self.runs("make test", output, exit_code=exit_code)

    def audit(self):
        return self.audit_on(self.repo)

    def to_check(self):
        return [f"{place.path}:{place.line}" for place in self.audit().to_check]

    def deeds(self):
        return [each.change.deed for each in self.audit().changes]

    def findings(self, kind):
        return [finding for finding in self.audit().findings if finding.kind == kind]


@pytest.fixture
def coder(tmp_path):
    def make(files, profile="opencode"):
        repo = Repo(tmp_path / "shop")
        repo.commit(files, -DAY)
        return Coder(repo, profile)

    return make
