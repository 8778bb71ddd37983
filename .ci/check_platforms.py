"""Checks that grepglass installs from wheels alone, on each platform and Python that it allows."""

import os
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

from packaging.specifiers import SpecifierSet

UV = os.environ.get("UV", "uv")
PLATFORMS = (
    *("x86_64-apple-darwin", "aarch64-apple-darwin"),
    *("x86_64-manylinux_2_28", "aarch64-manylinux_2_28"),
)
OLDEST_MACOS = "13.0"


def allowed_pythons() -> list[str]:
    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    return list(SpecifierSet(project["requires-python"]).filter(f"3.{n}" for n in range(30)))


def uv(*args: str) -> str:
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS, "UV_PYTHON_DOWNLOADS": "never"}
    done = subprocess.run([UV, *args], env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"uv {' '.join(args)}\n{done.stderr}")
    return done.stdout


def main() -> None:
    # `uv run` takes its versions from one lock for all platforms. An installer chooses afresh.
    locked = Path(sys.prefix, "locked-requirements.txt")
    locked.write_text(uv("export", "--no-emit-project", "--no-hashes"))
    for python, platform in product(allowed_pythons(), PLATFORMS):
        target = ("--python-version", python, "--python-platform", platform, "--only-binary=:all:")
        for requirements in (str(locked), "pyproject.toml"):
            resolved = uv("pip", "compile", requirements, *target)
        search = "keywords and vectors" if "fastembed==" in resolved else "keywords alone"
        print(f"Python {python} on {platform}: {search}")


main()
