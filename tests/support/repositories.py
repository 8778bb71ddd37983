"""Real git repositories with dated commits, and an agent that really works in a clone of one."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from grepglass.search.cancel import CancelToken
from grepglass.search.logs.edits import ApplyPatch, ReplaceText, WriteFile
from grepglass.search.sessions.auditor import Auditor
from grepglass.search.sessions.trees.checkout import open_checkout

from support.logs import START
from support.sessions import Agent
from support.trees import write_tree

DAY = 24 * 3600


def environment(second):
    """Git's clock stands that many seconds after the start of the session."""
    facts = {"NAME": "A", "EMAIL": "a@example.com", "DATE": f"{START + second} +0000"}
    roles = ("AUTHOR", "COMMITTER")
    return os.environ | {f"GIT_{role}_{k}": v for role in roles for k, v in facts.items()}


class Repo:
    def __init__(self, root):
        self.root = Path(root).resolve()

    def git(self, *words, second=0):
        done = subprocess.run(
            ["git", *map(str, words)],
            cwd=self.root,
            env=environment(second),
            check=True,
            capture_output=True,
            text=True,
        )
        return done.stdout.strip()

    def commit(self, files, second, message="Change"):
        """A file whose text is None is removed. Gives the commit's id."""
        kept = {name: text for name, text in files.items() if text is not None}
        write_tree(self.root, kept, git=not (self.root / ".git").exists())
        for name in kept:
            os.utime(self.root / name, follow_symlinks=False)
        for name in files.keys() - kept.keys():
            (self.root / name).unlink()
        self.git("add", "-A")
        self.git("commit", "-qm", message, second=second)
        return self.git("rev-parse", "HEAD")

    def clone(self, name, *flags):
        """The clone is made long after the session, so its reflog tells nothing."""
        self.git("clone", "-q", *flags, self.root, self.root.parent / name, second=99 * DAY)
        return Repo(self.root.parent / name)


class WorkingAgent(Agent):
    """Its edits and commands really change its own clone, and its replies come from there."""

    def __init__(self, clone, profile="opencode", **facts):
        super().__init__(clone.root, profile, **{"started": START} | facts)
        self.clone = clone

    def does(self, command):
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.root,
            env=environment(0),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return self.runs(command, done.stdout, exit_code=done.returncode)

    def edits(self, path, old, new, *, logs_original=False):
        before = Path(self.root, path).read_text()
        assert old in before
        Path(self.root, path).write_text(before.replace(old, new, 1))
        originals = {path: before} if logs_original else {}
        return self.logs(ReplaceText(path, old, new), originals=originals)

    def writes(self, path, content=""):
        write_tree(self.root, {path: content})
        return self.logs(WriteFile(path, content))

    def patches(self, patch, result):
        """`result` is what the patch leaves of each file that it touches, or None."""
        for path, text in result.items():
            Path(self.root, path).unlink(missing_ok=True)
            write_tree(self.root, {} if text is None else {path: text})
        return self.logs(ApplyPatch(patch))

    def logs(self, *edits, **facts):
        """Logs edits without making them."""
        return self.calls("edit", {}, "Done.", edits=edits, **facts)

    def unseen(self, files):
        """Someone else changes the files, and the log does not show it."""
        write_tree(self.root, files)
        return self

    def audit_on(self, repo, **options):
        with open_checkout(self.session, str(repo.root), **options) as checkout:
            return Auditor(self.session, checkout).finished()


@contextmanager
def tree_of(agent, repo, **options):
    """The files of the agent's session, rebuilt from `repo`."""
    session = agent.session
    with open_checkout(session, str(repo.root), **options) as checkout:
        yield checkout.tree_for(session, Auditor(session).audit.calls, CancelToken())


def unverified(audit):
    """The reason for each call that is not verified, by its number."""
    assert audit.replays
    return {
        number: replay.refusal or replay.difference.sentence
        for number, replay in audit.replays.items()
        if not replay.verified
    }
