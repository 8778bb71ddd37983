"""The ignored and untracked files of the user's folder count, and are never copied."""

import os
from pathlib import Path

import pytest

from grepglass.search.sessions.auditor import Auditor, open_audit
from grepglass.search.sessions.trees.checkout import open_checkout

from support.logs import START
from support.repositories import DAY, WorkingAgent, unverified
from support.trees import Link, write_tree

pytestmark = pytest.mark.ripgrep

LOOSE = {"gen/rates.py": "RATE = 1\n", "gen/deep/more.py": "RATE = 2\n", "notes.txt": "RATE?\n"}


@pytest.fixture
def shop(agent, moved_on):
    agent.unseen(LOOSE)
    write_tree((repo := moved_on()).root, LOOSE)
    return repo


def test_they_are_shown_and_hidden_as_they_were(agent, shop):
    agent.greps("RATE").runs("grep -rn RATE .").runs("git grep -n RATE").reads("gen/rates.py")
    audit = agent.audit_on(shop)
    assert unverified(audit) == {}
    assert [(replay.shown, replay.hidden) for replay in audit.replays.values()] == [
        (1, {"ignored": 2}),
        (3, {}),
        (0, {"excluded": 1, "ignored": 2}),
        (1, {}),
    ]


@pytest.mark.parametrize("line", ["find . -name '*.py' -type f | sort", "ls -F", "ls -R gen", "ls"])
def test_a_listing_takes_them_for_what_they_are(agent, shop, line):
    audit = agent.does(line).audit_on(shop)
    assert (unverified(audit), audit.replays[1].hidden.get("symlink")) == ({}, None)


def test_they_are_not_copied(agent, shop):
    agent.greps("RATE")
    with open_checkout(agent.session, str(shop.root)) as checkout:
        auditor = Auditor(agent.session, checkout)
        copy = auditor.finished().engine_at(1).roots.cwd
        files = [Path(folder, name) for folder, _, names in os.walk(copy) for name in names]
        assert not any(b"RATE" in path.read_bytes() for path in files if not path.is_symlink())


def test_the_agents_own_file_among_them_is_there_only_once_it_is_written(agent, shop):
    agent.greps("RATE").writes("gen/deep/own.py", "RATE = 3\n").greps("RATE")
    write_tree(shop.root, {"gen/deep/own.py": "RATE = 4\nRATE = 5\n"})
    hidden = [replay.hidden for replay in agent.audit_on(shop).replays.values()]
    assert hidden == [{"ignored": 2}, {"ignored": 3}]


def test_one_that_is_newer_than_the_call_is_named_as_the_reason(agent, shop):
    write_tree(shop.root, {"later.txt": "RATE!\n"})
    os.utime(shop.root / "later.txt", (START + DAY,) * 2)
    sentence = unverified(agent.greps("RATE").audit_on(shop))[1]
    assert sentence.endswith("later.txt changed after the call.")


def test_our_own_tools_search_them_once(repo, shop):
    agent = WorkingAgent(repo.clone("ours", "--no-checkout"), "default")
    agent.clone.git("checkout", "-q", repo.first)
    audit = agent.unseen(LOOSE).greps("RATE").audit_on(shop)
    assert (unverified(audit), audit.replays[1].hidden) == ({}, {"ignored": 2})


def test_one_that_a_fresh_clone_lacks_is_not_taken_for_a_wrong_path(agent, shop):
    audit = agent.runs("grep -r nothing gen 2>/dev/null", "").audit_on(shop.clone("fresh"))
    assert unverified(audit) == {1: "this tree lacks gen, which git ignores"}
    assert not audit.findings


def test_nor_is_its_absence_left_unexplained(agent, shop):
    sentence = unverified(agent.reads("gen/rates.py").audit_on(shop.clone("fresh")))[1]
    assert sentence.endswith("this tree lacks gen/rates.py, which git ignores.")


def test_one_that_is_too_large_to_load_or_lies_behind_a_link_is_still_there(agent, shop):
    files = {"gen/big.log": "x\n" * 3_000_000 + "needle\n", "gen/alias": Link("deep")}
    write_tree(shop.root, files)
    agent.unseen(files).runs("grep -rn needle gen").reads("gen/alias/more.py")
    assert unverified(agent.audit_on(shop)) == {}


def test_dependencies_can_be_counted_only_where_a_search_was_empty(agent, repo):
    repo.commit({".gitignore": "node_modules/\n"}, -60)
    for root in (repo.root, agent.root):
        write_tree(root, {".gitignore": "node_modules/\n", "node_modules/a.js": "tax pad\n"})
    agent.greps("tax").greps("pad").runs("grep -r tax node_modules src")
    with open_audit(agent.session, root=repo.root, count_dependencies=False) as audit:
        counts = [(r.verified, r.hidden, r.hidden_is_exact) for r in audit.replays.values()]
    assert counts == [(True, {}, False), (True, {"ignored": 1}, True), (True, {}, True)]


def test_geminis_glob_leaves_out_the_ignored_ones(repo, shop):
    agent = WorkingAgent(repo.clone("ours", "--no-checkout"), "gemini-cli")
    agent.clone.git("checkout", "-q", repo.first)
    audit = agent.unseen(LOOSE).calls("glob", {"pattern": "gen/**/*.py"}).audit_on(shop)
    assert (unverified(audit), audit.replays[1].hidden) == ({}, {"ignored": 2})


def test_claudes_glob_does_not_take_their_folder_for_a_link(repo, shop):
    agent = WorkingAgent(repo.clone("ours", "--no-checkout"), "claude-code")
    agent.clone.git("checkout", "-q", repo.first)
    audit = agent.unseen(LOOSE).calls("Glob", {"pattern": "gen/deep/*.py"}).audit_on(shop)
    assert (unverified(audit), audit.replays[1].shown) == ({}, 1)
