"""What the two halves of search_files share: its checks, its memory and its reply."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.hermes.payload import error_answer, to_json
from grepglass.search.harnesses.hermes.privacy import access_denied, is_secret_file
from grepglass.search.harnesses.hermes.state import located, state_of
from grepglass.search.harnesses.hermes.suggestions import similar_paths
from grepglass.search.harnesses.kit.ripgrep import printed_path
from grepglass.search.model import Failure
from grepglass.search.pipeline.context import Context
from grepglass.search.pipeline.params import Args, Param, Role
from grepglass.search.pipeline.tool import Answer
from grepglass.search.scope.area import Area

PARAMS = (
    Param("pattern", default="", role=Role.PATTERN),
    Param("target", default="content"),
    Param("path", default=".", role=Role.PATH),
    Param("limit", int, role=Role.LIMIT),
    Param("offset", int, 0, Role.OFFSET),
)

_WARNED_AT, _BLOCKED_AT = 3, 4
_REPEATED = (
    "You have run this exact search {} times consecutively. The results have not changed."
    " Use the information you already have."
)
_BLOCKED = (
    "BLOCKED: You have run this exact search {} times in a row. The results have NOT changed."
    " You already have this information. STOP re-searching and proceed with your task."
)
_OMITTED = (
    "{} result(s) omitted because they target credential, token, cache, or secret-bearing"
    " environment files."
)
_HINT = (
    "\n\n[Hint: Results truncated. Use offset={} to see more, or narrow with a more specific"
    " pattern or file_glob.]"
)


@dataclass(frozen=True, slots=True)
class SearchQuery:
    """A call to search_files, with its path resolved and its page made valid."""

    args: Args
    top: str
    offset: int
    limit: int

    @property
    def end(self) -> int:
        return self.offset + self.limit

    def printed(self, path: str) -> str:
        return printed_path(path, self.top, self.args["path"])

    def area(self, context: Context) -> Area:
        return context.area(self.args["path"], cwd=state_of(context).folder)


@dataclass(frozen=True, slots=True)
class SearchOutcome:
    """What a search gives, before it is put into JSON."""

    total: int = 0
    """The number of lines that `head` let through, which the reply calls the total."""
    fields: dict[str, object] = field(default_factory=dict)
    truncated: bool = False
    omitted: int = 0
    error: Failure | None = None
    claims_total: bool = True
    """False where `total` is not a count of the reply's rows."""


def searches_names(args: Args) -> bool:
    return args.get("target") in ("files", "find")


def as_tool_run(
    search: Callable[[SearchQuery, Context], SearchOutcome],
) -> Callable[[Args, Context], Answer]:
    """Wrap a search in the checks on its path and on repeats, and in the JSON of the reply."""

    def run(args: Args, context: Context) -> Answer:
        top = located(args["path"], context)
        query = SearchQuery(args, top, max(args["offset"], 0), max(args["limit"], 1))
        compared = (args["pattern"], searches_names(args), args["path"], args.get("file_glob"))
        repeats = state_of(context).in_a_row.record((*compared, query.offset, query.limit))
        if repeats >= _BLOCKED_AT:
            fields = {"pattern": args["pattern"], "already_searched": repeats}
            return error_answer(ErrorKind.REFUSED, {"error": _BLOCKED.format(repeats), **fields})
        if is_secret_file(top):
            return error_answer(ErrorKind.REFUSED, {"error": access_denied(os.path.realpath(top))})
        exists = args["path"] and os.path.exists(top)
        outcome = search(query, context) if exists else _missing(query, context)
        return _answer(outcome, query, repeats)

    return run


def _missing(query: SearchQuery, context: Context) -> SearchOutcome:
    message = f"Path not found: {query.args['path']}"
    if similar := similar_paths(query.args["path"], context):
        message += f". Similar paths: {', '.join(similar)}"
    return SearchOutcome(error=Failure(ErrorKind.MISSING, message))


def _answer(outcome: SearchOutcome, query: SearchQuery, repeats: int) -> Answer:
    optional = {
        **outcome.fields,
        "truncated": outcome.truncated,
        "error": outcome.error and outcome.error.message,
        "_omitted": outcome.omitted and _OMITTED.format(outcome.omitted),
        "_warning": repeats >= _WARNED_AT and _REPEATED.format(repeats),
    }
    fields = {"total_count": outcome.total} | {
        key: value for key, value in optional.items() if value
    }
    hint = _HINT.format(query.end) if outcome.truncated else ""
    return Answer(
        to_json(fields) + hint,
        says_capped=outcome.truncated,
        says_total=outcome.total - outcome.omitted if outcome.claims_total else None,
        error=outcome.error,
        next_args={"offset": query.end},
    )
