"""The slow work behind an open session: replaying it, reviewing it, and following its log."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grepglass.search.cancel import CancelToken
from grepglass.search.sessions import (
    Audit,
    Filler,
    LayeredRequest,
    Review,
    layered_requests,
    review_of,
)

_SECONDS_BETWEEN_UPDATES = 0.5


@dataclass(frozen=True, slots=True)
class Progress:
    """What can be shown of a session so far. Workers make it."""

    audit: Audit
    """The newest, for the timeline."""
    settled: Audit
    """The last complete one, or until there is one, the first that has the files."""
    requests: Sequence[LayeredRequest]
    shares: Mapping[Filler, int]
    """The tokens that each kind of text carried over all of those requests."""
    review: Review | None = None
    """It is of the last complete audit, so that no verdict changes and then changes back."""

    @classmethod
    def of(cls, audit: Audit, review: Review | None = None) -> "Progress":
        requests = layered_requests(audit.windows, audit.context)
        return cls(audit, audit, requests, audit.context.carried_by_filler(), review)


def follow(progress: Progress, cancel: CancelToken) -> Iterator[Progress]:
    """Take in what the log has gained and replay it, giving the progress now and then."""
    audit, due = progress.audit, time.monotonic() + _SECONDS_BETWEEN_UPDATES
    for audit in progress.audit.follow(cancel):
        if audit.tree and not progress.settled.tree:
            yield (progress := Progress.of(audit))
        elif time.monotonic() >= due and (audit.tree or not progress.audit.tree):
            yield replace(progress, audit=audit)
            due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
    yield Progress.of(audit, review_of(audit))
