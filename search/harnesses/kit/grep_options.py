"""The grep arguments that several harnesses name after ripgrep's own flags."""

from grepglass.search.backends.matcher import Pattern
from grepglass.search.harnesses.kit.arguments import PATH, PATTERN
from grepglass.search.pipeline.params import Args, Param, Role

CONTENT, FILES = "content", "files_with_matches"

SEARCH_PARAMS = (
    PATTERN,
    PATH,
    Param("glob", role=Role.GLOB),
    Param("type", role=Role.FILE_TYPE),
    Param("-i", bool, False, Role.IGNORE_CASE),
    Param("multiline", bool, False, Role.MULTILINE),
)


def context_params(minimum: int | None) -> tuple[Param, ...]:
    return (
        Param("-C", int, role=Role.CONTEXT, minimum=minimum),
        Param("-B", int, minimum=minimum),
        Param("-A", int, minimum=minimum),
    )


def pattern_of(args: Args) -> Pattern:
    return Pattern(args["pattern"], args["-i"], multiline=args["multiline"])


def as_tuple(value: str | None) -> tuple[str, ...]:
    """Wrap an optional path, glob or file type in the tuple that `Area` takes."""
    return (value,) if value else ()
