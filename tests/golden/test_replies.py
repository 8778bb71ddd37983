"""Every profile gives the replies recorded in `replies/`. README.md says how to update them."""

import os
import tempfile
from functools import cache
from pathlib import Path

import pytest
from golden.sample_tree import write_sample_tree
from golden.transcript import transcript

from grepglass.search.harnesses.registry import built_in_profiles

HERE = Path(__file__).parent
PROFILES = [profile.name for profile in built_in_profiles()]
FOLDER_LENGTH = 40


@pytest.fixture(scope="module")
def root():
    """The tree. Its path has the same length everywhere, since paths count toward caps."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        padded = Path(f"{os.path.realpath(folder)}/".ljust(FOLDER_LENGTH, "p"))
        write_sample_tree(padded / "shop")
        yield padded / "shop"


@pytest.fixture(autouse=True)
def fixed_spill_names(root, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(root.parent))
    monkeypatch.setattr("secrets.token_hex", lambda size: "00" * size)


@cache
def records_of(profile, root):
    calls = HERE / "calls" / f"{profile.partition('.')[0]}.txt"
    assert calls.exists(), f"{profile} has no golden calls: write {calls.name}"
    return transcript(profile, calls.read_text("utf-8"), root)


@pytest.mark.ripgrep
@pytest.mark.parametrize("profile", PROFILES)
def test_replies_are_as_recorded(profile, root):
    main = profile.partition(".")[0]
    inherited = {} if profile == main else records_of(main, root)
    text = "\n".join(
        f"> {line}\n{record}"
        for (number, line), record in records_of(profile, root).items()
        if record != inherited.get((number, line))
    )
    golden = HERE / "replies" / f"{profile}.txt"
    if os.environ.get("UPDATE_GOLDENS"):
        golden.write_text(text, "utf-8")
    assert text, f"no call shows what sets {profile} apart"
    assert text == golden.read_text("utf-8")


def test_every_profile_has_goldens_and_every_golden_has_a_profile():
    assert {path.stem for path in (HERE / "replies").iterdir()} == set(PROFILES)
