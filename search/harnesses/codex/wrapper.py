"""How Codex cuts what it sends to the model."""

from grepglass.search.model import BYTES_PER_TOKEN, estimate_tokens


def cut_middle(text: str, tokens: int) -> str:
    """Keep the two ends of a text that is over budget, each shrunk to whole characters."""
    data, budget = text.encode("utf-8", "replace"), tokens * BYTES_PER_TOKEN
    if len(data) <= budget:
        return text
    head, tail = data[: budget // 2], data[len(data) - (budget - budget // 2) :]
    lost = -(-(len(data) - budget) // BYTES_PER_TOKEN)
    return f"{head.decode(errors='ignore')}…{lost} tokens truncated…{tail.decode(errors='ignore')}"


def fit_parts(parts: list[str], tokens: int) -> list[str]:
    """The last cut of a script's reply, whose parts share one budget in their order."""
    kept: list[str] = []
    for part in parts:
        if tokens <= 0:
            return [*kept, f"[omitted {len(parts) - len(kept)} text items ...]"]
        kept.append(cut_middle(part, tokens))
        tokens -= estimate_tokens(part)
    return kept
