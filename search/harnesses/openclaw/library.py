"""The grep and find that OpenClaw ships but does not offer: an earlier version of pi's."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from grepglass.search.errors import ErrorKind
from grepglass.search.harnesses.kit.grep_options import as_tuple
from grepglass.search.harnesses.kit.ripgrep import json_record_size
from grepglass.search.harnesses.pi import find, grep
from grepglass.search.pipeline.source import Hit
from grepglass.search.pipeline.surroundings import with_context
from grepglass.search.pipeline.tool import Refusal

_LARGEST_RECORD = 1024 * 1024
_RECORD_TOO_LARGE = (
    "grep stopped because ripgrep emitted a JSON record larger than 1 MiB; narrow the path or "
    "pattern, exclude generated/minified files, or inspect the file with a bounded read"
)


def _each_with_its_own_context(hits: Iterable[Hit], before: int, after: int) -> Iterator[Hit]:
    for match in hits:
        for hit in with_context([match], before, after):
            if json_record_size(hit, hit.path) > _LARGEST_RECORD:
                raise Refusal(ErrorKind.LIMIT, _RECORD_TOO_LARGE)
            yield hit


def _at_any_depth(pattern: str, folder: str) -> str:
    return f"**/{pattern}" if "/" in pattern and not pattern.startswith(("/", "**/")) else pattern


GREP = replace(
    grep.GREP,
    run=grep.PiGrep(
        area=lambda top, glob, context: context.area(top, globs=as_tuple(glob)),
        surround=_each_with_its_own_context,
        tidy=lambda line: line.replace("\r", ""),
        long_line_advice="",
    ),
)
FIND = replace(find.FIND, run=find.PiFind(_at_any_depth))
