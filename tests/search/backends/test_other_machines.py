"""Searches give the right answer with Apple's grep, shims, odd locales and others' repositories."""

import json
import os
import shutil
import sys
import unicodedata

import pytest
from click.testing import CliRunner

from grepglass.search import Call, CancelToken, Engine
from grepglass.search.backends import environment
from grepglass.search.backends.choice import GREP
from grepglass.search.backends.grep import grep_command
from grepglass.search.backends.matcher import Pattern
from grepglass.search.backends.runner import Runner
from grepglass.tui.cli import doctor

from support.backends import each_backend, hidden_places, places
from support.programs import put_on_path, use_apples_grep
from support.trees import Link, write_tree

ASDF_SHIM = '#!/usr/bin/env bash\n# asdf-plugin: ripgrep\nexec asdf exec "rg" "$@"\n'


def test_apples_grep_loses_no_row_to_a_line_with_many_matches(tree, tmp_path, monkeypatch):
    use_apples_grep(tmp_path, monkeypatch)
    root = tree({"a:1": "x " * 70 + "\nx\nx\n", "b": ""})
    reply = Engine(root, backend="grep").grep("x")
    assert (places(reply.rows), reply.skipped) == (["a:1:1", "a:1:2", "a:1:3"], {})


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("<.*?>", ()),
        ("<.*?>", ("-o",)),
        (r"id=\K\d+", ("-o",)),
        (r"(?i)ID(?==)", ("-c",)),
        (r"[[:upper:]]\w+", ("-w",)),
        (r"(?<name>a)b", ("-v",)),
        (r"caf.", ("-x", "-i")),
        ("a)(b", ()),
    ],
)
def test_the_stand_in_for_perl_syntax_agrees_with_gnu_grep(
    tree, tmp_path, monkeypatch, text, flags
):
    root = tree({"a": "<a><b> id=12\n\nCafé\nab Name\nlast id=7"})
    runner, pattern = Runner(Engine(root).roots, CancelToken()), Pattern(text, flags=("-P", *flags))

    def search():
        done = runner.run([*grep_command(pattern, "-n", "-a"), "--", "a"], str(root))
        return done.status, done.stdout

    expected = search()
    assert GREP.caveat(pattern) is None
    use_apples_grep(tmp_path, monkeypatch)
    assert search() == expected
    assert "has no -P" in GREP.caveat(pattern)


@pytest.mark.parametrize("line", ["grep -rnoE '<.*?>' .", "cat a | grep -noP '<.*?>'"])
def test_a_lazy_repeat_is_replayed_with_apples_grep(tree, tmp_path, monkeypatch, line):
    use_apples_grep(tmp_path, monkeypatch)
    engine = Engine(tree({"a": "-\n<a><b>\n"}), profile="claude-code.shell-search")
    reply = engine.call(Call("Bash", {"command": line}))
    assert (reply.error, reply.text.replace("a:", "")) == (None, "2:<a>\n2:<b>")
    assert any("has no -P" in flag.message for flag in reply.flags)


@pytest.fixture
def locales(monkeypatch):
    """Call with the names to try in place of the usual UTF-8 locales."""

    def use(*names):
        monkeypatch.setattr(environment, "_UTF8_LOCALES", names)
        environment.utf8_locale.cache_clear()

    yield use
    environment.utf8_locale.cache_clear()


@pytest.mark.skipif(sys.platform != "linux", reason="C.utf8 is glibc's name")
def test_another_utf8_locale_serves_where_the_usual_one_is_missing(tree, locales):
    locales("missing.UTF-8", "C.utf8")
    reply = Engine(tree({"a": "CAFÉ\n"}), backend="grep").grep("^café$", ignore_case=True)
    assert (reply.shown, reply.flags) == (1, ())


def test_a_reply_says_when_no_utf8_locale_exists(tree, locales):
    locales("missing.UTF-8")
    (flag,) = Engine(tree({"a": "x\n"}), backend="grep").grep("x").flags
    assert (flag.kind, "no UTF-8 locale" in flag.message) == ("stand-in", True)


@pytest.mark.ripgrep
@pytest.mark.parametrize("place", ["bin/rg", "rg", "ripgrep-15-linux/rg"])
def test_ripgrep_is_found_behind_a_shim(tree, tmp_path, monkeypatch, place):
    installs = {
        f"installs/ripgrep/15.1.0/{place}": Link(shutil.which("rg")),
        f"installs/ripgrep/9.0.0/{place}": Link(shutil.which("false")),
    }
    manager = write_tree(tmp_path / "manager", installs)
    put_on_path(manager / "shims", {"rg": ASDF_SHIM}, monkeypatch, alone=True)
    reply = Engine(tree({"a": "x\n"})).grep("x")
    assert (reply.shown, reply.backend.name.split()[0], reply.flags) == (1, "ripgrep", ())


@pytest.mark.ripgrep
def test_a_shim_with_nothing_installed_gives_way_to_the_next_ripgrep(tree, tmp_path, monkeypatch):
    put_on_path(tmp_path / "shims", {"rg": ASDF_SHIM}, monkeypatch)
    assert Engine(tree({"a": "x\n"})).grep("x").backend.name.startswith("ripgrep")


def doctors_checks():
    result = CliRunner().invoke(doctor.command, ["--json"])
    return {check["name"]: check for check in json.loads(result.stdout)["checks"]}


@pytest.mark.parametrize("profile", ["default", "opencode"])
def test_a_ripgrep_that_cannot_start_is_replaced_and_named(tree, tmp_path, monkeypatch, profile):
    put_on_path(tmp_path / "bin", {"rg": "#!/bin/sh\nexec /no/such/rg\n"}, monkeypatch)
    engine = Engine(tree({"a": "x\n"}), profile=profile)
    reply = engine.call(engine.grep("x").call)
    assert (reply.shown, reply.error) == (1, None)
    assert "bin/rg does not run under grepglass" in reply.backend.note


def test_doctor_runs_a_real_search(tmp_path, monkeypatch):
    monkeypatch.setattr(doctor, "_settings", lambda: ())
    script = '#!/bin/sh\n[ "$1" = --version ] && echo ripgrep 15.0.0 || exit 1\n'
    put_on_path(tmp_path / "bin", {"rg": script}, monkeypatch)
    checks = doctors_checks()
    assert (checks["ripgrep"]["state"], checks["python"]["state"]) == ("error", "ok")
    assert "a trial search failed" in checks["ripgrep"]["detail"]


def test_our_walk_stands_in_when_git_refuses_the_owner(tree, monkeypatch):
    root = tree({".gitignore": "b\n", "a": "x\n", "b": "x\n"}, git=True)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setattr(environment, "_INHERITED", ("PATH", "GIT_TEST_ASSUME_DIFFERENT_OWNER"))
    engine = Engine(root, backend="git-grep")
    refusal = Runner(engine.roots, CancelToken()).run(["git", "status"], str(root))
    assert "safe.directory" in refusal.stderr
    reply = engine.grep("x")
    assert (places(reply.rows), hidden_places(reply)) == (["a:1"], {"b:1": "ignored"})
    assert places(engine.find("a").rows) == ["a"]
    shell = Engine(root, profile="claude-code")
    assert shell.call(Call("Bash", {"command": "git ls-files"})).error.kind == "not-replayed"


@each_backend
def test_names_match_in_any_case_and_unicode_form_where_the_disk_allows(tree, backend):
    on_disk = unicodedata.normalize("NFD", "Src/Café.py")
    engine = Engine(tree({on_disk: "x\n"}, git=True), backend=backend)
    assert engine.grep("x", path="src").error.kind == "missing"
    engine.roots.ignores_case = True
    assert places(engine.grep("x", path="SRC").rows) == [f"{on_disk}:1"]
    assert places(engine.read_file(os.path.join(engine.roots.cwd.upper(), "src/café.py")).rows) == [
        f"{on_disk}:1"
    ]


def test_an_exact_name_outranks_one_in_another_case(tree):
    engine = Engine(tree({"README": "upper\n", "readme": "lower\n"}))
    engine.roots.ignores_case = True
    assert [engine.read_file(name).rows[0].text for name in ("README", "readme")] == [
        "upper",
        "lower",
    ]
