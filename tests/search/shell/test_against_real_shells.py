"""Every line here is given to real bash or zsh too, and must print the same there."""

import os
import shutil
import subprocess

import pytest

from grepglass.search.pipeline.behaviour import ShellDialect

from support.shell import replayed
from support.trees import Link, numbered, write_tree

FILES = {
    ".gitignore": "out/\n*.tmp\n",
    ".secret": "apple hidden\n",
    "a.txt": "apple one\nbanana\n\nApple two apple\ncherry\ndate\nelder\nfig apple\n",
    "b.txt": "no newline apple",
    "blank.txt": "",
    "crlf.txt": "apple\r\npear\r\n",
    "latin.txt": b"apple ok\napple caf\xe9\napple again\n",
    "blob.bin": b"\0\1apple\n",
    "late.dat": b"apple early\n" + b"filler\n" * 30_000 + b"\0apple late\n",
    "two words.txt": "apple space\n",
    "é.txt": "apple é\n",
    "x.tmp": "apple ignored\n",
    "out/made.js": "apple made\n",
    "lib/c.py": "def apple():\n    return 1\n\n\ndef pear():\n    return apple()\n",
    "lib/deep/d.py": "  apple = 3\n",
    "lib/.dot.py": "apple\n",
    "long.txt": numbered("row {}", 9000),
    "alias.txt": Link("a.txt"),
    "shortcut": Link("lib/deep"),
}

LISTS = r"""
echo a 'b  c' "d\"e" f\ g $'h\ti' "" x{1,2}{a,b} {1..3} {a} a#b "$" # comment
echo -n a; echo -e 'b\nc'; echo -- -n
printf '%s\n' a b; printf 'plain\n'; printf -- '--- %s %s 5%%\n' x
echo *.txt lib/*/*.py .s* nothing* '*.txt' [ab].txt l*/ lib/[!c]* [ a]
true && echo y || echo n; false && echo y || echo n; false; echo "status $?"
cd lib && pwd && cat deep/d.py; cd ..; pwd
(cd lib; ls); ls lib/deep
cd nowhere || echo gone
cd a.txt
cd shortcut && cd .. && ls -d lib
cd lib && cat gone c.py 2>/dev/null | head -1
{ cat b.txt; cat a.txt; } | head -2
for f in a.txt lib/*.py; do echo "== $f"; head -1 "$f"; done
[ -f a.txt ] && echo file; test -d a.txt || echo no
echo one; exit 3; echo two
bash -c 'cat a.txt | head -2'
cat gone 2>&1 | cat -n
cat gone a.txt >/dev/null 2>&1
cat gone a.txt 2>&1 >/dev/null
cat 2>/dev/null gone a.txt
head -2 < a.txt; wc -l < a.txt
cat < gone
cat gone a.txt |& head -2
if [ -f a.txt ]; then head -1 a.txt; else echo no; fi; if false; then echo a; fi
if [ ! -s blank.txt ] && grep -q zebra a.txt; then echo a; elif test -r lib; then echo b; fi
if false; then echo a; elif false; then echo b; else cat gone; fi 2>/dev/null | wc -l
if exit 3; then echo a; fi; echo b
f=a.txt; DIR='two words.txt' && none= && head -1 $f "$DIR"; p=$f*{a,b}; echo "$p" "$none"
f=a; (f=b); f=c | true; echo $f
cat -A crlf.txt; cat -v latin.txt; cat b.txt | cat -E
sed -n '2,3{p}' a.txt; sed -n '/cherry/{p;}' a.txt
ls *.txt | xargs -d '\n' grep -c apple
ls lib/*.py | xargs sed -n 1,2p; find lib -type f -readable -not -executable | sort
"""
CONDITIONS = r"""
[[ -f a.txt && ! -d a.txt ]] && echo y; [[ -e gone || -s blank.txt ]] || echo n
f='two words.txt'; [[ -f $f ]] && echo y; [[ $f == "two words.txt" ]]; echo $?; [[ -z $f ]]
[[ -f *.txt ]]; echo $?; [[ -L alias.txt ]] && [ 2 -lt 10 ] && [ a != b ] && test -n x
if [[ ! -f "two words.txt" || 1 -eq 1 && -d lib ]]; then echo y; fi
set -e; cat b.txt; grep zebra a.txt; echo not reached
set -e; grep zebra a.txt && echo y; grep zebra a.txt || echo n; if false; then :; fi; echo end
set -e; (false; echo inner); echo not reached
set -e; { false && true; }; for f in b.txt gone a.txt; do cat $f; done
set -e; set +e; false; echo $?; set -eu; false | true; echo end
set -euo pipefail; cat gone | wc -l; echo not reached
set -o pipefail; grep zebra a.txt | sort; echo $?; grep apple a.txt | sort | uniq
which cat grep; which no-such-program; echo $?; command -v cat cd; command -v no-such-program
"""
COMMANDS_ON_FILES = r"""
find lib -name '*.py' -exec grep -Hn apple {} \; | sort
find lib -name '*.py' -exec grep -n apple {} + | sort; find lib -type f -exec grep zebra {} +
find lib -name c.py -print -exec head -1 {} ';'; find lib -name none -exec cat {} +
find . -maxdepth 1 -name '*.txt' -exec grep -q banana {} \; -print
find lib -name d.py -o -name c.py -exec wc -l {} \;
find lib -exec grep -n apple {} \;
find . -name '*.txt' -exec grep -c apple {} \;; find lib -type f -exec grep -L pear {} \;
find lib -type f -exec grep -A1 apple {} \;; find . -name '*.bin' -exec grep apple {} \;
find gone lib/deep -type f -exec sed -n 1p {} \;
ls b.txt | xargs -I{} sh -c 'echo "== {}"; cat {}'
awk 'NR>=2 && NR<=4' a.txt; awk 'NR==3,NR==5 {print}' a.txt; awk 'NR>6{print $0}' a.txt
awk 'NR==1' b.txt; awk 'NR<2 || (NR>=7 && NR<9) || NR==8' a.txt; awk 'NR==7,NR==2' a.txt
awk 'NR>=5000 && NR<=5001 {print NR": "$0}' long.txt; awk 'NR==2 {print NR, $0}' a.txt
cat a.txt | awk 'NR>=2&&NR<=3 { printf "%4d\t%s\n", NR, $0 }'
awk '/^def /,/return/' lib/c.py; awk '/apple/,/one/ {print NR":"$0}' a.txt
git show HEAD:a.txt | sed -n 2,3p; git show HEAD:lib/c.py HEAD:old.txt | tail -2
cd lib && git show HEAD:./deep/d.py && git -C deep show HEAD:b.txt
git show HEAD:gone
git show HEAD:a.txt HEAD:long.txt
"""
ONLY_IN_ZSH = r"""
grep -rn apple --include=*.py lib 2>/dev/null | head -3; echo $?
ls *.none 2>/dev/null || echo failed; { ls *.none; echo on; } 2>/dev/null; cat b.txt | grep x *.none
echo before; echo *.none; echo not reached
for f in *.none; do echo $f; done; echo not reached
(echo *.none; echo inner); echo outer
echo **/*.py; echo lib/**/ **/d.py lib/**; grep -c apple lib/**/*.py
echo ===; echo not reached
ls a[; echo on
echo 'a\tb'; echo -E 'a\tb'; echo - a; echo ---
f='two words.txt'; cat $f; g='*.txt'; echo $g
echo a | cd lib; pwd; echo {,a} b
which cd
bash -c 'echo *.none lib/**/*.py'
"""
READS = r"""
cat a.txt b.txt a.txt
cat -n b.txt a.txt
cat gone 'no such' lib a.txt
cat latin.txt blob.bin crlf.txt blank.txt
nl a.txt; nl -ba b.txt; nl -ba -w3 -s': ' a.txt
nl -ba long.txt | sed -n '4000,4003p'
head a.txt b.txt gone lib
head -3 a.txt; head -n 0 a.txt; head -n -6 a.txt; head -c 13 a.txt; head -c -50 a.txt
head -q -n1 a.txt b.txt
tail -2 long.txt; tail -n +8998 long.txt; tail -c 12 a.txt; tail -n 0 a.txt; tail -n1 a.txt b.txt
cat long.txt b.txt a.txt | tail -n 9
cat b.txt long.txt | tail -n +5000 | head -2
sed -n 2,4p a.txt; sed -n '1p;7,$p' a.txt; sed -n '$p' a.txt; sed -n 5,2p a.txt
sed -n '2,+1p' a.txt
sed -n -e 1,3p -e 2,4p a.txt
sed -n '1,2p' b.txt a.txt gone
sed -n 1p b.txt a.txt
sed -n '/newline/p' b.txt a.txt | head -1
sed -n '5000,5002p;8000p' long.txt
sed -n '/def pear/,/^$/p' lib/c.py; sed -n '/apple/p' a.txt; sed -n '/cherry/,+1p' a.txt
sed 2q a.txt; sed -n '2,3p;3q' a.txt
sed -n 1p lib out
sed 's/apple/[&]/g; s#one#1#' a.txt b.txt
sed -E 's/(a/b/' a.txt
wc -l a.txt b.txt gone; wc a.txt; cat a.txt | wc; cat a.txt | wc -c; cat long.txt b.txt | wc -l
sort a.txt b.txt; sort -ru a.txt; sort -k2,2n -t ' ' long.txt | tail -1
cut -c1-1 a.txt | sort | uniq -c | sort -rn; cut -d ' ' -f2 a.txt | uniq -d
cat a.txt | tr a-z A-Z; cat a.txt | tr '\n' ' '; cat crlf.txt | tr -d '\r'
"""
LISTINGS = r"""
echo a == 2>/dev/null | wc -c; echo ==; grep -c =~ a.txt
ls; ls -A lib; ls -a lib; ls -1 lib out gone a.txt; ls -d lib; ls -F; ls -R lib; ls -t lib/*.py
ls -la lib; ls -lh a.txt shortcut
ls | grep txt | head -3
find . -name '*.py'; find lib gone -type f; find . -maxdepth 1 -type d | sort
find . -path ./.git -prune -o -type f \( -name '*.js' -o -iname '*.TMP' \) -print
find lib -type f -printf '%s %p\n' | sort -n
find -L shortcut -type f; find lib -newer a.txt -type f
find . -type q
ls *.txt | xargs -I{} grep -Hc apple {}; ls a.txt b.txt crlf.txt | xargs -n2 head -1
find lib -name '*.py' | sort | xargs grep -n apple
find . -name '*.txt' -print0 | xargs -0 grep -c apple
find lib -name '*.py' | xargs wc -l; find . -name none | xargs grep apple
git ls-files; git ls-files '*.py' | head -1; git ls-files -o --exclude-standard; git -C lib ls-files
"""
GREPS = r"""
grep -rn apple . --exclude=late.dat --exclude-dir=.git
grep -r apple lib out; grep -r apple lib/; cd lib && grep -r apple
grep -Rn 'apple =' .
grep -n apple a.txt; grep apple a.txt b.txt a.txt; grep -H apple b.txt; grep -h apple a.txt b.txt
grep apple lib gone a.txt; grep -s apple gone; grep -q apple a.txt gone
grep -rniw --include='*.py' --include=a.txt APPLE .
grep -rl apple --exclude-dir={.git,lib} .; grep -rIl apple --exclude-dir=.git --exclude=late.dat .
grep -c apple a.txt blank.txt blob.bin; grep -L apple a.txt long.txt
grep -n -A1 -B1 apple a.txt lib/c.py; grep -2 date a.txt; grep -m1 -n apple a.txt latin.txt
grep -on 'a[pn]*' a.txt; grep -v apple a.txt; grep -x banana a.txt; grep -e date -e fig a.txt
grep 'date\|fig' a.txt; grep 'date|fig' a.txt; egrep 'date|fig' a.txt; grep -F '()' lib/c.py
grep -P '\d' lib/deep/d.py
grep -E '(' a.txt
grep -c apple . a.txt; grep -L apple lib blank.txt; grep -o 'x*' a.txt
grep --nonsense apple a.txt
grep -n apple late.dat; grep -a apple blob.bin latin.txt
cat a.txt | grep -n -C1 -i apple; cat a.txt | grep -c apple; cat a.txt | grep -vc a
cat a.txt | grep -m1 apple; cat a.txt | grep zzz
cat long.txt | grep 99 | head -3; cat long.txt | grep -A1 'row 2000$'; cat a.txt | grep -o 'pp.'
git grep -n apple; git grep -l apple -- '*.py' ':!lib/deep'; git grep -c -i apple lib
git grep -n -C1 pear
cd lib/deep && git grep -n apple .. ../../a.txt; git grep -c apple -- :/; git ls-files .. :/a.txt
git grep zzz; git grep --untracked -n space; cd lib && git grep -h apple
git grep -E 'a('
git grep -n only HEAD; git grep apple HEAD -- lib '*.txt' | head -4; git grep zzz HEAD
git grep -c apple HEAD; git grep -lI apple HEAD; git grep -h -a -I apple HEAD; git grep 'a\(' HEAD
cd lib && git grep -n -A1 -i APPLE HEAD . ../a.txt | grep -v deep
git grep -a -I apple; git grep -I -a -c apple blob.bin
git -c core.quotepath=off ls-files; git -c core.quotePath=false grep é; git ls-files | xargs grep é
echo '"two words.txt"' two\\ words.txt "'a.txt'" | xargs head -1
git grep -B2 -C1 pear; git grep -L -l pear
"""
RIPGREPS = r"""
rg --sort path -n apple; rg --sortr path -l apple; rg --sort path -c apple
rg apple | sort; rg -uu apple -g '!.git' | sort; rg -uuu --sort path apple -g '!.git' -g '!late.dat'
rg --sort path apple . out; rg --sort path apple lib ./lib/deep
rg -n apple a.txt; rg -H apple b.txt; rg -I --sort path apple lib; rg apple blob.bin
rg -j1 apple a.txt blob.bin b.txt
rg --sort-files --no-mmap --glob-case-insensitive -g '*.PY' apple
rg -rn apple a.txt; rg -o -n 'a[pn]+' a.txt; rg -o 'a(pp)' -r '$1' a.txt; rg --column apple a.txt
rg -M 10 -n apple a.txt; rg -M 10 --max-columns-preview -C1 apple a.txt; rg --trim apple lib/deep
rg --sort path -n -C1 apple a.txt lib; rg --sort path --heading -n -A1 apple lib a.txt
rg --sort path --color always -n -B1 apple lib; rg --color=always -l apple lib/deep
rg -S apple a.txt; rg -S Apple a.txt; rg -is apple a.txt; rg -w app a.txt; rg -v apple a.txt
rg -F '()' lib/c.py
rg -e date -e fig a.txt; rg -m1 apple a.txt; rg -U 'one\nban' a.txt; rg -q apple
rg --crlf 'apple$' crlf.txt
rg --sort path -t py apple; rg --sort path -T py -l apple; rg --sort path --iglob '*.PY' apple
rg --sort path -L apple -g '*.py'
rg --files --sort path; rg --files --hidden -g '*.py' | sort; rg --files | rg '\.py$' | sort
rg --files --max-depth 1 lib
rg --sort path --files-without-match apple lib long.txt
rg -n -m1 -A4 apple a.txt
rg apple gone
rg apple gone lib/deep
rg --files gone
rg -g '*.none' apple
rg -t nonsense apple
rg '(' a.txt
rg --include='*.py' apple
rg -E 'a|b' a.txt
rg -E latin1 -n café latin.txt; rg -E latin1 -o caf. latin.txt
rg row | wc -l; rg -n row | tail -2; rg -n row | sed -n 7000,7001p
rg -l0 --sort path apple lib | xargs -0 rg --sort path -c apple
rg --count-matches -i apple a.txt; rg --count-matches --sort path p lib; rg -co p a.txt
rg --count-matches -m1 p a.txt; rg --count-matches zebra a.txt; cat a.txt | rg --count-matches p
timeout 10 rg -n apple a.txt; env X=1 rg -c apple a.txt; LC_ALL=C rg -l '^apple .$'
rg --count-matches -v apple a.txt; rg --count-matches -c p a.txt; rg -cU 'e\nb' a.txt
cat a.txt | rg -n apple; cat a.txt | rg -c zzz; cat a.txt | rg '('
"""
PREFIXES = r"""
timeout 10 grep -n apple a.txt; env X=1 timeout 1.5m cat b.txt; /usr/bin/env ls lib
x=1; x=2 grep -c apple a.txt; echo $x; cat a.txt | timeout 5 head -1; timeout 5 cat gone
GIT_PAGER=cat git grep -n pear; timeout 9 git ls-files lib; LC_ALL=C.UTF-8 grep -c '^apple .$' *.txt
LC_ALL=C grep -n apple latin.txt blob.bin; LC_ALL=C grep -l '[^ -~]' a.txt latin.txt crlf.txt
LC_ALL=C grep -rl '^apple ..$' .; LC_ALL=C grep -rli 'apple É'; env LC_ALL=POSIX grep -rwl caf
cat é.txt | LC_ALL=C grep -c '^apple .$'; cat é.txt | LC_ALL=C grep -o ' .' | wc -c
LC_ALL=C sort a.txt; cat é.txt | LC_ALL=C sed 's/[^ -~]/?/g'; cat é.txt | LC_ALL=C tr a-z A-Z
LC_ALL=C sed -n '/caf.$/p' latin.txt
"""
SEVERAL_LINES = [
    "echo a \\\n  b\n\n# note\necho c &&\n  echo d |\n  cat",
    "echo a\ncd gone\nls *.none",
]


def _lines(*blocks):
    return [line for block in blocks for line in block.strip().split("\n")]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = write_tree(tmp_path_factory.mktemp("shell") / "project", FILES, git=True)
    tracked = ["a.txt", "b.txt", "blob.bin", "é.txt", "lib", "alias.txt"]
    (root / "old.txt").write_text("only in the commit\n")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", "add", "old.txt", *tracked], cwd=root, check=True)
    subprocess.run(["git", *author, "commit", "-qm", "Start"], cwd=root, check=True)
    subprocess.run(["git", "rm", "-q", "old.txt"], cwd=root, check=True)
    return root


def assert_same_as(real_shell, root, command, **settings):
    env = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "LC_ALL": "C.UTF-8"}
    real = subprocess.run(
        [*real_shell, command], cwd=root, env=env, stdin=subprocess.DEVNULL, capture_output=True
    )
    reply, output = replayed(root, command, **settings)
    assert output, reply.text
    assert output.stdout.plain == real.stdout.decode(errors="replace")
    assert output.stderr.plain == real.stderr.decode(errors="replace")
    assert output.status == real.returncode
    assert "the output cut" not in [str(group.rule) for group in reply.groups or ()]


@pytest.mark.parametrize(
    "command",
    [
        *_lines(LISTS, CONDITIONS, COMMANDS_ON_FILES, READS, LISTINGS, GREPS, PREFIXES),
        *SEVERAL_LINES,
        *(pytest.param(line, marks=pytest.mark.ripgrep) for line in _lines(RIPGREPS)),
    ],
)
def test_a_line_prints_what_bash_prints(root, command):
    assert_same_as(["bash", "-c"], root, command, name="bash: line 1")


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
@pytest.mark.parametrize(
    "command", [*_lines(LISTS, CONDITIONS, PREFIXES, ONLY_IN_ZSH), *SEVERAL_LINES]
)
def test_a_line_prints_what_zsh_prints(root, command):
    assert_same_as(["zsh", "-fc"], root, command, dialect=ShellDialect.ZSH)
