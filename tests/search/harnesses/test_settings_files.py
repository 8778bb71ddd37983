"""Each expected reply here is what the real harness answered under the same settings."""

import json

import pytest

from grepglass.search.engine import Engine
from grepglass.search.errors import ErrorKind
from grepglass.search.explain import find_blind_spots, find_near_misses, why
from grepglass.search.model import Call, Cause

from support.replies import Agent
from support.trees import Link, numbered

WORD = "needle\n"
CLAUDE = ".claude/settings.json"


@pytest.fixture
def agent(tree):
    def start(profile, files):
        as_text = {
            name: json.dumps(body, indent=1) if isinstance(body, dict) else body
            for name, body in files.items()
        }
        return Agent(profile, tree(as_text, git=True))

    return start


def denying(*rules):
    return {CLAUDE: {"permissions": {"deny": list(rules)}}}


def paths(reply):
    return sorted(row.path for row in reply.results)


def rules(reply):
    return [(group.cause, str(group.rule), group.count) for group in reply.groups]


def test_a_denied_file_is_hidden_from_grep_and_glob_under_its_rule(agent):
    claude = agent("claude-code", {"billing/rates.py": WORD} | denying("Read(./billing/**)"))
    for reply in (claude("Grep", pattern="needle"), claude("Glob", pattern="*.py")):
        assert reply.text == "No files found"
        assert rules(reply) == [(Cause.EXCLUDED, f"{CLAUDE}:4 Read(./billing/**)", 1)]


@pytest.mark.parametrize(
    ("rule", "path", "is_read", "is_searched"),
    [
        ("./a/**", "x/a/f.py", False, False),
        ("/a/**", "a/f.py", False, False),
        ("/a/**", "x/a/f.py", True, True),
        ("a/*", "x/a/f.py", True, False),
        ("./case/**", "Case/f.py", False, False),
        ("*.pem", "x/k.pem", False, False),
        ("{f,g}.py", "f.py", True, True),
        ("~/elsewhere/**", "elsewhere/f.py", True, True),
    ],
)
def test_which_paths_a_rule_covers(agent, rule, path, is_read, is_searched):
    claude = agent("claude-code", {path: WORD} | denying(f"Read({rule})"))
    assert (claude("Read", file_path=path).error is None) == is_read
    assert bool(claude("Grep", pattern="needle").shown) == is_searched


def test_a_rule_may_give_an_absolute_path(agent, tmp_path):
    claude = agent("claude-code", {"a/f.py": WORD} | denying(f"Read(/{tmp_path}/project/a/**)"))
    assert claude("Grep", pattern="needle").hidden == {Cause.EXCLUDED: 1}


def test_a_call_that_names_a_denied_path_is_refused(agent):
    files = {"a/f.py": WORD * 2, "link.py": Link("a/f.py")}
    claude = agent("claude-code", files | denying("Read(./a/**)"))
    refusals = [
        (claude("Glob", pattern="a/*.py"), f"Permission to read {claude.root}/a has"),
        (claude("Read", file_path="a/f.py"), "<tool_use_error>File is in a directory that is"),
        (claude("Read", file_path="link.py"), f"Permission to read {claude.root}/link.py has"),
        (claude("Bash", command="ls | cat a/*.py"), "Permission to use Bash with command cat a/*"),
        (claude("Bash", command="cd a && cat f.py"), f"cat from '{claude.root}/a/f.py' was"),
    ]
    for reply, start in refusals:
        assert reply.text.startswith(start)
        assert list(reply.hidden) == [Cause.EXCLUDED]
        assert claude.parse_reply(reply).failed
    # The refused `cd` did not move the shell, and a walk is not stopped.
    assert paths(claude("Bash", command="grep -rl needle .")) == ["a/f.py"]


def test_a_rule_may_deny_a_tool_or_a_command(agent):
    claude = agent("claude-code", {"a.py": WORD} | denying("Grep", "Bash(grep:*)", "Bash(rm *)"))
    assert "Grep is disabled for this session" in claude("Grep", pattern="needle").text
    assert claude("Bash", command="grep needle a.py").error.kind is ErrorKind.REFUSED
    assert claude("Bash", command="cat a.py").text == "needle"
    assert [rule.pattern for rule in claude.engine.profile.applied] == ["Grep", "Bash(grep:*)"]
    explanation = why(claude.engine, Call("Grep", {"pattern": "needle"}), "a.py:1")
    assert explanation.sentence == f"A deny rule stopped the call ({CLAUDE}:4 Grep)."
    assert explanation.remedy is None


def test_no_remedy_gets_round_a_deny_rule(agent):
    files = {"key.pem": WORD, ".env": WORD, ".gitignore": ".env\n"}
    engine = agent("claude-code", files | denying("Read(*.pem)", "Read(.env)")).engine
    denied = why(engine, Call("Grep", {"pattern": "needle"}), "key.pem:1")
    assert (
        denied.sentence == f"A deny rule keeps key.pem:1 from the agent ({CLAUDE}:4 Read(*.pem))."
    )
    shell = engine.using("claude-code.shell-search")
    ignored = why(shell, Call("Bash", {"command": "grep -rn needle ."}), ".env:1")
    assert ignored.cause is Cause.IGNORED
    assert ignored.sentence.endswith(f"since {CLAUDE}:5 Read(.env) denies this file.")
    assert (denied.remedy, ignored.remedy) == (None, None)


def test_no_near_miss_gets_round_a_deny_rule(agent):
    claude = agent("claude-code", {"key.pem": "NEEDLE\n"} | denying("Read(*.pem)"))
    assert not find_near_misses(claude.engine, claude("Bash", command="grep -rn needle ."))
    hidden = find_near_misses(claude.engine, claude("Grep", pattern="NEEDLE"))
    assert hidden.sentence == f"0 matches; 1 denied by {CLAUDE}:4 Read(*.pem)"


def test_blind_spots_name_the_deny_rule(agent):
    files = {"a.py": WORD * 9, "billing/rates.py": WORD} | denying("Read(./billing/**)")
    profiles = ["claude-code", "claude-code.shell-search"]
    with_grep, in_shell = find_blind_spots(agent("default", files).engine, profiles)
    assert [each.rule.location for each in with_grep.unsearched] == [f"{CLAUDE}:4"]
    assert [(each.path, each.rule.location) for each in in_shell.refused] == [
        ("billing/rates.py", f"{CLAUDE}:4")
    ]


def test_settings_are_read_again_for_each_call(agent):
    claude = agent("claude-code", {"a.py": WORD} | denying("Read(a.py)"))
    assert claude("Grep", pattern="needle").shown == 0
    (claude.root / CLAUDE).unlink()
    assert claude("Grep", pattern="needle").shown == 1


def test_the_users_own_settings_do_not_apply_outside_an_audit(agent, home):
    (home / ".claude").mkdir()
    (home / CLAUDE).write_text('{"permissions": {"deny": ["Read(a.py)"]}}')
    assert agent("claude-code", {"a.py": WORD})("Grep", pattern="needle").shown == 1


SEARCHES = {
    CLAUDE: ("claude-code", "Grep", {"pattern": "needle"}),
    ".gemini/settings.json": ("gemini-cli", "grep_search", {"pattern": "needle"}),
    ".codex/config.toml": ("codex", "exec_command", {"cmd": "grep needle a.py"}),
    "opencode.json": ("opencode", "grep", {"pattern": "needle"}),
}


@pytest.mark.parametrize(
    ("name", "text", "notice"),
    [
        (CLAUDE, "{\n// a comment\n}", " was not applied: line 2 is not valid JSON (Expecting"),
        (CLAUDE, '{"env": []}', " was not applied: env is not an object"),
        (CLAUDE, '{"permissions": {"deny": "Grep"}}', " was not applied: permissions.deny is not"),
        (CLAUDE, "[" * 100_000, " was not applied: it is nested too deeply"),
        (CLAUDE, " " * 4_000_000 + "{}", " was not applied: it has over 4,000,000 characters"),
        (CLAUDE, '{\n"bashOutputMaxChars": "5"}', ":2 bashOutputMaxChars is not a whole number"),
        (".gemini/settings.json", "/*\n*/\n{]", " was not applied: line 3 is not valid JSON"),
        (".gemini/settings.json", "[1]", " was not applied: it is not an object"),
        (".gemini/settings.json", '{"tools": {"useRipgrep": 0}}', ":1 useRipgrep is not true or"),
        (".codex/config.toml", "a = 1\nb =\n", " was not applied: Invalid value (at line 2"),
        ("opencode.json", '{"permission": ["deny"]}', ":1 permission is not an object"),
    ],
    ids=lambda text: text[:30],
)
def test_a_reply_names_the_settings_that_were_not_applied_and_why(agent, name, text, notice):
    profile, tool, args = SEARCHES[name]
    reply = agent(profile, {"a.py": WORD, name: text})(tool, **args)
    assert reply.shown == 1
    assert [flag.message for flag in reply.flags if flag.message.startswith(name + notice)]


def test_settings_in_utf16_apply(agent):
    text = json.dumps({"permissions": {"deny": ["Read(a.py)"]}}).encode("utf-16")
    assert agent("claude-code", {"a.py": WORD, CLAUDE: text})("Grep", pattern="needle").shown == 0


@pytest.mark.parametrize("prefix", ["X=1", "timeout 10", "env X=1", "command"])
@pytest.mark.parametrize("rule", ["Bash(head:*)", "Read(a.py)"])
def test_a_deny_rule_sees_through_a_wrapper(agent, prefix, rule):
    command = f"{prefix} head a.py"
    reply = agent("claude-code", {"a.py": WORD} | denying(rule))("Bash", command=command)
    assert reply.text == f"Permission to use Bash with command {command} has been denied."


def test_a_deny_rule_may_name_the_wrapper_itself(agent):
    claude = agent("claude-code", {"a.py": WORD} | denying("Bash(env:*)"))
    assert claude("Bash", command="env X=1 head a.py").error.kind is ErrorKind.REFUSED
    assert claude("Bash", command="head a.py").shown == 1


def test_ugrep_ignores_the_locale_and_a_wrapper_runs_the_systems_grep(agent):
    claude = agent("claude-code.shell-search", {"a.txt": "café\n"})
    assert claude("Bash", command="LC_ALL=C grep '^caf.$' a.txt").text == "café"
    assert claude("Bash", command="env LC_ALL=C grep '^caf.$' a.txt").text == "Exit code 1"


def test_a_byte_order_mark_and_crlf_change_nothing(agent):
    text = '\ufeff{"permissions":\r\n{"deny": ["Read(a.py)"]}}\r\n'
    reply = agent("claude-code", {"a.py": WORD, CLAUDE: text})("Grep", pattern="needle")
    assert rules(reply) == [(Cause.EXCLUDED, f"{CLAUDE}:2 Read(a.py)", 1)]


def test_the_local_file_moves_claudes_caps_and_scope(agent):
    env = {
        "BASH_MAX_OUTPUT_LENGTH": "100",
        "CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS": 100,
        "CLAUDE_CODE_GLOB_HIDDEN": "false",
        "API_KEY": "not ours to show",
    }
    local = ".claude/settings.local.json"
    files = {CLAUDE: {"env": {"BASH_MAX_OUTPUT_LENGTH": "20000"}}, local: {"env": env}}
    claude = agent("claude-code", files | {"a.txt": numbered("line {}", 200), ".d/b.txt": WORD})
    replies = [
        claude("Bash", command="cat a.txt"),
        claude("Read", file_path="a.txt"),
        claude("Glob", pattern="*.txt"),
    ]
    assert [group.label for reply in replies for group in reply.groups] == [
        f"past the cap set by {local}:3 BASH_MAX_OUTPUT_LENGTH=100",
        f"past the cap set by {local}:4 CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS=100",
        f"in dotfiles, by {local}:5 CLAUDE_CODE_GLOB_HIDDEN=false",
    ]
    assert len(claude.engine.profile.applied) == 3


def test_a_custom_profile_outranks_a_setting(agent, tmp_path):
    custom = tmp_path / "wide.toml"
    custom.write_text('extends = "claude-code"\n[shell]\noutput_limit = 9000\n')
    files = {"a.txt": numbered("line {}", 200), CLAUDE: {"env": {"BASH_MAX_OUTPUT_LENGTH": "100"}}}
    assert agent(str(custom), files)("Bash", command="cat a.txt").shown == 200


@pytest.mark.ripgrep
@pytest.mark.parametrize(("builtin", "by_grep"), [("1", ["v/b.py"]), ("0", ["a.py"])])
def test_only_an_installed_ripgrep_reads_the_config(agent, builtin, by_grep):
    env = {"RIPGREP_CONFIG_PATH": "rgrc", "USE_BUILTIN_RIPGREP": builtin}
    config = "# Ours.\n--smart-case\n--glob=!v/\n--colors=line:none\n"
    files = {"a.py": "NEEDLE\n", "v/b.py": WORD, "rgrc": config, CLAUDE: {"env": env}}
    claude = agent("claude-code", files)
    assert paths(claude("Grep", pattern="needle")) == by_grep
    in_shell = claude("Bash", command="rg -l needle")
    assert paths(in_shell) == ["a.py"]
    assert rules(in_shell) == [(Cause.EXCLUDED, "rgrc:3 --glob=!v/", 1)]
    assert paths(claude("Bash", command="rg --no-config -l needle")) == ["v/b.py"]


def test_a_ripgrep_config_runs_no_program(agent):
    env = {"RIPGREP_CONFIG_PATH": "rgrc", "USE_BUILTIN_RIPGREP": "0"}
    claude = agent("claude-code", {"a.py": WORD, "rgrc": "--pre=./x\n", CLAUDE: {"env": env}})
    for reply in (claude("Grep", pattern="needle"), claude("Bash", command="rg needle")):
        assert reply.text.endswith("--pre in the ripgrep config is not modelled")


def test_claudes_built_in_ripgrep_matches_a_dollar_before_a_crlf(agent):
    claude = agent("claude-code", {"a.txt": "foo\r\n"})
    assert claude("Grep", pattern="foo$", output_mode="content").text == "a.txt:1:foo"
    assert claude("Grep", pattern=r"foo\r$").shown == 1
    assert claude("Grep", pattern=r"fo[o$]$").shown == 1


GEMINI_FILES = dict.fromkeys(("a.py", "ignored.py", "back.py", "own.py", "custom.py"), WORD) | {
    ".gitignore": "ignored.py\nback.py\n",
    ".geminiignore": "!back.py\nown.py\n",
    "more.ignore": "custom.py\n",
}


@pytest.mark.parametrize(
    ("filtering", "by_grep", "by_glob"),
    [
        ({}, "a custom", "a back custom"),
        ({"respectGitIgnore": False}, "a back custom ignored", "a back custom ignored"),
        ({"respectGeminiIgnore": False}, "a custom own", "a custom own"),
        ({"customIgnoreFilePaths": ["more.ignore", "../outside"]}, "a", "a back custom"),
    ],
)
def test_geminis_file_filtering(agent, filtering, by_grep, by_glob):
    text = "// Ours.\n" + json.dumps({"context": {"fileFiltering": filtering}})
    gemini = agent("gemini-cli", GEMINI_FILES | {".gemini/settings.json": text})
    assert paths(gemini("grep_search", pattern="needle")) == [f"{n}.py" for n in by_grep.split()]
    assert paths(gemini("glob", pattern="*.py")) == [f"{n}.py" for n in by_glob.split()]


def test_gemini_can_do_without_ripgrep(agent):
    gemini = agent("gemini-cli", {".gemini/settings.json": {"tools": {"useRipgrep": False}}})
    assert gemini("grep_search", pattern="needle").backend.name.startswith("git grep")


@pytest.mark.parametrize(
    ("profile", "name", "text", "call", "rule"),
    [
        (
            "gemini-cli",
            ".gemini/settings.json",
            '{"tools": {"truncateToolOutputThreshold": 300}}',
            Call("run_shell_command", {"command": "cat a.txt"}),
            ".gemini/settings.json:1 truncateToolOutputThreshold=300",
        ),
        (
            "codex",
            ".codex/config.toml",
            "# Ours.\ntool_output_token_limit = 100\n",
            Call("exec_command", {"cmd": "cat a.txt"}),
            ".codex/config.toml:2 tool_output_token_limit=100",
        ),
        (
            "opencode",
            "opencode.jsonc",
            '{"tool_output": {"max_lines": 3, /* Ours. */},}',
            Call("bash", {"command": "cat a.txt"}),
            "opencode.jsonc:1 max_lines=3",
        ),
    ],
)
def test_a_limit_on_output_is_named_as_the_cap(tree, profile, name, text, call, rule):
    engine = Engine(tree({"a.txt": numbered("line {}", 200), name: text}), profile=profile)
    explanation = why(engine, call, "a.txt:100")
    assert explanation.sentence == f"a.txt:100 comes past the cap set by {rule}."
    assert explanation.remedy


def test_opencodes_rule_on_a_path_stops_only_its_reader(agent):
    permission = {"read": {"a/*": "deny", "a/open.py": "allow"}, "bash": {"grep *": "deny"}}
    config = {"permission": permission, "tools": {"glob": False}}
    opencode = agent("opencode", {"a/f.py": WORD, "a/open.py": WORD, "opencode.json": config})
    refused = opencode("read", filePath="a/f.py")
    assert rules(refused) == [(Cause.EXCLUDED, "opencode.json:4 read a/*: deny", 1)]
    assert opencode.parse_reply(refused).failed
    assert opencode("read", filePath="a/open.py").shown == 1
    assert opencode("grep", pattern="needle").shown == 2
    assert opencode("bash", command="ls | grep a").error.kind is ErrorKind.REFUSED
    assert "unavailable tool 'glob'" in opencode("glob", pattern="*").text
