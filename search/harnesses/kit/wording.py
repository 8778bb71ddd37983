"""Counts and sizes as harnesses write them."""

import math


def plural(count: int, noun: str, ending: str = "s") -> str:
    """`1 file` or `2500 files`. Unlike our own counts, these have no commas."""
    return f"1 {noun}" if count == 1 else f"{count} {noun}{ending}"


def one_decimal(amount: float) -> str:
    """JavaScript's `toFixed(1)`, which rounds an exact half upwards."""
    return f"{math.floor(amount * 10 + 0.5) / 10:.1f}"


def kilobytes_or_megabytes(size: int) -> str:
    """`1.5 KB` or `2.0 MB`, in units of 1,024."""
    return f"{size / 1024:.1f} KB" if size < 1024**2 else f"{size / 1024**2:.1f} MB"
