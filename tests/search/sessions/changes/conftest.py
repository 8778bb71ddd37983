from types import SimpleNamespace

import pytest

from grepglass.search.cancel import CancelToken
from grepglass.search.sessions.changes.edits import changes_from, edits_by
from grepglass.search.sessions.changes.project import Project, WordIndex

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


class Versions:
    """A session's tree, held in memory. `files[0]` has the files before call 1."""

    def __init__(self, files, steps, doubted):
        self.files, self.doubted = [files], doubted
        for step in steps:
            files = files | {
                path: files[path].replace(*new, 1) if isinstance(new, tuple) else new
                for path, new in step.items()
            }
            self.files.append(files)

    def text_of(self, path, before):
        return self.files[before - 1].get(path)

    def paths(self, before):
        return sorted(path for path, text in self.files[before - 1].items() if text is not None)

    def changed_by(self, call):
        return [path for path, text in self.files[call].items() if text != self.text_of(path, call)]

    def doubt_about(self, path, before, line=""):
        return "a script may have changed it" if path in self.doubted else ""

    def load(self, paths, before):
        """Every file is in memory already."""


class History(Project):
    """A project that needs no git and no search, for tables with many rows.

    Each step is one call. It gives a file a new text, an `(old, new)` edit, or None to remove it.
    """

    def __init__(self, files, *steps, doubted=(), typed=""):
        calls = [SimpleNamespace(number=n, typed=typed) for n in range(1, len(steps) + 1)]
        super().__init__(Versions(files, steps, doubted), calls, WordIndex(), CancelToken())
        self.end = len(steps) + 1
        self.edits = [edit for call in calls for edit in edits_by(call, self)]

    def look_for(self, words):
        files = {path: self.source(path, self.end) for path in self.paths(self.end)}
        self._index.searched = files
        for word in words:
            self._index.files[word] = [path for path in files if files[path].mentions(word)]

    def changes(self):
        return changes_from(self.edits, self, self.end)


@pytest.fixture
def history():
    return History
