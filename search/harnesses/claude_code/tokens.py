"""The limits of Claude Code's Read, and the estimate of tokens that it falls back on."""

from grepglass.search.model import Flag, FlagKind, Rule

MOST_BYTES = 256 * 1024
CHARACTERS_A_TOKEN = 4
NARROW = (
    "Use offset and limit parameters to read specific portions of the file, or search for "
    "specific content instead of reading the whole file."
)
ESTIMATED = Flag(FlagKind.STAND_IN, "tokens are estimated; the API's count would move the cut")

_CONTEXT_WINDOW = 1_000_000


def tokens_in(characters: int) -> int:
    return (characters + CHARACTERS_A_TOKEN // 2) // CHARACTERS_A_TOKEN


def most_tokens(characters: int | None) -> int:
    """The cap in tokens, given the cap in characters. With none, only the context limits a read."""
    return max(1, characters // CHARACTERS_A_TOKEN) if characters else _CONTEXT_WINDOW


def token_cap(most: int) -> Rule:
    return Rule(f"the cap of {most:,} tokens")
