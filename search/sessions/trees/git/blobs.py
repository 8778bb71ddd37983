"""The texts of a repository's blobs, each read once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from grepglass.search.sessions.trees.git.repository import Blob, Repository
from grepglass.search.sessions.trees.record.observations import as_text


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

    def each_once(self, ids: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The texts of many blobs, most of which will not be wanted again, and are not kept."""
        unread = []
        for name in ids:
            if (text := self._texts.get(name)) is None:
                unread.append(Blob(name))
            else:
                yield name, text
        yield from ((name, as_text(data)) for name, data in self.repository.contents(unread))

    def text(self, blob: Blob) -> str | None:
        """None if the repository lacks the blob."""
        if blob.id not in self._texts:
            self.load([blob])
        return self._texts[blob.id]
