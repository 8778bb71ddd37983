"""Every profile gives the replies recorded in `replies/`. README.md says how to update them."""

import os
import tempfile
from functools import cache
from pathlib import Path

import pytest
from golden.sample_tree import write_sample_tree
from golden.transcript import transcript

from grepglass.search.harnesses.registry import built_in_profiles, load_profile
from grepglass.search.model import FlagKind
from grepglass.search.pipeline.tool import ToolKind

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
def exchanges_of(profile, root):
    calls = HERE / "calls" / f"{profile.partition('.')[0]}.txt"
    assert calls.exists(), f"{profile} has no golden calls: write {calls.name}"
    return transcript(profile, calls.read_text("utf-8"), root)


@pytest.mark.ripgrep
@pytest.mark.parametrize("profile", PROFILES)
def test_replies_are_as_recorded(profile, root):
    main = profile.partition(".")[0]
    inherited = (
        {}
        if profile == main
        else {key: each.record for key, each in exchanges_of(main, root).items()}
    )
    text = "\n".join(
        f"> {line}\n{record}"
        for (number, line), (record, _) in exchanges_of(profile, root).items()
        if record != inherited.get((number, line))
    )
    golden = HERE / "replies" / f"{profile}.txt"
    if os.environ.get("UPDATE_GOLDENS"):
        golden.write_text(text, "utf-8")
    assert text, f"no call shows what sets {profile} apart"
    assert text == golden.read_text("utf-8")


@pytest.mark.ripgrep
@pytest.mark.parametrize("profile", PROFILES)
def test_a_reply_parses_back_into_what_it_showed(profile, root):
    faults = []
    for (_, line), (_, reply) in exchanges_of(profile, root).items():
        tool = load_profile(profile).tool_for(reply.call)
        if not (tool and tool.parse_reply) or reply.text.startswith("grepglass: "):
            continue
        parsed = tool.parse_reply(reply.call.args, reply.text, str(root), tool.behaviour)
        if parsed and (fault := parsing_fault(tool, parsed, reply, root)):
            faults.append(f"{line}: {fault}")
    assert not faults, "\n".join(faults)


def parsing_fault(tool, parsed, reply, root):
    if parsed.says_capped and not tool.may_say_capped(reply.text):
        return "the tool does not declare this cap notice"
    if parsed.rows == () and not (parsed.failed or parsed.says_capped):
        if reply.results:
            return "results read as empty"
        is_silent = any(flag.kind is FlagKind.SILENT_FAILURE for flag in reply.flags)
        if reply.error and not is_silent:
            return "a failure reads as empty"
    if parsed.failed and not reply.error:
        return "a success reads as a failure"
    if any(flag.kind is FlagKind.MISLEADING for flag in reply.flags):
        return None
    shown = {(row.path, row.line) for row in reply.rows}
    places = [(os.path.relpath(row.path, root), row.line) for row in parsed.rows or ()]
    if tool.kind is ToolKind.READ and reply.rows:
        # The text cannot tell that a link was followed, or a name respelled.
        places = [(reply.rows[0].path if line else path, line) for path, line in places]
    return next((f"{place} was not shown" for place in places if place not in shown), None)


def test_every_profile_has_goldens_and_every_golden_has_a_profile():
    assert {path.stem for path in (HERE / "replies").iterdir()} == set(PROFILES)
