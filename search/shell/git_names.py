"""How git prints a path: in quotes and with escapes, unless it is plain ASCII."""

import codecs
import os
import re

_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))
_ALWAYS_ESCAPED = re.compile(r'[\x00-\x1f\x7f"\\]')
_USUALLY_ESCAPED = re.compile(r'[^ -~]|["\\]')
_QUOTED = re.compile(r'\A"((?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*)"')


def quoted(name: str, *, ascii_only: bool = True) -> str:
    """`ascii_only` is git's setting `core.quotePath`."""
    escaped, count = (_USUALLY_ESCAPED if ascii_only else _ALWAYS_ESCAPED).subn(_escaped, name)
    return f'"{escaped}"' if count else name


def unquoted(line: str) -> str:
    """A line of git's output, with the path that starts it as the file is really named."""
    return _QUOTED.sub(_unescaped, line)


def _escaped(character: re.Match[str]) -> str:
    data = os.fsencode(character[0])
    return "".join("\\" + _ESCAPES.get(byte, f"{byte:03o}") for byte in data)


def _unescaped(name: re.Match[str]) -> str:
    one_character_a_byte = codecs.decode(name[1].encode(errors="replace"), "unicode_escape")
    return os.fsdecode(one_character_a_byte.encode("latin-1"))
