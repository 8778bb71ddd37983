"""Counts as harnesses write them: with no commas."""


def plural(count: int, noun: str, ending: str = "s") -> str:
    return f"{count} {noun}{ending * (count != 1)}"
