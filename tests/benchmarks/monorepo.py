"""Builds the monorepo that the benchmarks search: our own source beside a real node_modules."""

import random
import subprocess

PACKAGES = (
    *("typescript@5.6.3", "eslint@8.57.1", "jest@29.7.0", "webpack@5.95.0", "lodash@4.17.21"),
    *("rxjs@7.8.1", "date-fns@3.6.0", "react@18.3.1", "react-dom@18.3.1", "express@4.21.1"),
    "core-js@3.38.1",
)
SOURCE_FILES = 1061
NOUNS = ("cart", "order", "price", "stock", "refund", "invoice", "ledger", "basket", "coupon")
VERBS = ("load", "save", "check", "merge", "render", "parse", "sort", "cancel")
RARE_WORD, COMMON_WORD, ABSENT_WORD = "deprecationWarning", "function", "settleLedger.lazily"


def name_from(chooser):
    return chooser.choice(VERBS) + "".join(noun.title() for noun in chooser.sample(NOUNS, 2))


def source_text(chooser):
    lines = []
    for _ in range(chooser.randint(3, 20)):
        lines.append(f"export function {name_from(chooser)}(input: Input): Result {{")
        lines += [f"  const {noun} = {name_from(chooser)}(input.{noun});" for noun in NOUNS[:6]]
        if chooser.random() < 0.001:
            lines.append(f"  {RARE_WORD}(input);")
        lines += ["  return { cart, order };", "}", ""]
    return "\n".join(lines)


def build(root):
    """Make the repository, unless an earlier run has. This needs git and npm."""
    if (root / ".gitignore").exists():
        return root
    chooser = random.Random(15)
    for number in range(SOURCE_FILES):
        folder = root / "packages" / chooser.choice(NOUNS) / "src" / chooser.choice(VERBS)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name_from(chooser)}{number}.ts").write_text(source_text(chooser))
    (root / "package.json").write_text('{"name": "shop", "private": true}\n')
    install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"]
    subprocess.run([*install, *PACKAGES], cwd=root, check=True)
    (root / ".gitignore").write_text("node_modules/\ndist/\n")
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-q", "-m", "Add the packages"]):
        subprocess.run([*git, *words], cwd=root, check=True)
    return root
