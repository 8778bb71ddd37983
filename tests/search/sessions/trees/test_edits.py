"""The agent really makes each change, and replay on the rebuilt files must agree with it."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from grepglass.search.logs.edits import (
    ApplyPatch,
    InsertLines,
    ReplaceText,
    UnknownEdit,
    WriteFile,
)
from grepglass.search.sessions.auditor import Auditor
from grepglass.search.sessions.trees.checkout import open_checkout

from support.logs import CWD, START
from support.repositories import DAY, WorkingAgent, unverified
from support.trees import Link, numbered, write_tree

pytestmark = pytest.mark.ripgrep
needs_gnu_sed = pytest.mark.skipif(sys.platform != "linux", reason="the line is for GNU's sed")


def shows_everything(agent):
    """Its search is the only call that shows the result, so no other call can be evidence."""
    return agent.runs("rg -n --sort path ''")


def test_each_call_gets_the_edits_before_it_and_none_after(agent, moved_on):
    agent.greps("levy").edits("src/tax.py", "def tax", "def levy").greps("levy")
    agent.writes("src/new.py", "levy()\n").greps("levy")
    audit = agent.audit_on(moved_on())
    assert unverified(audit) == {}
    assert [replay.shown for replay in audit.replays.values()] == [0, 1, 2]


def test_inserted_lines(agent, moved_on):
    agent.unseen({"src/tax.py": "def tax():\n    x = 1\n    return 1\n"})
    agent.logs(InsertLines("src/tax.py", 1, "    x = 1"))
    assert unverified(shows_everything(agent).audit_on(moved_on())) == {}


def test_a_patch_that_adds_changes_moves_and_deletes(agent, moved_on):
    patch = (
        "*** Begin Patch\n*** Add File: a.py\n+one\n+two\n*** Delete File: README.md\n"
        "*** Update File: src/tax.py\n*** Move to: src/levy.py\n@@ def tax():\n"
        "-    return 1\n+    return 2\n*** End Patch\n"
    )
    result = {"a.py": "one\ntwo\n", "README.md": None, "src/tax.py": None}
    agent.patches(patch, result | {"src/levy.py": "def tax():\n    return 2\n"})
    assert unverified(shows_everything(agent).audit_on(moved_on())) == {}


@pytest.mark.parametrize(
    "line",
    [
        "cat > src/a.py <<'EOF'\nprint('$x')\nEOF",
        "cat <<EOF >> README.md\nMore.\nEOF",
        "mkdir -p docs && tee docs/a.md <<'EOF'\nText\nEOF",
        "echo one two > a.txt; printf 'three\\n' >> a.txt",
        "cd src && rm tax.py",
        "rm -rf src",
        "rm src/*.py",
        "rm src/{tax,cart}.py",
        pytest.param("sed -i 's/t/T/' src/*.py", marks=needs_gnu_sed),
        "mv src/tax.py src/levy.py",
        "mv README.md src",
        "mv src lib",
        "cp -r src lib && cp src/*.py .",
        "git mv src/tax.py tax.py && git rm -q README.md",
        "git apply <<'EOF'\n--- a/README.md\n+++ b/README.md\n@@ -1 +1,2 @@\n A shop.\n+Two.\nEOF",
        pytest.param("sed -i 's/line \\(1\\)/row \\1/g' src/cart.py", marks=needs_gnu_sed),
        pytest.param("sed -i -E -e '2,4d' -e 's|[0-9]+|N|' src/cart.py", marks=needs_gnu_sed),
        pytest.param("sed -i '3a\\    added' src/cart.py src/tax.py", marks=needs_gnu_sed),
    ],
)
def test_a_command_line(agent, moved_on, line):
    before = shows_everything(agent).events.pop().text
    shows_everything(agent.does(line))
    assert agent.events[-1].text != before
    assert unverified(agent.audit_on(moved_on())) == {}


def test_the_macs_sed(agent, moved_on):
    agent.unseen({"README.md": "A store.\n"}).runs("sed -i '' 's/shop/store/' README.md", "")
    assert unverified(agent.reads("README.md").audit_on(moved_on())) == {}


def test_a_search_after_an_edit_in_the_same_line_sees_it(agent, moved_on):
    agent.does("echo 'tax again' > src/more.py && grep -rn again src")
    assert unverified(agent.audit_on(moved_on())) == {}


def test_a_line_that_was_refused_or_that_failed_first_changes_nothing(agent, moved_on):
    agent.runs("rm README.md", "The user rejected this.", is_error=True)
    agent.does("false && rm src/tax.py")
    assert unverified(shows_everything(agent).audit_on(moved_on())) == {}


def test_an_edit_through_a_link_changes_its_target(repo):
    repo.commit({"ALIAS.md": Link("README.md")}, -60)
    agent = WorkingAgent(repo.clone("agents")).edits("ALIAS.md", "shop", "store")
    assert unverified(agent.reads("README.md").audit_on(repo)) == {}


class TestUnknownChanges:
    @pytest.mark.parametrize(
        "line",
        [
            "python3 -c \"open('src/tax.py', 'w').write('new')\"",
            "prettier --write src/tax.py",
            "make show > src/tax.py",
            "sed -i 's/1/2/w other' src/tax.py",
        ],
    )
    def test_the_file_is_said_to_be_unknown(self, agent, moved_on, line):
        agent.unseen({"src/tax.py": "new\n"}).runs(line, "").reads("src/tax.py")
        sentence = unverified(agent.audit_on(moved_on()))[2]
        assert "src/tax.py is unknown here, as call 1 changed it in a way" in sentence

    def test_so_is_one_that_the_agents_own_script_names(self, agent, moved_on):
        agent.does("cat > fix.py <<'EOF'\nopen('src/tax.py', 'w').write('new')\nEOF")
        audit = agent.does("python3 fix.py").reads("src/tax.py").audit_on(moved_on())
        assert "as call 2 changed it in a way" in unverified(audit)[3]
        assert audit.replays[3].hidden is None

    @pytest.mark.parametrize("line", ["find src -name 't*' -delete", "ls src/t* | xargs rm"])
    def test_a_command_that_names_no_file_is_given_as_the_likely_reason(self, repo, agent, line):
        sentence = unverified(agent.does(line).greps("def tax").audit_on(repo))[2]
        assert sentence.endswith("the files are unknown, as call 1 may have changed them.")

    def test_it_is_known_again_once_another_call_shows_it(self, agent, moved_on):
        agent.unseen({"src/tax.py": "new\n"}).logs(UnknownEdit("src/tax.py"))
        agent.reads("src/tax.py").greps("new")
        assert list(unverified(agent.audit_on(moved_on()))) == [2]


class TestGrowth:
    def test_only_new_calls_are_replayed(self, repo, agent):
        agent.unseen({"README.md": "Never committed.\n"}).reads("README.md").reads("src/tax.py")
        with open_checkout(agent.session, str(repo.root)) as checkout:
            auditor = Auditor(agent.session, checkout)
            before = auditor.finished().replays
            auditor.update(agent.edits("src/tax.py", "1", "2").hears("More.").greps("2").session)
            after = auditor.finished().replays
        assert [replay.verified for replay in after.values()] == [False, True, True]
        assert all(after[number] is replay for number, replay in before.items())


class TestEvidence:
    DIRTY = numbered("cart line {}", 12).replace("line 3", "row 3")

    def test_a_calls_own_reply_is_none(self, repo, agent):
        agent.unseen({"src/cart.py": self.DIRTY}).reads("src/cart.py")
        assert "src/cart.py is unknown here" in unverified(agent.audit_on(repo))[1]

    def test_it_may_choose_among_the_files_later_versions_unless_at_is_given(self, repo, agent):
        agent.unseen({"src/cart.py": self.DIRTY}).reads("src/cart.py")
        repo.commit({"src/cart.py": self.DIRTY}, DAY)
        assert unverified(agent.audit_on(repo)) == {}
        assert list(unverified(agent.audit_on(repo, at=repo.first))) == [1]

    def test_a_later_edits_original_is_carried_back_through_earlier_edits(self, repo, agent):
        agent.unseen({"src/cart.py": self.DIRTY}).reads("src/cart.py")
        agent.edits("src/cart.py", "line 9", "row 9")
        agent.edits("src/cart.py", "line 8", "row 8", logs_original=True)
        assert unverified(agent.audit_on(repo)) == {}

    def test_two_parts_of_a_file_vouch_for_its_next_commit(self, repo, agent):
        dirty = f"new first line\n{self.DIRTY}"
        agent.unseen({"src/cart.py": dirty})
        agent.reads("src/cart.py", offset=1, limit=5).reads("src/cart.py", offset=6, limit=5)
        agent.edits("src/cart.py", "line 9", "row 9")
        repo.commit({"src/cart.py": dirty.replace("line 9", "row 9")}, DAY)
        assert unverified(agent.audit_on(repo, at=repo.first)) == {}

    def test_gits_diff_gives_the_text(self, repo, agent):
        agent.unseen({"src/cart.py": self.DIRTY}).reads("src/cart.py").does("git diff")
        assert unverified(agent.audit_on(repo)) == {}

    def test_a_change_by_the_user_falls_between_two_prompts(self, repo, agent):
        agent.hears("Look").reads("src/cart.py").greps("row 3")
        agent.unseen({"src/cart.py": self.DIRTY}).hears("Again").greps("row").reads("src/cart.py")
        assert unverified(agent.reads("src/cart.py").audit_on(repo)) == {}

    def test_a_search_that_shows_nothing_may_come_before_a_change(self, repo, agent):
        agent.hears("Look").greps("row 3").unseen({"src/cart.py": self.DIRTY}).hears("Again")
        assert unverified(agent.reads("src/cart.py").reads("src/cart.py").audit_on(repo)) == {}

    def test_a_log_that_grows_can_verify_an_earlier_call(self, repo, agent):
        agent.unseen({"src/cart.py": self.DIRTY}).reads("src/cart.py")
        with open_checkout(agent.session, str(repo.root)) as checkout:
            auditor = Auditor(agent.session, checkout)
            assert auditor.finished().verified == 0
            auditor.update(agent.edits("src/cart.py", "row", "x", logs_original=True).session)
            assert auditor.finished().verified == 1

    def test_the_users_folder_gives_an_uncommitted_change_that_is_older(self, repo, agent):
        agent.unseen({"src/cart.py": self.DIRTY}).reads("src/cart.py")
        write_tree(repo.root, {"src/cart.py": self.DIRTY})
        assert unverified(agent.audit_on(repo, at="HEAD")) == {}
        os.utime(repo.root / "src/cart.py", (START + DAY,) * 2)
        assert list(unverified(agent.audit_on(repo, at="HEAD"))) == [1]


def test_on_a_mac_two_spellings_are_one_file(repo, agent):
    agent.edits("README.md", "shop", "store").greps("store")
    edit, search = (
        replace(event, cwd=None, text=event.text.replace(CWD, "/Users/a/shop"))
        for event in agent.events
    )
    agent.events = [replace(edit, edits=(ReplaceText("readme.MD", "shop", "store"),)), search]
    agent.facts["cwd"] = "/Users/a/shop"
    assert unverified(agent.audit_on(repo)) == {}


def test_an_opened_call_keeps_its_files_while_others_are_opened(agent, moved_on):
    agent.reads("README.md").edits("README.md", "shop", "store").reads("README.md")
    with open_checkout(agent.session, str(moved_on().root)) as checkout:
        auditor = Auditor(agent.session, checkout)
        first, edit, last = auditor.audit.calls
        engines = [
            auditor.finished().open_call(first).engine,
            auditor.finished().open_call(last).engine,
            auditor.finished().engine_at(edit.number),
        ]
        auditor.finished()
        texts = [engine.read_file("README.md").rows[0].text for engine in engines]
    assert texts == ["A shop.", "A store.", "A shop."]
    assert not any(os.path.exists(engine.roots.cwd) for engine in engines)


def test_no_edit_leaves_the_copy_and_nothing_runs(repo, tmp_path, monkeypatch):
    outside = write_tree(tmp_path / "outside", {"keep.txt": "kept\n"})
    repo.commit({"out": Link(str(outside)), "up": Link("../outside"), "home": Link("..")}, -60)
    write_tree(repo.root, {"gen/built.py": "kept\n", "loose.txt": "kept\n"})
    (repo.root / "loose").symlink_to(outside)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    agent = WorkingAgent(repo.clone("agents"))
    folders = [str(outside), "../../outside", "src/../../../outside", "out", "up", "loose", "gen"]
    folders += [str(repo.root), "home", ".git", ".GIT/hooks", "README.md", "a\0b", "x" * 300, ".."]
    for folder in folders:
        for path in (f"{folder}/keep.txt", f"{folder}/built.py", f"{folder}/new.txt", folder):
            added = f"*** Begin Patch\n*** Add File: {path}\n+bad\n*** End Patch"
            agent.logs(ReplaceText(path, "kept", "bad"), ApplyPatch(added), WriteFile(path, "bad"))
            agent.runs(f"cp src/tax.py '{path}'; sed -i 's/a/b/w {outside}/w' '{path}'", "")
        agent.runs(f"touch $(touch {outside}/ran); ln -s {outside} made; echo bad > made/a", "")
        agent.greps("bad").runs(f"mv '{folder}' taken; rm -rf '{folder}/' '{folder}'", "")
    agent.greps("bad")

    def everything():
        files = (p for p in tmp_path.rglob("*") if scratch not in p.parents and p.is_file())
        return {path: (path.read_bytes(), path.stat().st_ctime_ns) for path in files}

    before = everything()
    with open_checkout(agent.session, str(repo.root)) as checkout:
        auditor = Auditor(agent.session, checkout)
        assert auditor.finished().replayed == len(folders) + 1
        copy = Path(auditor.finished().engine_at(len(auditor.audit.calls)).roots.cwd)
        assert {path.name for path in (copy / ".git").iterdir()}.isdisjoint({"hooks", "new.txt"})
        assert all(path.name.startswith("grepglass-") for path in scratch.iterdir())
    assert everything() == before
    assert list(scratch.iterdir()) == []


def test_a_masked_path_is_no_file_and_leaves_the_hidden_count_unknown(repo, agent):
    agent.logs(WriteFile("src/REDACTED.py", "x\n")).runs("cat src/REDACTED.py", "x\n")
    agent.runs("rg --files src", "src/cart.py\nREDACTED.py\n").runs("ls src")
    audit = agent.audit_on(repo)
    reasons = unverified(audit)
    assert (list(reasons), reasons[2]) == ([2], "the log masks its path")
    assert audit.replays[3].hidden is None
