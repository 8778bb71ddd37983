"""Builds the trees that tests search."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

EPOCH = 1_700_000_000


@dataclass(frozen=True)
class Link:
    target: str


def write_tree(root, files, *, git=False):
    """Write `files` (name to text, bytes or Link), each a minute newer than the last."""
    root = Path(root)
    root.mkdir(parents=True, exist_ok=True)
    if git:
        subprocess.run(["git", "init", "-q", "-b", "main", str(root)], check=True)
    for age, (name, body) in enumerate(files.items()):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(body, Link):
            path.symlink_to(body.target)
            continue
        path.write_bytes(body.encode() if isinstance(body, str) else body)
        os.utime(path, (EPOCH + 60 * age,) * 2)
    return root.resolve()


def numbered(template, count):
    """`count` lines from `template`, whose `{}` is the line's number."""
    return "".join(template.format(n) + "\n" for n in range(1, count + 1))
