"""Run as a program: downloads the model named, or prints why not and fails."""

import sys

from loguru import logger

from grepglass.search.semantic.embedder import Embedder


def main(name: str) -> int:
    complaints: list[str] = []

    def hear(line: str) -> None:
        # fastembed logs the cause rather than raising it, then sleeps 12 s between retries.
        if "sleeping for" in line:
            raise ConnectionError(line)
        complaints.append(line.removeprefix("Could not download model from HuggingFace: "))

    logger.remove()
    logger.add(hear, level="ERROR", format="{message}", catch=False)
    try:
        Embedder(name).open(offline=False)
    except Exception as error:  # Whatever it was, the parent shows it.
        cause = complaints[0] if complaints else str(error) or type(error).__name__
        print(" ".join(cause.replace("Falling back to other sources.", "").split()))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
