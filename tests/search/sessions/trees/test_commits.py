"""Which commit a session is replayed on, and the reason that is given."""

from dataclasses import replace

import pytest

from grepglass.search.pipeline.tool import ToolKind

from support.logs import CWD, START
from support.repositories import DAY, Repo, WorkingAgent, unverified

pytestmark = pytest.mark.ripgrep


def used(audit):
    return [(each.first_call, each.commit, each.reason) for each in audit.commits]


def on_a_branch(repo, name, files, second):
    repo.git("checkout", "-qb", name, second=second)
    commit = repo.commit(files, second, f"Work on {name}")
    repo.git("checkout", "-q", "main", second=second)
    return commit


def test_with_no_flag_it_is_the_commit_of_the_sessions_time(repo, agent, moved_on):
    audit = agent.reads("src/cart.py").greps("def tax").audit_on(moved_on().clone("later"))
    assert unverified(audit) == {}
    assert used(audit) == [(1, repo.first, "it was the latest commit at that time")]
    assert repo.first[:12] in audit.tree_description


def test_todays_files_are_a_flag_away(agent, moved_on):
    audit = agent.reads("src/cart.py").audit_on(moved_on(), today=True)
    assert (audit.commits, list(unverified(audit))) == ((), [1])


def test_the_logs_commit_outranks_the_time_and_at_outranks_the_log(repo, agent):
    second = repo.commit({"README.md": "Other.\n"}, -60)
    agent.facts["commit"] = repo.first
    agent.reads("README.md")
    assert used(agent.audit_on(repo)) == [(1, repo.first, "the log names it")]
    audit = agent.audit_on(repo, at="main")
    assert (used(audit), list(unverified(audit))) == ([(1, second, "--at names it")], [1])


def test_a_logged_commit_that_is_not_here_is_passed_over(repo, agent):
    agent.facts["commit"] = "f" * 40
    assert unverified(agent.reads("README.md").audit_on(repo)) == {}


@pytest.mark.parametrize("at", [None, "HEAD~1"])
def test_a_clone_that_borrows_its_objects(agent, moved_on, at):
    shared = moved_on().clone("shared", "--shared")
    assert unverified(agent.reads("src/cart.py").audit_on(shared, at=at)) == {}


@pytest.mark.parametrize("is_deleted", [False, True])
def test_the_tip_of_the_logs_branch_even_once_merged_and_deleted(repo, is_deleted):
    tip = on_a_branch(repo, "fix/tax", {"src/tax.py": "fixed\n"}, -600)
    repo.commit({"README.md": "Other.\n"}, -60)
    agent = WorkingAgent(repo.clone("agents", "-b", "fix/tax"), branch="fix/tax")
    if is_deleted:
        repo.git("merge", "-q", "--no-ff", "--no-edit", "fix/tax", second=DAY)
        repo.git("branch", "-d", "fix/tax")
    audit = agent.reads("src/cart.py").audit_on(repo.clone("later"))
    assert used(audit) == [(1, tip, "it was the tip of fix/tax at that time")]


def test_the_reflog_knows_of_an_old_commit_that_was_checked_out(repo, agent):
    repo.commit({"README.md": "Other.\n"}, -600)
    repo.git("checkout", "-q", repo.first, second=-60)
    repo.git("checkout", "-q", "main", second=DAY)
    audit = agent.reads("src/cart.py").audit_on(repo)
    assert used(audit) == [(1, repo.first, "the reflog has it checked out at that time")]


def test_and_of_a_move_between_prompts_that_no_read_shows(repo):
    other = on_a_branch(repo, "other", {"src/new.py": "new\n"}, -600)
    agent = WorkingAgent(repo.clone("agents"), cwd=str(repo.root), commit=repo.first)
    agent.hears("Look").asks(ToolKind.SHELL, "", {"cwd": None}, command="rg absent")
    repo.git("checkout", "-q", "other", second=30)
    facts = {"cwd": None, "time": START + 60}
    agent.hears("Again").asks(ToolKind.SHELL, "", facts, command="rg absent")
    assert [each.commit for each in agent.audit_on(repo).commits] == [repo.first, other]


def test_the_reads_choose_between_the_branch_and_the_latest_commit(repo):
    on_a_branch(repo, "one", {"src/tax.py": "one\n"}, -900)
    agent = WorkingAgent(repo.clone("agents"), branch="one").reads("src/tax.py")
    audit = agent.audit_on(repo.clone("later"))
    assert used(audit) == [(1, repo.first, "it was the latest commit at that time")]


@pytest.mark.parametrize("command", ["git log --oneline -3", "git log -1", "git rev-parse HEAD"])
def test_gits_own_output_names_it(repo, agent, command):
    agent.reads("src/cart.py").does(command)
    repo.commit({"README.md": "Other.\n"}, -60)
    assert used(agent.audit_on(repo)) == [(1, repo.first, "git printed it in call 2")]


def test_a_checkout_in_the_session_is_followed_and_carries_the_agents_edits(repo):
    tip = on_a_branch(repo, "other", {"src/tax.py": "other\n", "src/new.py": "new\n"}, -600)
    agent = WorkingAgent(repo.clone("agents"), branch="main")
    agent.edits("README.md", "shop", "store").reads("src/tax.py").does("git checkout other")
    agent.reads("src/tax.py").reads("README.md").does("git checkout main").greps("new")
    audit = agent.audit_on(repo.clone("later"))
    assert unverified(audit) == {}
    assert [pair[:2] for pair in used(audit)] == [(1, repo.first), (4, tip), (7, repo.first)]


def test_a_pull_is_followed(repo, agent):
    pulled = repo.commit({"src/tax.py": "pulled\n"}, -60)
    agent.reads("src/cart.py").does("git pull --ff-only").reads("src/tax.py")
    audit = agent.audit_on(repo)
    assert [pair[:2] for pair in used(audit)] == [(1, repo.first), (3, pulled)]


@pytest.mark.parametrize("is_published", [True, False])
def test_what_the_agent_commits_outlasts_a_restore(repo, agent, is_published):
    agent.edits("README.md", "shop", "store").does("git commit -am Rename")
    agent.edits("README.md", "store", "stall").does("git checkout -- README.md").reads("README.md")
    if is_published:
        repo.git("pull", "-q", "--ff-only", agent.root, second=DAY)
    audit = agent.audit_on(repo.clone("later"))
    assert unverified(audit) == {}
    assert (audit.commits[-1].commit == agent.clone.git("rev-parse", "HEAD")) == is_published


def test_a_stash_takes_edits_away_and_gives_them_back(agent, moved_on):
    agent.edits("README.md", "shop", "store").writes("notes.txt", "store\n")
    agent.does("git stash").greps("store").does("git stash pop").greps("store")
    assert unverified(agent.audit_on(moved_on())) == {}


def test_a_move_by_the_user_between_prompts_is_found_from_the_reads(repo, agent):
    agent.facts["commit"] = repo.first
    agent.hears("Look").reads("src/tax.py").reads("README.md")
    later = repo.commit({"src/tax.py": "a\n", "README.md": "b\n", "src/cart.py": "c\n"}, -1)
    agent.clone.git("pull", "-q")
    audit = agent.hears("Again").reads("src/tax.py").reads("README.md").audit_on(repo)
    assert [pair[:2] for pair in used(audit)] == [(1, repo.first), (3, later)]


def test_a_later_commit_gives_only_the_files_that_were_read(repo, agent):
    dirty = {"src/tax.py": "a\n", "README.md": "b\n", "src/cart.py": "c\n"}
    agent.unseen(dirty).reads("src/tax.py").reads("README.md").reads("src/cart.py")
    repo.commit(dirty | {"src/fees.py": "def late_fee():\n    pass\n"}, DAY)
    audit = agent.audit_on(repo)
    assert ([each.commit for each in audit.commits], unverified(audit)) == ([repo.first], {})
    assert audit.tree.text_of("src/fees.py", None) is None


def test_nor_on_a_shallow_clone_whose_only_commit_is_later(repo, agent):
    agent.runs("rg -n late_fee README.md").says("There is no `late_fee` in this project.")
    repo.commit({"src/fees.py": "def late_fee():\n    pass\n"}, DAY)
    audit = agent.audit_on(repo.clone("shallow", "--depth=1", "--no-local"))
    assert audit.commits[0].reason == "it is checked out now, though it was made later"
    assert (audit.verified, audit.verdict.misled) == (1, 0)


def test_a_partial_clone_fetches_nothing_and_says_what_it_lacks(repo, agent, moved_on):
    repo.git("config", "uploadpack.allowFilter", "true")
    partial = moved_on().clone("partial", "--filter=blob:none", "--no-local")
    before = partial.git("count-objects", "-v")
    audit = agent.reads("src/tax.py").audit_on(partial)
    assert "as it is today; its past is unknown" in audit.tree_description
    assert partial.git("count-objects", "-v") == before


def test_a_repository_that_has_lost_one_blob_is_rebuilt_with_that_file_unknown(repo):
    repo.commit({"big.txt": "x\n" * 5000}, -600)
    agent = WorkingAgent(repo.clone("agents")).does("ls").reads("src/tax.py").greps("^x")
    blob = repo.git("rev-parse", "HEAD:big.txt")
    repo.commit({"big.txt": None, "src/tax.py": None}, DAY)
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    reasons = unverified(agent.audit_on(repo))
    assert list(reasons) == [3]
    assert "big.txt is unknown here" in reasons[3]


def test_a_session_in_a_subfolder_of_the_repository(repo, agent):
    inside = WorkingAgent(Repo(agent.clone.root / "src"), cwd=f"{CWD}/src")
    inside.unseen({"tax.py": "dirty\n"}).does("git diff").does("rm cart.py").does("grep -r i .")
    inside.events = [replace(event, cwd=None) for event in inside.events]
    assert unverified(inside.audit_on(Repo(repo.root / "src"))) == {}


@pytest.mark.parametrize("revision", ["HEAD", "origin/main", "HEAD~0"])
def test_git_reads_a_revision_as_it_stood_then(agent, moved_on, revision):
    agent.edits("README.md", "shop", "store").does(f"git show {revision}:README.md")
    agent.does(f"git grep -n shop {revision} -- README.md")
    assert unverified(agent.audit_on(moved_on().clone("later", "--shared"))) == {}


class TestOtherCheckouts:
    def test_a_worktree_that_the_agent_adds_has_its_own_files(self, repo, agent, moved_on):
        agent.does(f"git worktree add -b side {agent.root}/.worktrees/side")
        agent.edits(".worktrees/side/README.md", "shop", "store")
        agent.reads(f"{agent.root}/.worktrees/side/README.md").reads("README.md")
        audit = agent.audit_on(moved_on())
        assert unverified(audit) == {}
        assert [each.folder for each in audit.commits] == [None, f"{CWD}/.worktrees/side"]
        assert audit.calls[2].rows[0].path == "README.md"

    def test_so_has_the_checkout_that_the_sessions_worktree_lies_in(self, repo, agent):
        agent.facts["cwd"] = f"{CWD}/.worktrees/side"
        audit = agent.greps("def tax", path=agent.root).audit_on(repo)
        assert (unverified(audit), audit.commits[1].folder) == ({}, CWD)

    def test_git_lists_the_commit_of_each(self, repo, agent):
        side = on_a_branch(repo, "side", {"README.md": "Side.\n"}, -60)
        listing = (
            f"{CWD}  {repo.first[:7]} [main]\n/srv/a  {side[:7]} [side]\n/srv/b  {side[:7]} [b]"
        )
        agent.runs("git worktree list", listing, exit_code=0)
        audit = agent.runs("cat /srv/a/README.md", "Side.\n").audit_on(repo)
        assert (unverified(audit), [c.commit for c in audit.commits]) == ({}, [repo.first, side])

    def test_another_clone_is_known_by_its_files_and_another_project_is_not(self, repo, agent):
        text = agent.reads("src/cart.py").events.pop().text
        for folder, reply in (("/srv/shop2", text), ("/srv/blog", text.replace("cart l", "L"))):
            args = {"filePath": f"{folder}/src/cart.py"}
            agent.calls("read", args, reply.replace(CWD, folder))
        assert unverified(agent.audit_on(repo)) == {
            2: "/srv/blog/src/cart.py: outside the allowed roots"
        }
