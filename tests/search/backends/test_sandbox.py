from grepglass.search import CancelToken
from grepglass.search.backends.runner import Runner
from grepglass.search.backends.sandbox import landlock_version
from grepglass.search.scope.roots import Roots

from support.trees import write_tree


def test_landlock_holds_a_child_to_reading_the_roots(tmp_path):
    top = write_tree(tmp_path, {"root/a": "inside", "b": "outside", ".gitignore": "rule"})
    runner, root = Runner(Roots([top / "root"]), CancelToken()), str(top / "root")
    assert runner.run(["cat", "a", "../.gitignore"], root).stdout == b"insiderule"
    is_confined = landlock_version() > 0
    assert (runner.run(["cat", "../b"], root).stdout == b"") == is_confined
    assert (runner.run(["touch", "new"], root).status != 0) == is_confined
    assert (top / "b").read_text() == "outside", "the parent is not confined"
