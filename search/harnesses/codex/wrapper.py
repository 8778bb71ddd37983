"""How Codex cuts what it sends to the model."""

from grepglass.search.harnesses.kit.truncation import TextEnds, keep_ends
from grepglass.search.model import BYTES_PER_TOKEN, estimate_tokens
from grepglass.search.pipeline.cuts import Measure
from grepglass.search.pipeline.tracked_text import Text

ALLOWANCE = 1.2
"""A whole reply, with its header, may be this many times the model's budget."""


def tokens_in(size: int) -> int:
    """Codex's estimate of the tokens in so many bytes."""
    return -(-size // BYTES_PER_TOKEN)


def ends_within(text: Text, size: int) -> TextEnds:
    """Share `size` bytes between the two ends of a text. The tail gets the odd byte."""
    return keep_ends(text, size // 2, size - size // 2, Measure.BYTES)


def cut_middle(text: str, tokens: int) -> str:
    """Keep the two ends of a text that is over budget."""
    budget = tokens * BYTES_PER_TOKEN
    excess = Measure.BYTES.of(text) - budget
    if excess <= 0:
        return text
    return ends_within(text, budget).around(f"…{tokens_in(excess)} tokens truncated…").plain


def fit_parts(parts: list[str], tokens: int) -> list[str]:
    """Cut the parts of a script's reply, which use up one budget in their order."""
    kept: list[str] = []
    for part in parts:
        if tokens <= 0:
            return [*kept, f"[omitted {len(parts) - len(kept)} text items ...]"]
        kept.append(cut_middle(part, tokens))
        tokens -= estimate_tokens(part)
    return kept
