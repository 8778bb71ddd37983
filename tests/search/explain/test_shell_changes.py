"""`why` says what the shell did to a word, and its remedy is the line that was meant."""

import pytest

from grepglass.search import Call, Engine
from grepglass.search.explain import why

from support.trees import numbered

pytestmark = pytest.mark.ripgrep

FILES = {
    "setup.py": "pass\n",
    "app/$id.tsx": "fee\n",
    "app/(shop)/page.tsx": "fee\n",
    "app/[slug]/page.tsx": "fee\n",
    "app/s/page.tsx": "other\n",
    "docs/a.md": "Set `mode` first\ncost $total now\nend\n",
    "docs/My Notes.md": "#include Vec<Fee> ${a.b}\n",
    "docs/form.html": '<input name="email"> can\'t be empty\n',
    "docs/.draft.md": "toll\n",
    "lib/top/b.py": "other\n",
    "lib/pay/deep/c.py": "fee\nimpl Loom\n",
    "lib/rows.txt": numbered("row {}", 50),
}
NOTES = "docs/My Notes.md:1"
FEE = "lib/pay/deep/c.py:1"


@pytest.fixture
def explain(tree):
    root = tree(FILES)

    def explained(line, target, shell=None, **args):
        engine = Engine(root, profile="codex", shell=shell)
        answer = why(engine, Call("exec_command", {"cmd": line, **args}), target)
        assert not answer.remedy or why(engine, answer.remedy, target).seen
        return answer.cause, answer.sentence, answer.remedy and answer.remedy.args["cmd"]

    return explained


@pytest.mark.parametrize(
    ("line", "target", "words", "remedy"),
    [
        ("rg fee app/$id.tsx", "app/$id.tsx:1", "rg received app/.tsx", "rg fee 'app/$id.tsx'"),
        ('cat "app/$id.tsx"', "app/$id.tsx:1", "read $id as a variable", "cat 'app/$id.tsx'"),
        ('rg "t $total n"', "docs/a.md:2", "received 't  n'", "rg -F 't $total n'"),
        ('rg "Set `mode` first"', "docs/a.md:1", "received 'Set  first'", "rg 'Set `mode` first'"),
        ('rg "Set `mode" | head', "docs/a.md:1", "rg never ran", "rg 'Set `mode' | head"),
        ("cat app/(shop)/page.tsx", "app/(shop)/page.tsx", "syntax", "cat 'app/(shop)/page.tsx'"),
        (
            "cat app/[slug]/*",
            "app/[slug]/page.tsx",
            "received app/s/page.tsx",
            r"cat app/\[slug\]/*",
        ),
        ("cd app && ls [slug]", "app/[slug]/page.tsx", "ls received s", "cd app && ls '[slug]'"),
        ("rg fee -g *.py", "lib/pay/deep/c.py:1", "received setup.py", "rg fee -g '*.py'"),
        ("find . -name *.py", "lib/top/b.py", "received setup.py", "find . -name '*.py'"),
        (r"rg \bend\b docs", "docs/a.md:3", "received bendb", r"rg '\bend\b' docs"),
        ("rg toll|end docs", "docs/a.md:3", "no more of it than toll", "rg 'toll|end' docs"),
        ("rg Vec<Fee> docs", NOTES, "as a redirection", "rg 'Vec<Fee>' docs"),
        ("grep -r #include docs", NOTES, "start of a comment", "grep -r '#include' docs"),
        ("cat docs/My Notes.md", NOTES, "received 2 paths", "cat 'docs/My Notes.md'"),
        ('rg -F "${a.b}" docs', NOTES, "for an expansion", "rg -F '${a.b}' docs"),
        ('rg "name="email"" docs', "docs/form.html:1", 'inner "', """rg 'name="email"' docs"""),
        ("rg 'can't be' docs", "docs/form.html:1", "inner '", """rg "can't be" docs"""),
        (r"rg fee lib\pay", FEE, "received libpay", "rg fee lib/pay"),
        ("cd app/(shop) && ls", "app/(shop)/page.tsx", "cd never ran", "cd 'app/(shop)' && ls"),
        ("find lib ( -name c.py )", "lib/pay/deep/c.py", "syntax", "find lib '(' -name c.py ')'"),
        ("find lib -type f -exec cat {} ;", FEE, "no end", r"find lib -type f -exec cat {} \;"),
        ("make && cat app/$id.tsx", "app/$id.tsx", "received app/.tsx", "cat 'app/$id.tsx'"),
    ],
)
def test_a_word_that_bash_changed(explain, line, target, words, remedy):
    cause, sentence, mended = explain(line, target)
    assert (cause, mended) == ("quoting", remedy)
    assert words in sentence


def test_every_changed_word_is_mended_and_a_wanted_glob_is_left(explain):
    line = 'grep "Set `mode` f" d*/a.md app/$id.tsx'
    assert explain(line, "docs/a.md:1")[2] == "grep 'Set `mode` f' d*/a.md 'app/$id.tsx'"


def test_a_line_inside_bash_c_is_mended_in_place(explain):
    cause, _, remedy = explain("bash -lc 'rg FEE lib'", "lib/pay/deep/c.py:1", "zsh")
    assert (cause, remedy) == ("case", "bash -lc 'rg -i FEE lib'")
    assert explain("bash -lc 'cat app/$id.tsx'", "app/$id.tsx:1")[0] == "quoting"


@pytest.mark.parametrize(
    "line",
    ["rg fee -g pay", "rg fee -g 'lib/pay/'", "grep -r fee --include=pay .", "find . -name pay"],
)
def test_a_glob_that_names_only_a_folder(explain, line):
    cause, _, remedy = explain(line, "lib/pay/deep/c.py")
    assert (cause, remedy.split()[0]) == ("glob", line.split()[0])


def test_a_variable_that_was_meant_is_not_blamed(explain):
    cause, sentence, remedy = explain("rg fee $DIR", "lib/pay/deep/c.py:1")
    assert (cause, remedy) == ("error", None)
    assert sentence.startswith("We cannot tell")


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("grep fee lib/**/*.py", "grep -r --include='*.py' fee lib"),
        ("rg fee lib/**/*.py", "rg -g '*.py' fee lib"),
        ("cat lib/**/*.py", "cat lib/pay/deep/c.py lib/top/b.py"),
        ("ls lib/**/*.py | head", "find lib -name '*.py' | head"),
    ],
)
def test_a_double_star_is_one_folder_deep_in_bash_but_not_in_zsh(explain, line, remedy):
    cause, sentence, mended = explain(line, "lib/pay/deep/c.py")
    assert (cause, mended) == ("glob", remedy)
    assert "received lib/top/b.py" in sentence
    assert explain(line, "lib/pay/deep/c.py", "zsh")[0] is None


def test_zsh_stops_at_a_glob_that_matches_nothing(explain):
    line = "grep -r fee --include=*.py . 2>/dev/null"
    assert explain(line, "lib/pay/deep/c.py:1")[0] is None
    cause, sentence, remedy = explain(line, "lib/pay/deep/c.py:1", "zsh")
    assert (cause, remedy) == ("quoting", "grep -r fee --include='*.py' . 2>/dev/null")
    assert "no matches found: --include=*.py" in sentence


def test_a_changed_word_is_not_blamed_if_the_target_matches_all_the_same(explain):
    assert explain('rg "fee|Set `mode`"', "lib/pay/deep/c.py:1")[1].startswith("We cannot tell")
    assert explain('rg "fee|Set `mode` first"', "docs/a.md:1")[0] == "quoting"


def test_zsh_stops_at_a_row_of_equals_signs(explain):
    cause, _, remedy = explain("echo === && rg fee lib", "lib/pay/deep/c.py:1", "zsh")
    assert (cause, remedy) == ("quoting", "echo '===' && rg fee lib")


def test_a_second_pattern_is_told_from_a_wrong_path(explain):
    cause, _, remedy = explain("rg 'struct Loom' 'impl Loom' lib", "lib/pay/deep/c.py:2")
    assert (cause, remedy) == ("arguments", "rg -e 'struct Loom' -e 'impl Loom' lib")
    assert explain("rg toll fee", "lib/pay/deep/c.py:1")[2] == "rg -e toll -e fee"
    assert explain("rg fee libs", "lib/pay/deep/c.py:1")[0] == "error"


def test_a_remedy_starts_from_the_folder_that_the_agent_was_in(explain):
    assert explain("rg fee .", "lib/pay/deep/c.py:1", workdir="docs")[2] == "rg fee .."
    assert explain("cd docs; rg fee", "lib/pay/deep/c.py:1")[2] == "cd docs; rg fee .."


@pytest.mark.parametrize(
    ("line", "target", "cause"),
    [
        (r"find lib -name '*.py' -exec grep -H FEE {} \;", "lib/pay/deep/c.py:1", "case"),
        ("find lib -name '*.PY' -exec grep -H fee {} +", "lib/pay/deep/c.py:1", "case"),
        ("find lib -maxdepth 2 -type f -exec grep -H fee {} +", "lib/pay/deep/c.py:1", "arguments"),
        ("awk 'NR<=10' lib/rows.txt", "lib/rows.txt:30", "cap"),
    ],
)
def test_find_exec_and_awk_have_remedies_of_their_own(explain, line, target, cause):
    found, _, remedy = explain(line, target)
    assert (found, remedy.split()[0]) == (cause, line.split()[0])


@pytest.mark.parametrize(
    ("line", "cause", "words", "remedy"),
    [
        ("rg absent lib && rg fee lib", "arguments", "before its && failed", "rg fee lib"),
        ("set -e; rg absent lib; rg fee lib", "arguments", "under set -e", "rg fee lib"),
        ("rg fee app || rg fee lib", "arguments", "before its || succeeded", "rg fee lib"),
        ("cd lib && [[ -d gone ]] && rg fee .", "arguments", "never ran", "cd lib && rg fee ."),
        ("(cd lib && rg absent . && rg fee .)", "arguments", "its &&", "cd lib && rg fee ."),
        ("if [ -d gone ]; then rg fee lib; fi", "arguments", "its `if`", "rg fee lib"),
        ("rg absent lib && rg FEE lib", "arguments", "never ran", "rg -i FEE lib"),
        ("cd gone && rg fee .", "error", "cd: gone: No such file", "rg fee ."),
    ],
)
def test_a_search_that_never_ran(explain, line, cause, words, remedy):
    found, sentence, mended = explain(line, FEE)
    assert (found, mended) == (cause, remedy)
    assert words in sentence


def test_a_skipped_search_that_would_find_nothing_is_not_blamed(explain):
    assert explain("rg absent lib && rg toll lib", FEE)[0] == "no-match"


def test_one_unmatched_glob_stops_zsh_whatever_the_others_match(explain):
    cause, _, remedy = explain("grep fee lib/**/*.py lib/**/*.pyi", FEE, "zsh")
    assert (cause, remedy) == ("quoting", "grep fee lib/**/*.py")


@pytest.mark.parametrize(
    ("line", "target", "cause", "words"),
    [
        ("grep toll docs/*", "docs/.draft.md:1", "dotfile", "docs/* skips names"),
        ("grep fee lib/*/*.py", FEE, "glob", "that lib/*/*.py expands to"),
        ("grep fee docs/*.md", FEE, "outside-path", "the call searched"),
        ("grep fee 'lib/*/*/*.py'", FEE, "glob", "is in quotes"),
        ("rg fee 'lib/**/*.py'", FEE, "glob", "is in quotes"),
        ("grep -r lib fee", FEE, "arguments", "the pattern first"),
        ("find docs -name '*.md' | xargs grep Vec", NOTES, "arguments", "at each space"),
        ("find . -name '*.{py,md}'", "setup.py", "glob", "braces as plain text"),
        ("find . -regex '.*[.](py|md)'", "setup.py", "dialect", "Emacs"),
        ("find . -path 'lib/*.py'", "lib/top/b.py", "glob", "the whole path"),
        ("find . -name '*.py' -o -name '*.md' -exec grep fee {} +", FEE, "arguments", "last -o"),
    ],
)
def test_a_file_that_never_reached_the_search(explain, line, target, cause, words):
    found, sentence, remedy = explain(line, target)
    assert (found, remedy.split()[0]) == (cause, line.split()[0])
    assert words in sentence


def test_a_wrong_path_is_not_turned_into_a_second_pattern(explain):
    assert explain("grep -r fee lib", FEE, workdir="lib")[2] == "grep -r fee .."
