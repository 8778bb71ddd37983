"""What ripgrep prints in place of a binary file's lines."""

from grepglass.search.scope import text

_SNIFFED_BYTES = 64 * 1024


def is_plainly_binary(path: str) -> bool:
    """Whether ripgrep sees it before it prints any line of a file that it was given by name."""
    return text.looks_binary(text.head_of(path, _SNIFFED_BYTES))


def binary_matches(path: str) -> str:
    return f"binary file matches {_found_nul(path)}"


def stopped_searching(path: str) -> str:
    """The last line for a file that turned out binary after its first matches."""
    return f"WARNING: stopped searching binary file after match {_found_nul(path)}"


def _found_nul(path: str) -> str:
    return f'(found "\\0" byte around offset {text.first_nul(path) or 0})'
