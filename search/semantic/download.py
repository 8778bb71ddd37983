"""A program that downloads the named model. If it fails, it prints the cause."""

import sys

from loguru import logger

from grepglass.search.semantic.embedder import Embedder


def main(name: str) -> int:
    errors: list[str] = []

    def on_log(line: str) -> None:
        # fastembed logs the cause rather than raising it, then sleeps 12 s between retries.
        if "sleeping for" in line:
            raise ConnectionError(line)
        errors.append(line.removeprefix("Could not download model from HuggingFace: "))

    logger.remove()
    logger.add(on_log, level="ERROR", format="{message}", catch=False)
    try:
        Embedder(name).open(offline=False)
    except Exception as error:  # The parent process shows every kind of failure.
        cause = errors[0] if errors else str(error) or type(error).__name__
        print(" ".join(cause.replace("Falling back to other sources.", "").split()))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
