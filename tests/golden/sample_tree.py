"""The tree that the golden calls search. It has something for each notice, cap and error."""

import subprocess

from support.bundles import pdf_bytes
from support.trees import Link, numbered, write_tree

APP = """\
import time


def retry(action):
    for attempt in range(3):
        action()
        time.sleep(attempt)


def main():
    retry(print)  # Retry, then retry again.
"""

# These are put together here so that no scanner takes this file for a leak.
SECRETS = "\n".join(
    [
        "token sk-" + "a1b2c3d4e5" * 3,
        "Authorization: Bearer " + "abcdefghij" * 2,
        "Authorization: short",
        "postgres://shop:" + "opensesame@db/shop",
        "call +15550100200 or +1555010",
        "-----BEGIN " + "PRIVATE KEY-----x-----END PRIVATE KEY-----\n",
    ]
)

PROJECT = {
    ".gitignore": "build/\n*.log\n",
    ".qwenignore": "private.txt\n",
    ".env": "retry=secret\n",
    ".env.local": "retry=local\n",
    ".config/tool.toml": "retry = true\nhiddenword = 1\n",
    "README.md": "# Shop\n\nWe retry failed orders.\n",
    "private.txt": "retry in private\n",
    "debug.log": "retry logged\n",
    "build/out.js": "retry();\n",
    "node_modules/left/index.js": "retry();\n",
    "src/app.py": APP,
    "src/util.py": "RETRY_LIMIT = 3\n# retry helpers\n",
    "src/link.py": Link("app.py"),
    "src/broken.py": Link("gone.py"),
    "docs/AGENTS.md": "Keep the pages short.\n",
    "docs/guide.md": "A guide.\n",
    "docs/it’s.md": "A curly name.\n",
    "docs/times.md": "garbled\nat 10:30:00\n",
    "docs/my notes.md": "spaced\n",
    "docs/secrets.txt": SECRETS,
    "docs/paper.pdf": pdf_bytes(["The first page."], ["The second page."]),
    "rules/.gitignore": numbered("{}.txt", 9),
    **{f"rules/{n}.txt": "ruled\n" for n in range(1, 10)},
    "linked": Link("docs"),
}

ODD_FILES = {
    "odd/empty.txt": "",
    "odd/blank.txt": "\n\n",
    "odd/mark_only.txt": "\ufeff",
    "odd/marked.txt": "\ufeffmarked\n",
    "odd/unended.txt": "one\ntwo",
    "odd/crlf.txt": "one\r\ntwo\r\n",
    "odd/mixed.txt": "one\r\ntwo\rthree\n",
    "odd/controls.txt": "\x1b[31mred\x1b[0m bell\x07\n",
    "odd/latin.txt": "café latin\n".encode("latin-1"),
    "odd/utf16.txt": "\ufeffwide retry\n".encode("utf-16-le"),
    "odd/utf16be.txt": "\ufeffbig end\n".encode("utf-16-be"),
    "odd/utf16_bare.txt": "no mark\n".encode("utf-16-le"),
    "odd/utf16_cut.txt": "\ufeffcut\n".encode("utf-16-le") + b"x",
    "odd/nul.txt": b"packed\0\0\0 retry\n",
    "odd/late_nul.txt": b"early\n" + b"padding\n" * 10_000 + b"\0early\n",
    "odd/noise": bytes([0, 0, 1, 2, 3, 4]) * 20,
    "odd/blob.bin": b"\0\1\2 blob\n",
    "odd/picture.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "odd/film.mp4": b"\0\0\0 ftypisom",
    "odd/book.ipynb": "{}\n",
}

LARGE_FILES = {
    "big/rows.txt": numbered("row {}", 2500),
    "big/wide.txt": numbered("wide {} " + "w" * 390, 600),
    "big/long.txt": "short\n" + "x" * 2500 + " needle " + "y" * 600 + "\nshort needle\n",
    "big/accents.txt": "accented " + "é" * 600 + "\n",
    "big/bundle.js": "bundled " + "z" * 120_000 + "\n",
    "big/report.txt": numbered("step {} " + "s" * 390, 200) + "done\n",
}

# These take a while to search, so they lie in an ignored folder that only a few calls name.
HUGE_FILES = {
    "build/huge/record.txt": "record " + "r" * 1_100_000 + "\n",
    "build/huge/dump.txt": ("dump " + "d" * 99_994 + "\n") * 210,
    "build/huge/ticks.txt": "t\n" * 200_001,
}

MANY_FILES = {
    **{f"many/{n:04}_{'n' * 50}.txt": "crowd\n" if n < 120 else "" for n in range(1010)},
    **{f"spread/{n:03}/item.{'abcd'[n % 4]}": "" for n in range(105)},
    "spread/000/second.a": "",
    "spread/000/plain": "",
}


def write_sample_tree(root):
    files = PROJECT | ODD_FILES | LARGE_FILES | HUGE_FILES | MANY_FILES
    write_tree(root, files)
    # With no template, the repository has none of the sample hooks that vary with git's version.
    subprocess.run(["git", "init", "-q", "-b", "main", "--template=", root], check=True)
    (root / "vacant").mkdir()
