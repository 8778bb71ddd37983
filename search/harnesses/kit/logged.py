"""Helps to turn a logged reply into rows. A log's arguments can be of any type.

The lines that a grep prints are parsed in `pipeline.grep_output_parser`.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Concatenate, ParamSpec

from grepglass.search.model import Row
from grepglass.search.pipeline.params import Args
from grepglass.search.pipeline.tool import ParsedReply

NUMBER = r"\d{1,12}"

FAILED = ParsedReply(failed=True)
EMPTY = ParsedReply()
NONE_FOUND = ParsedReply(says_total=0)
"""A reply with no results, from a tool that states its count."""
UNPARSED = ParsedReply(None)
STUB = ParsedReply(None, is_stub=True)

P = ParamSpec("P")
Parser = Callable[Concatenate[Args, str, P], ParsedReply | None]
Opening = str | tuple[str, ...] | re.Pattern[str] | Callable[[str], object]
"""How a reply starts: with some text, with one of several, with a regex, or as a function says."""


def fixed_replies(meanings: Mapping[Opening, ParsedReply]) -> Callable[[Parser[P]], Parser[P]]:
    """Decorate a parser so that it first checks for replies with no rows, such as failures.

    `meanings` maps the way that such a reply opens to what it means. The first match wins.
    """

    def decorate(parse: Parser[P]) -> Parser[P]:
        @wraps(parse)
        def parser(
            args: Args, text: str, /, *rest: P.args, **options: P.kwargs
        ) -> ParsedReply | None:
            fixed = (meaning for opening, meaning in meanings.items() if _opens(text, opening))
            return next(fixed, None) or parse(args, text, *rest, **options)

        return parser

    return decorate


def _opens(text: str, opening: Opening) -> bool:
    if isinstance(opening, str | tuple):
        return text.startswith(opening)
    return bool(opening.match(text) if isinstance(opening, re.Pattern) else opening(text))


def exactly(*texts: str) -> Opening:
    """Match only these whole texts, for a reply whose words could also begin a real result."""
    return texts.__contains__


def only_line(opening: re.Pattern[str]) -> Opening:
    """Match only a reply of one line, since a file's own text may begin like an error."""
    return lambda text: "\n" not in text and opening.match(text)


def split_footer(text: str, footer: re.Pattern[str]) -> tuple[str, re.Match[str] | None]:
    """What comes before a reply's closing notice, and that notice if there is one."""
    found = footer.search(text)
    return text[: found.start() if found else None], found


def located(cwd: str, name: object) -> str:
    """The absolute path that an argument or a printed name stands for. By default it is `cwd`."""
    if not isinstance(name, str):
        return os.path.normpath(cwd)
    # This is quicker than `os.path.join`, which matters over a long log.
    return os.path.normpath(
        name if name.startswith("/") or not cwd else f"{cwd.rstrip('/')}/{name}"
    )


def number_in(found: re.Match[str] | None) -> int | None:
    """The number in a regex's first group, if the regex and that group both matched."""
    return int(found[1]) if found and found[1] else None


def whole_number(args: Args, name: str) -> int | None:
    return number_in(re.fullmatch(rf"(-?{NUMBER})", str(args.get(name))))


def file_rows(names: Iterable[str], folder: str) -> tuple[Row, ...]:
    return tuple(Row(located(folder, name)) for name in names if name)


def numbered_rows(text: str, path: str, separator: str) -> tuple[Row, ...]:
    """Parse the lines that start with their number and `separator`, which is a regex."""
    found = re.findall(rf"^ *({NUMBER})(?:{separator})(.*)", text, re.MULTILINE)
    return tuple(Row(path, int(number), line) for number, line in found)


def without_empty_last(rows: tuple[Row, ...]) -> tuple[Row, ...]:
    """Drop the line that a tool makes of a file's final newline."""
    return rows[:-1] if rows and not rows[-1].text else rows
