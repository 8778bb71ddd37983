import subprocess

import pytest

from grepglass.search.errors import GrepglassError
from grepglass.search.sessions import describe_patch
from grepglass.search.sessions.auditor import Auditor
from grepglass.search.sessions.trees.patch_lines import read_patch

from support.sessions import Agent
from support.trees import numbered

pytestmark = pytest.mark.ripgrep

OLD = numbered("value_{} = compute()", 40)
NEW = (
    OLD.replace("value_5 = compute()\n", "value_5 = 0\n")
    .replace("value_20 = compute()\nvalue_21 = compute()\n", "")
    .replace("value_31 ", "extra = 1\nvalue_31 ")
)
CHANGED = (5, 20, 21, 30)


def git(root, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run(
        ["git", *identity, *words], cwd=root, check=True, capture_output=True
    ).stdout


@pytest.fixture
def root(tree):
    """The fix is the branch `fix`, and the files on disk are those before it."""
    root = tree({"src/café.py": OLD})
    git(root, "init", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    git(root, "checkout", "-b", "fix")
    (root / "src/café.py").write_text(NEW)
    (root / "src/new.py").write_text("new = 1\n")
    git(root, "add", ".")
    git(root, "commit", "-m", "Fix")
    git(root, "checkout", "main")
    return root


@pytest.fixture
def diff(root, tmp_path):
    file = tmp_path / "fix.diff"
    file.write_bytes(git(root, "diff", "main", "fix"))
    return file


def changes(patch):
    return {file.path: file.changed for file in patch}


class TestReading:
    @pytest.mark.parametrize("revision", ["fix", "main..fix"])
    def test_a_commit_or_a_range(self, root, revision):
        assert changes(read_patch(revision, root)) == {"src/café.py": CHANGED, "src/new.py": ()}

    @pytest.mark.parametrize("option", ["-U3", "-U0", "--no-prefix"])
    @pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
    def test_a_file_as_people_save_it(self, root, diff, option, encoding, newline):
        diff.write_text(
            git(root, "diff", option, "main", "fix").decode(), encoding, newline=newline
        )
        assert changes(read_patch(str(diff), root)) == {"src/café.py": CHANGED, "src/new.py": ()}

    @pytest.mark.parametrize("options", [[], ["--reverse"], ["--no-prefix"]])
    def test_a_log_of_commits_in_either_order(self, root, diff, options):
        git(root, "checkout", "fix")
        (root / "src/café.py").write_text("import os\n" + NEW.replace("value_40 ", "last "))
        (root / "read me.md").write_text("Hello.\n")
        git(root, "add", ".")
        git(root, "commit", "-m", "More")
        diff.write_bytes(git(root, "log", "-p", *options, "main..fix"))
        found = changes(read_patch(str(diff), root))
        assert (found["src/café.py"], found["read me.md"]) == ((1, *CHANGED, 40), ())

    def test_spaces_at_the_ends_of_lines(self, root, diff):
        diff.write_text(diff.read_text().replace("\n", " \n"))
        assert changes(read_patch(str(diff), root))["src/café.py"] == CHANGED

    def test_paths_start_at_the_sessions_folder(self, root):
        assert list(changes(read_patch("fix", root / "src"))) == ["café.py", "new.py"]

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            ("Not a diff.\n", "changes no file"),
            ("--- a\n+++ b\n@@ -1,5 +1,5 @@\n-x\n", "not a valid"),
        ],
    )
    def test_a_bad_file(self, root, diff, text, message):
        diff.write_text(text)
        with pytest.raises(GrepglassError, match=message):
            read_patch(str(diff), root)

    @pytest.mark.parametrize("name", ["nope", "--output=x"])
    def test_a_bad_name(self, root, name):
        with pytest.raises(GrepglassError, match="neither a file nor a commit"):
            read_patch(name, root)


class TestCoverage:
    def test_each_line_has_its_first_call_or_the_closest(self, root, diff):
        agent = Agent(root).greps("value_5 ").reads("src/café.py", offset=1, limit=20)
        coverage = agent.auditor().finished().patch_coverage(read_patch(str(diff), root))
        old, new = coverage.files
        assert (old.lines, old.first_seen, new.lines) == (4, {5: 1, 20: 2}, 0)
        closest = [(each.first, each.closest.call.number) for each in old.unseen]
        assert closest == [(21, 2), (30, 2)]
        assert old.unseen[0].closest.explanation.cause == "cap"
        assert describe_patch(coverage) == (
            "The agent saw 2 of the 4 lines that the patch changes, and some of 1 of its 1 file."
        )

    @pytest.mark.parametrize("has_tree", [True, False])
    def test_lines_are_found_wherever_the_agents_edits_moved_them(self, root, diff, has_tree):
        file, edited = root / "src/café.py", numbered("import m{}", 10) + OLD
        file.write_text(edited)
        agent = Agent(root).runs("isort src", "").reads("src/café.py", offset=28, limit=6)
        file.write_text(OLD)
        auditor = agent.auditor() if has_tree else Auditor(agent.session)
        (old, _) = (
            auditor.finished().patch_coverage(read_patch(str(diff), root), explain=False).files
        )
        assert old.first_seen == {20: 2, 21: 2}

    def test_the_end_of_a_reply_that_was_cut_in_the_middle(self, tree, tmp_path):
        root = tree({"big.py": numbered("value_{} = compute_something()", 3000)})
        diff = tmp_path / "end.diff"
        diff.write_text(
            "--- a/big.py\n+++ b/big.py\n@@ -2999 +2998,0 @@\n-value_2999 = compute_something()\n"
        )
        auditor = Agent(root, "codex").runs("cat big.py").auditor()
        assert auditor.audit.calls[0].says_capped
        assert auditor.finished().patch_coverage(read_patch(str(diff), root)).seen == 1
