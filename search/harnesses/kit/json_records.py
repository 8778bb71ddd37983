"""For harnesses that give up on a large record of `rg --json`."""

import json

from grepglass.search.pipeline.source import Hit

_AROUND_A_RECORD = 118
_AROUND_A_MATCH = 38


def record_size(hit: Hit, printed_path: str) -> int:
    """The bytes of a line's record, to within the digits of its offsets."""
    texts = [printed_path, hit.text + hit.ending, *(hit.text[a:b] for a, b in hit.spans or ())]
    quoted = (json.dumps(text, ensure_ascii=False).encode("utf-8", "replace") for text in texts)
    return _AROUND_A_RECORD + _AROUND_A_MATCH * len(hit.spans or ()) + sum(map(len, quoted))
