"""Everything that tells what a session's files held."""

from dataclasses import dataclass
from functools import cached_property

from grepglass.search.sessions.trees.change_times import ChangeTimes
from grepglass.search.sessions.trees.git.blobs import BlobTexts
from grepglass.search.sessions.trees.git.branches import Branches
from grepglass.search.sessions.trees.git.checked_out import CheckedOutFiles, CommitFiles
from grepglass.search.sessions.trees.git.repository import Repository
from grepglass.search.sessions.trees.git.working_folder import WorkingFolder, is_within
from grepglass.search.sessions.trees.record.session_record import SessionRecord


@dataclass(frozen=True)
class FileEvidence:
    """The log, the repository and the user's folder. Paths are from the repository's top."""

    record: SessionRecord
    repository: Repository
    branches: Branches
    blobs: BlobTexts
    working: WorkingFolder
    checked_out: CheckedOutFiles
    times: ChangeTimes
    is_commit_given: bool
    """The user named the commit. A read that it does not explain should then say so."""
    is_sparse: bool = False
    """The user's checkout is sparse, and nothing shows that the session's was not."""
    is_this_checkout: bool = False
    """The calls ran in the very folder that we read, so its reflog and its times are theirs."""

    def files_of(self, commit: str) -> CommitFiles:
        return self.checked_out.files_of(commit, is_sparse=self.is_sparse)

    def is_todays(self, path: str, files: CommitFiles) -> bool:
        """Whether the user's folder supplies a path, as the commit cannot."""
        places = (self.working.untracked, files.linked)
        return path not in files.blobs and any(is_within(path, own) for own in places)

    def changed_at(self, path: str) -> float:
        """When today's file last changed, or the latest that it could have gone."""
        return self.times.of(f"{self.working.top}/{path}")

    @cached_property
    def was_cloned_later(self) -> bool:
        """Whether the user's folder is newer than the session, and so lacks its ignored files."""
        moves = self.repository.reflog("HEAD")
        return bool(moves) and moves[0].is_clone and moves[0].time > (self.record.end or 0)
