"""The texts of a repository's blobs, each read once."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from grepglass.search.sessions.trees.git.repository import Blob, Repository
from grepglass.search.sessions.trees.record.observations import as_bytes, as_text


@dataclass(frozen=True, slots=True)
class BlobTexts:
    """A cache of the texts that a session's calls concern."""

    repository: Repository
    _texts: dict[str, str | None] = field(default_factory=dict)

    def load(self, blobs: Iterable[Blob]) -> None:
        """Read many at once, which is far quicker than asking for each."""
        wanted = [blob for blob in blobs if blob.id not in self._texts]
        found = {name: as_text(data) for name, data in self.repository.contents(wanted)}
        self._texts.update((blob.id, found.get(blob.id)) for blob in wanted)

    def has(self, blob: Blob) -> bool:
        """Whether the blob has been read already."""
        return blob.id in self._texts

    def text(self, blob: Blob) -> str | None:
        """None if the repository lacks the blob."""
        if not self.has(blob):
            self.load([blob])
        text = self._texts[blob.id]
        return as_text(blob.checked_out(as_bytes(text))) if text and blob.has_crlf else text
