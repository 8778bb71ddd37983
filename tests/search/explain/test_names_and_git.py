"""`why` for what git does to a search, and for names that are not what they look like."""

import pytest

from grepglass.search import Call, Engine
from grepglass.search.explain import why
from grepglass.search.model import Cause

from support.repositories import Repo, WorkingAgent

FILES = {
    ".gitattributes": "*.lock -diff\n",
    "deps.lock": "winch\n",
    "docs/café.md": "menu\n",
    "docs/a–b’s.md": "menu\n",
    "client/sail.js": "hoist()\n",
}


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit(FILES, -100)
    return repo


def explained(repo, line, target):
    answer = why(Engine(repo.root, profile="codex"), Call("exec_command", {"cmd": line}), target)
    return answer.cause, answer.sentence, answer.remedy and answer.remedy.args["cmd"]


@pytest.mark.parametrize("rest", [r"grep '\.md$'", "xargs grep menu"])
def test_git_quotes_a_name_that_the_rest_of_the_pipeline_then_misses(repo, rest):
    cause, sentence, remedy = explained(repo, f"git ls-files | {rest}", "docs/café.md")
    assert (cause, remedy) == (Cause.ENCODING, f"git -c core.quotePath=false ls-files | {rest}")
    assert sentence.startswith("docs/café.md was not shown: git prints a name that is not ASCII")


def test_the_repository_can_turn_that_quoting_off(repo):
    repo.git("config", "core.quotePath", "false")
    assert explained(repo, "git ls-files | grep café", "docs/café.md")[0] is None


def test_the_last_of_the_binary_flags_wins(repo):
    cause, _, remedy = explained(repo, "git grep -nI winch", "deps.lock:1")
    assert (cause, remedy) == (Cause.BINARY, "git grep -a -n winch")
    assert explained(repo, "git grep -a -I winch", "deps.lock:1")[0] is Cause.BINARY
    assert explained(repo, "git grep -I -a winch", "deps.lock:1")[0] is None


def test_a_search_of_a_commit_misses_what_is_only_in_the_folder(repo):
    (repo.root / "client/sail.js").write_text("hoist()\nfurl()\n")
    cause, sentence, remedy = explained(repo, "git grep -n furl HEAD", "client/sail.js:2")
    assert cause is Cause.OUTSIDE_PATH
    assert sentence.endswith("git searched the commit HEAD, and not the files in the folder.")
    assert remedy == "git grep -n furl"


@pytest.mark.parametrize(
    "call",
    [
        Call("Glob", {"pattern": "docs/a-b's.md"}),
        Call("Grep", {"pattern": "menu", "glob": "a-b*"}),
        Call("Bash", {"command": "find . -name 'a-b*'"}),
        Call("Bash", {"command": "ls docs/a-b*"}),
    ],
)
def test_a_lookalike_in_a_name_is_not_blamed_on_the_glob(repo, call):
    answer = why(Engine(repo.root, profile="claude-code"), call, "docs/a–b’s.md")
    assert (answer.cause, "its name has U+2013" in answer.sentence) == (Cause.ENCODING, True)
    assert "a–b" in str(answer.remedy)


def test_a_file_outside_a_sparse_checkout_is_not_missing(repo):
    repo.git("sparse-checkout", "set", "docs")
    words = "git tracks client/sail.js, but this sparse checkout leaves it out"
    cause, sentence, _ = explained(repo, "grep -r hoist .", "client/sail.js:1")
    assert (cause, sentence) == (Cause.EXCLUDED, f"{words} (.git/info/sparse-checkout).")
    assert explained(repo, "git show HEAD:client/sail.js", "client/sail.js:1")[0] is None
    assert explained(repo, "grep -r hoist .", "client/gone.js")[0] is Cause.MISSING
    assert words in Engine(repo.root).read_file("client/sail.js").text
    read = Call("Read", {"file_path": "client/sail.js"})
    theirs = Engine(repo.root, profile="claude-code").call(read)
    assert theirs.text.startswith("File does not exist")
    assert theirs.flags[0].message.startswith(words)


def test_replay_verifies_a_commits_search_quoted_names_and_a_long_listing(repo):
    agent = WorkingAgent(repo.clone("agent"), "claude-code")
    listing = "total 8\ndrwxr-xr-x@ 3 dev staff 96 Jan  9 15:02 .\n"
    listing += "-rw-r--r--@ 1 dev staff 8 Jan  9 15:02 {}.js"
    agent.runs("git grep -n hoist HEAD").runs("git grep -n menu -- docs/caf*")
    agent.runs("ls -la client", listing.format("sail")).runs("ls -la client", listing.format("oar"))
    audit = agent.audit_on(repo)
    assert [replay.verified for replay in audit.replays.values()] == [True, True, True, False]
    assert [row.path for row in audit.calls[1].rows] == ["docs/café.md"]
