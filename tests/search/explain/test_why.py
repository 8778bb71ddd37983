"""Each cause is found by experiment, and each remedy really shows the target."""

import gzip
import shutil
import unicodedata

import pytest

from grepglass.search import Call, Engine
from grepglass.search.explain.explanation import why

from support.bundles import docx_bytes
from support.trees import Link, numbered

pytestmark = pytest.mark.ripgrep

FILES = {
    ".gitignore": "dist/\n*.tmp\n",
    ".config/app.yml": "retry: 3\n",
    "dist/pack/out.js": "retry()\n",
    "lib/net.py": "import os\nclass Retry:\n    def wait(self): ...\n",
    "lib/[slug]/page.ts": "page\n",
    "lib/rows.txt": numbered("row {};", 450),
    "lib/win.txt": "ends here\r\n",
    "lib/wide.js": "x" * 3000 + " beacon\n",
    "lib/blob": b"\0retry\n",
    "lib/old.txt": "привет мир\n".encode("cp1251"),
    "lib/" + unicodedata.normalize("NFD", "résumé.md"): unicodedata.normalize("NFD", "café\n"),
    "lib/marked.py": b"\xef\xbb\xbfimport io\n",
    "shared/notes.md": "lamp\n",
    "site/docs": Link("../shared"),
}


def grep(pattern, **args):
    return Call("grep", {"pattern": pattern, **args})


def shell(line):
    return Call("shell", {"command": line})


@pytest.fixture
def engine(tree):
    return Engine(tree(FILES, git=True))


def explained(engine, call, target):
    explanation = why(engine, call, target)
    if explanation.remedy:
        assert why(engine, explanation.remedy, target).seen
    return explanation


@pytest.mark.parametrize(
    ("call", "target", "cause", "remedy"),
    [
        (grep("retry"), "dist/pack/out.js:1", "ignored", grep("retry", path="dist")),
        (grep("retry"), ".config/app.yml:1", "dotfile", grep("retry", path=".config")),
        (
            grep("lamp", path="site"),
            "site/docs/notes.md:1",
            "symlink",
            grep("lamp", path="site/docs"),
        ),
        (grep("retry"), "lib/blob:1", "binary", shell("rg -a -n retry lib/blob")),
        (
            grep("мир"),
            "lib/old.txt:1",
            "encoding",
            shell("rg -E windows-1251 -n 'мир' lib/old.txt"),
        ),
        (grep("café"), "lib/résumé.md:1", "encoding", grep("cafe\u0301")),
        (grep("wait("), "lib/net.py:3", "error", grep("wait(", literal=True)),
        (grep("row", offset=100), "lib/rows.txt:7", "offset", grep("row")),
        (grep("row"), "lib/rows.txt:250", "cap", grep("row", offset=200)),
        (grep("Retry", glob="*.ts"), "lib/net.py:2", "glob", grep("Retry")),
        (grep("class retry"), "lib/net.py:2", "case", grep("class retry", ignore_case=True)),
        (grep(r"Retry\|x"), "lib/net.py:2", "dialect", grep("Retry|x")),
        (grep("wait(self)"), "lib/net.py:3", "dialect", grep("wait(self)", literal=True)),
        (grep("here$"), "lib/win.txt:1", "line-ending", grep(r"here\s?$")),
        (grep("R.try", literal=True), "lib/net.py:2", "arguments", grep("R.try")),
        (grep("Retry", path="site"), "lib/net.py:2", "outside-path", grep("Retry", path=".")),
        (grep("RETRY"), "dist/pack/out.js:1", "case", grep("RETRY", ignore_case=True, path="dist")),
        (grep("Retry"), "../x.py:1", "outside-roots", None),
        (grep("Retry"), "lib/net.py:1", "no-match", None),
        (grep("Retry"), "lib/net.py:4", "missing", None),
        (grep("Retry"), "lib/none.py", "missing", None),
        (Call("find", {"pattern": "*.md"}), "lib/net.py", "no-match", None),
        (
            Call("find", {"pattern": "lib/[slug]/*"}),
            "lib/[slug]/page.ts",
            "glob",
            Call("find", {"pattern": r"lib/\[slug\]/*"}),
        ),
        (
            Call("read_file", {"path": "lib/net.py", "offset": 3}),
            "lib/net.py:2",
            "offset",
            Call("read_file", {"path": "lib/net.py", "offset": 2}),
        ),
        (shell("rg -n row lib | head -5"), "lib/rows.txt:9", "cap", shell("rg -n row lib")),
        (shell("rg -n retry"), "dist/pack/out.js:1", "ignored", shell("rg --no-ignore -n retry")),
        (shell("rg -rn Retry ."), "lib/net.py:2", "arguments", shell("rg -n Retry .")),
        (
            shell("cd lib && grep -r 'Retry|x' ."),
            "lib/net.py:2",
            "dialect",
            shell("cd lib && grep -E -r 'Retry|x' ."),
        ),
        (shell("rg Retry | grep -v class"), "lib/net.py:2", "arguments", shell("rg Retry")),
        (grep(r"def\\s"), "lib/net.py:3", "dialect", grep(r"def\s")),
        (grep("cla*Retry"), "lib/net.py:2", "dialect", grep("cla.*Retry")),
        (
            Call("read_file", {"path": "lib/résumé.md"}),
            "lib/résumé.md:1",
            "encoding",
            Call("read_file", {"path": "lib/re\u0301sume\u0301.md"}),
        ),
        (shell("find . -name 'NET.py'"), "lib/net.py", "case", shell("find . -iname 'NET.py'")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_and_the_smallest_remedy(engine, call, target, cause, remedy):
    explanation = explained(engine, call, target)
    assert (explanation.seen, explanation.cause, explanation.remedy) == (False, cause, remedy)


@pytest.mark.parametrize(
    ("line", "target", "cause", "remedy"),
    [
        ("cat lib/net.py | grep retry", "lib/net.py:2", "case", "cat lib/net.py | grep -i retry"),
        ("cat lib/net.py | grep zebra", "lib/net.py:2", "no-match", None),
        ("ls lib | grep 'net|old'", "lib/net.py", "dialect", "ls lib | grep -E 'net|old'"),
        ("rg --files | rg zebra", "dist/pack/out.js", "no-match", None),
        ("rg --files | rg OUT", "dist/pack/out.js", "case", "rg --no-ignore --files | rg -i OUT"),
        ("rg -w retr .", "dist/pack/out.js:1", "arguments", "rg --no-ignore retr ."),
        (
            "rg --files | xargs grep -a retry",
            "dist/pack/out.js:1",
            "ignored",
            "rg --no-ignore --files | xargs grep -a retry",
        ),
        (
            "find . -name '*.js' | xargs grep Retry",
            "lib/net.py:2",
            "glob",
            "find . -name net.py | xargs grep Retry",
        ),
        ("find . -name '*.py' -not -path './lib/*'", "lib/net.py", "glob", "find . -name '*.py'"),
        ("find . -type d -name 'net*'", "lib/net.py", "arguments", "find . -name 'net*'"),
        (
            "git grep --untracked Retry -- '*.js'",
            "lib/net.py:2",
            "glob",
            "git grep --untracked Retry",
        ),
        (
            "git grep --untracked Retry site",
            "lib/net.py:2",
            "outside-path",
            "git grep --untracked Retry .",
        ),
        ("rg -E 'Retry|zebra' lib", "lib/net.py:2", "error", "rg 'Retry|zebra' lib"),
        ("rg --include='*.py' Retry .", "lib/net.py:2", "error", "rg -g '*.py' Retry ."),
        ("git ls-files | grep net", "lib/net.py", "excluded", "find ./lib -name net.py"),
        ("ls -d lib", "lib/net.py", "outside-path", "ls -d lib/net.py"),
        ("cd gone && rg Retry .", "lib/net.py:2", "error", "rg Retry ."),
        ("grep -r ^import lib", "lib/marked.py:1", "encoding", "grep -r import lib"),
        ("sed -n 1,20p lib/rows.txt", "lib/rows.txt:99", "cap", "sed -n '99,118p' lib/rows.txt"),
    ],
)
def test_a_command_line_is_mended_at_the_stage_that_lost_it(engine, line, target, cause, remedy):
    explanation = explained(engine, shell(line), target)
    assert (explanation.cause, explanation.remedy) == (cause, remedy and shell(remedy))


def test_a_missing_path_is_named_though_a_cap_lies_behind_it(engine):
    call = Call("Bash", {"command": "rg -n row | head -5"})
    explanation = explained(engine.using("kimi-code"), call, "lib/rows.txt:9")
    assert (explanation.cause, explanation.remedy.args) == ("arguments", {"command": "rg -n row ."})


def test_a_remedy_typed_into_a_terminal_shows_the_line_in_one_piece(engine):
    openhands = engine.using("openhands")
    call = Call("terminal", {"command": "cd gone && rg Retry ."})
    assert "class Retry:" in openhands.call(explained(openhands, call, "lib/net.py:2").remedy).text


def test_a_line_that_no_call_shows_whole_has_no_remedy(tree):
    engine = Engine(tree({"wide.js": "x" * 200_000 + "\n"}), profile="codex")
    explanation = why(engine, Call("exec_command", {"cmd": "cat wide.js"}), "wide.js:1")
    assert (explanation.cause, explanation.remedy) == ("line-cut", None)


def test_a_read_refused_for_its_size_is_not_remedied_by_a_listing(tree):
    root = tree({"big.sql": "-- filler\n" * 1_100_000})
    call = Call("file_editor", {"command": "view", "path": f"{root}/big.sql"})
    explanation = explained(Engine(root, profile="openhands"), call, "big.sql:7")
    assert (explanation.cause, explanation.remedy.tool) == ("too-large", "terminal")


@pytest.mark.parametrize("target", ["lease.docx:2", "lease.docx", "old.log.gz"])
def test_text_that_only_unpacking_shows_is_binary(tree, target):
    log = gzip.compress(b"no sublet, no sublet\n" * 50)
    engine = Engine(tree({"lease.docx": docx_bytes("Terms", "No sublet."), "old.log.gz": log}))
    assert why(engine, grep("sublet"), target).cause == "binary"
    assert why(engine, grep("zebra"), target).cause == "no-match"


def test_a_file_that_was_never_indexed_has_no_remedy(engine):
    explanation = why(engine, Call("file_search", {"query": "retry"}), "dist/pack/out.js")
    assert (explanation.cause, explanation.remedy) == ("ignored", None)


def test_an_ignored_target_names_its_rule(engine):
    explanation = why(engine, grep("retry"), "dist/pack/out.js:1")
    assert explanation.sentence == "dist/pack/out.js:1 is ignored by .gitignore:1 dist/."
    assert explanation.to_json()["rule"] == ".gitignore:1"


@pytest.mark.parametrize(
    ("call", "target"),
    [
        (grep("Retry"), "lib/net.py:2"),
        (grep("Retry"), "lib/net.py"),
        (grep("Retry", context=1), "lib/net.py:3"),
        (grep("lamp"), "site/docs/notes.md:1"),
        (Call("find", {"pattern": "*.py"}), "lib/net.py"),
    ],
)
def test_what_reached_the_model_is_seen(engine, call, target):
    explanation = why(engine, call, target)
    assert (explanation.seen, explanation.cause, explanation.remedy) == (True, None, None)


def test_a_clipped_match_is_remedied_by_a_read(engine):
    explanation = explained(engine.using("pi"), grep("beacon"), "lib/wide.js:1")
    assert (explanation.cause, explanation.remedy.tool) == ("line-cut", "read")


def test_a_tool_that_cannot_get_there_is_remedied_through_its_shell(engine):
    explanation = explained(engine.using("opencode"), grep("retry"), "lib/blob:1")
    assert (explanation.cause, explanation.remedy.tool) == ("binary", "bash")


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_a_read_that_garbles_its_lines_did_not_show_them(tree, encoding):
    root = tree(
        {"a.txt": "请在今天下午完成仓库的清点工作，并通知负责运输的同事。\n".encode(encoding)}
    )
    assert (
        explained(Engine(root, profile="pi"), Call("read", {"path": "a.txt"}), "a.txt:1").cause
        == "encoding"
    )


def test_a_backend_that_cannot_search_across_lines_says_so(engine):
    assert (
        why(engine.using("default", "grep"), grep(r"os\nclass"), "lib/net.py:1").cause
        == "multi-line"
    )


def test_a_ranked_file_gives_its_rank(engine):
    call = Call("file_search", {"query": "retry wait", "limit": 1, "mode": "keyword"})
    assert "it ranks 1" in why(engine, call, "lib/net.py").sentence
    assert why(engine, call, "dist/pack/out.js").cause == "ignored"
    crowded = Call("file_search", {"query": "retry wait lamp", "limit": 1, "mode": "keyword"})
    causes = {explained(engine, crowded, path).cause for path in ("lib/net.py", "shared/notes.md")}
    assert causes == {None, "rank"}


NOTEBOOK = '{\n "source": [\n  "import pandas\\n",\n  "caf\\u00e9 = 1"\n ]\n}\n'


@pytest.mark.parametrize(
    ("call", "target", "content", "cause"),
    [
        (grep("define MAX"), "a.h:1", "#define\tMAX 1\n", "encoding"),
        (grep("Timeout = 30"), "a.go:1", "Timeout    = 30\n", "encoding"),
        (grep("process"), "a.py:1", "pro\u0441ess()\n", "encoding"),
        (grep("apiKey"), "a.md:1", "api\u200bKey\n", "encoding"),
        (grep("can't connect"), "a.js:1", "fail('can\\'t connect')\n", "encoding"),
        (grep("ERROR: disk"), "a.log:1", "\x1b[31mERROR\x1b[0m: disk\n", "encoding"),
        (grep("^import pandas$"), "a.ipynb:3", NOTEBOOK, "encoding"),
        (grep("café"), "a.ipynb:4", NOTEBOOK, "encoding"),
        (grep("open the file"), "a.py:1", 'fail("cannot open "\n     "the file")\n', "multi-line"),
        (grep(r"$config\["), "a.php:1", "$config['a'] = 1;\n", "dialect"),
        (grep("pay(user)|refund"), "a.py:1", "pay(user)\n", "dialect"),
        (grep("user?.name|refund"), "a.ts:1", "user?.name\n", "dialect"),
        (grep("/fee/gi"), "a.ts:1", "fee\n", "dialect"),
        (grep("O'Brien"), "a.sql:1", "values ('O''Brien')\n", "encoding"),
        (grep("owns the buffer"), "a.rs:1", "//! It owns\n//! the buffer\n", "multi-line"),
        (grep("install -y curl"), "a.sh:1", "apt install -y \\\n  curl\n", "multi-line"),
        (grep("don't push to main"), "a.md:1", "don’t push\nto main\n", "multi-line"),
        (shell("grep -x done a.txt"), "a.txt:1", "done\r\n", "line-ending"),
        (shell("sed -n 2p a.csv"), "a.csv:2", "head\rtotal\rend\r", "line-ending"),
        (shell("cat readme.md"), "README.md:1", "hello\n", "case"),
        (shell("rg --files -g '*.@(sql|py)'"), "a.sql", "", "glob"),
    ],
)
def test_what_nearly_matches_is_explained_and_has_a_remedy(tree, call, target, content, cause):
    engine = Engine(tree({target.partition(":")[0]: content}))
    if cause == "case" and engine.roots.ignores_case:
        pytest.skip("this disk finds a file in any letter case")
    explanation = explained(engine, call, target)
    assert explanation.cause == cause
    assert explanation.remedy


def test_a_russian_word_is_no_lookalike_of_a_latin_one(tree):
    engine = Engine(tree({"a.md": "\u0441\u043e\u0440\n"}))
    assert why(engine, grep("cop"), "a.md:1").cause == "no-match"


def test_what_git_skips_is_not_put_down_to_the_harness(tree):
    root = tree({"lib/a.c": "fee\n", "lib/.git/HEAD": "ref: refs/heads/main\n"}, git=True)
    (root / "new.c").write_text("fee\n")
    nested, untracked = (
        why(Engine(root), shell("git grep fee"), path) for path in ("lib/a.c:1", "new.c:1")
    )
    assert (nested.cause, untracked.cause) == ("excluded", "excluded")
    assert nested.sentence.startswith("lib/a.c:1 is in a submodule")
    assert untracked.sentence.startswith("git does not track new.c:1")


def test_without_ripgrep_our_own_remedy_does_not_need_it(tree, tmp_path, monkeypatch):
    root = tree({".gitignore": "dist/\n", "dist/out.js": "retry()\n"}, git=True)
    for name in ("git", "grep"):
        (tmp_path / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path))
    remedy = why(Engine(root), Call("grep", {"pattern": "retry"}), "dist/out.js:1").remedy
    assert remedy.args["command"] == "grep -rnE retry dist/out.js"
