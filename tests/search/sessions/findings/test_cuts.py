"""What a note says of a cut reply, and when a cut or a trap gets none."""

import os

import pytest

from grepglass.search.logs.session import Attachment, AttachmentKind, Spill
from grepglass.search.sessions.findings.cuts import cap_kind, is_own_limit

from support.logs import CWD, START
from support.sessions import Agent
from support.trees import numbered

pytestmark = pytest.mark.ripgrep

FILES = {"a.py": numbered("hit({})", 6), "b.py": "hit(7)\n", "c.py": "other\n"}
HEAD = "rg -n --sort path hit . | head -3"
SPILL = Spill("/tmp/out-1.txt", lambda: None)


@pytest.fixture
def root(tree):
    return tree(FILES)


def notes(agent):
    return agent.says("Done.").audit().findings


LIMITS = {
    "no limit": (lambda a: a.greps("hit"), False),
    "a limit that was reached": (lambda a: a.greps("hit", limit=3), True),
    "a limit that was not reached": (lambda a: a.greps("hit", limit=50), False),
    "head": (lambda a: a.runs(HEAD), True),
    "a command with no limit": (lambda a: a.runs("rg -n hit ."), False),
    "head, and then a notice": (lambda a: a.runs(HEAD, notice="[Truncated]"), False),
    "head, and then a spill": (lambda a: a.runs(HEAD, spill=SPILL), False),
}


@pytest.mark.parametrize(("play", "expected"), LIMITS.values(), ids=LIMITS)
def test_whose_limit_it_was(root, play, expected):
    (call,) = play(Agent(root, "claude-code")).audit_of_log().calls
    assert is_own_limit(call) == expected


@pytest.mark.parametrize("search", ["grep -n other c.py", "grep -l other c.py", "find c.py"])
def test_a_range_read_beside_a_search_is_not_a_cut_search(root, search):
    audit = Agent(root, "claude-code").runs(f"{search}; head -2 a.py").says("Done.").audit()
    assert (audit.verified, audit.findings) == (1, ())
    assert not audit.seen.hidden_matches


def test_a_cut_reply_that_cannot_be_parsed_or_verified_gets_no_count(root):
    agent = Agent(root, "claude-code")
    agent.runs("cat c.py; grep -rh hit . | head -3", "a\nb\nc\nd\n", notice="[Truncated]")
    assert [note.gist for note in notes(agent)] == ["was cut"]


def test_a_cut_search_beside_a_read_counts_only_its_matches(root):
    (note,) = notes(Agent(root, "claude-code").runs(f"sed -n 1,2p a.py; {HEAD}"))
    assert note.gist == "showed 3 of its 7 matches"


def test_a_cut_of_the_read_beside_a_search_is_flagged(tree):
    root = tree({"long.py": numbered("filler " * 10 + "{}", 3000), "c.py": "another line\n"})
    audit = Agent(root, "codex").runs("grep -n other c.py; cat long.py").audit()
    reply = audit.open_call(audit.calls[0]).reply
    assert (reply.shown, reply.total) == (1, 1)
    cut = 3000 - sum(row.context for row in reply.rows)
    assert [flag.message for flag in reply.flags] == [f"{cut:,} lines of its other output cut"]


@pytest.mark.parametrize(("notice", "kind"), [("[Truncated]", "capped"), (None, "silent-cap")])
def test_a_cap_is_silent_without_a_notice(root, notice, kind):
    (call,) = Agent(root).runs("rg -n hit .", notice=notice).audit_of_log().calls
    assert cap_kind(call) == kind


class TestTheSentence:
    def test_it_has_the_share_the_limit_and_an_example(self, root):
        (note,) = notes(Agent(root).runs(HEAD))
        assert note.sentence == (
            "The search showed 3 of its 7 matches, by its own limit, and the agent went on without"
            " the rest. One that it never saw is a.py:4."
        )
        assert (note.excerpt, note.evidence) == ("hit(4)", "log")
        assert str(note.rule) == "head -n 3"

    def test_it_says_if_thread_order_chose_the_results(self, root):
        (note,) = notes(Agent(root).runs("rg -n hit . | head -3"))
        assert note.sentence.endswith("Thread order chose what it got.")

    def test_a_total_from_files_that_have_changed_is_rough(self, root):
        agent = Agent(root).runs(HEAD)
        os.utime(root / "b.py", (START + 60,) * 2)
        assert [note.gist for note in notes(agent)] == ["showed 3 of about 7 matches"]

    def test_a_replay_that_disagrees_gives_a_rough_total_and_no_example(self, root):
        reply = "./a.py:1:hit(1)\n./a.py:2:hit(two)\n./a.py:3:hit(3)\n"
        (note,) = notes(Agent(root).runs(HEAD, reply, notice="[Truncated]"))
        assert (note.gist.split()[:4], note.target) == (["showed", "3", "of", "about"], None)

    @pytest.mark.parametrize(
        ("reply", "total", "gist"),
        [
            ("a.py:1:hit(1)\na.py:2:hit(2)\n", 9, "showed 2 of its 9 matches"),
            ("a.py:1:hit(1)\na.py:2:hit(2)\n", 2, "stopped at 2 matches"),
            ("a.py:1:hit(1)\na.py-2-other\n", 9, "stopped at 1 match"),
        ],
    )
    def test_the_harnesss_total_is_of_lines(self, root, reply, total, gist):
        agent = Agent(root).runs("rg -n -A1 hit .", reply, notice="[Truncated]", total=total)
        (note,) = agent.says("Done.").audit_of_log().findings
        assert (note.gist, note.evidence) == (gist, "log")

    @pytest.mark.parametrize(("flag", "noun"), [("-l", "files"), ("-N", "matches")])
    def test_the_log_alone_shows_what_was_counted(self, root, flag, noun):
        agent = Agent(root).runs(f"rg {flag} 'hit.[17]' .", notice="[Truncated]").says("Done.")
        assert [note.gist for note in agent.audit_of_log().findings] == [f"stopped at 2 {noun}"]


def test_a_reply_that_fills_a_silent_cap_rests_on_the_log(tree):
    (note,) = notes(Agent(tree({"a.py": numbered("hit {}", 60)}), "hermes").greps("hit"))
    assert (note.kind, note.evidence) == ("silent-cap", "log")


def test_a_reply_that_fills_a_cap_which_would_have_said_so_was_not_cut(tree):
    agent = Agent(tree({"a.py": numbered("hit {}", 250)}), "claude-code").greps("hit")
    assert agent.says("Done.").audit_of_log().findings == ()


@pytest.mark.parametrize(
    ("then", "is_cleared"),
    [
        ("rg -n 'hit.1' .", True),
        ("rg -n other .", False),
        ("find . -name 'hit*'", False),
        ("cat c.py", False),
    ],
)
def test_only_a_grep_for_the_same_name_follows_up_a_grep(root, then, is_cleared):
    assert len(notes(Agent(root).runs(HEAD).runs(then))) == (not is_cleared)


def test_a_read_does_not_follow_up_a_listing(root):
    agent = Agent(root).runs("rg --files --sort path | head -1").reads("c.py")
    assert [note.target for note in notes(agent)] == ["b.py"]


def test_another_file_is_not_the_spill_file(root):
    agent = Agent(root).runs(HEAD, spill=SPILL).runs("tail /tmp/out-2.txt", "x\n")
    assert [note.call for note in notes(agent)] == [1]


def test_the_example_is_a_line_that_the_cap_hid(tree):
    root = tree({".ignore": "a.py\n", "a.py": "hit\n", "b.py": numbered("hit({})", 4)})
    assert [note.target for note in notes(Agent(root).runs(HEAD))] == ["b.py:4"]


def test_files_that_a_rule_hid_do_not_crowd_out_the_example(tree):
    hidden = {f".a{n}.py": "hit\n" for n in range(15)}
    root = tree(hidden | {"notes.md": numbered("hit({})", 4)})
    assert [note.target for note in notes(Agent(root).runs(HEAD))] == ["notes.md:4"]


@pytest.mark.parametrize(("path", "count"), [("long.py", 0), ("c.py", 1)])
def test_only_a_search_of_that_file_follows_up_a_cut_read(tree, path, count):
    root = tree({"long.py": numbered("# {}", 2010), "c.py": "# 7\n"})
    gists = [note.gist for note in notes(Agent(root).reads("long.py").greps("^# 7$", path=path))]
    assert gists == ["showed lines 1-2000 of 2,010 in long.py"] * count


def test_a_cut_read_of_several_files_has_no_one_place_to_go_on_from(root):
    agent = Agent(root).runs("cat -n a.py; cat -n b.py", notice="[Truncated]")
    assert agent.says("Done.").audit_of_log().findings == ()


class TestTraps:
    @pytest.fixture
    def agent(self, root):
        return Agent(root, "qwen-code")

    @pytest.mark.parametrize(
        ("look", "offset", "count"),
        [("hit.3", 3, 1), ("hit.3", 2, 0), ("hit.3", 4, 0), ("hit.7", 1, 0)],
    )
    def test_a_read_is_off_by_one_only_just_past_a_match(self, agent, look, offset, count):
        agent.greps(look).calls(
            "read_file", {"file_path": f"{agent.root}/a.py", "offset": offset, "limit": 1}
        )
        kinds = [(note.kind, note.related_call) for note in agent.audit_of_log().findings]
        assert kinds == [("off-by-one", 1)] * count

    def test_a_read_of_other_lines_does_not_make_up_for_it(self, agent):
        agent.greps("hit.3").reads("a.py", offset=4, limit=1).reads("c.py")
        assert [note.kind for note in agent.audit_of_log().findings] == ["off-by-one"]

    def test_a_hit_from_the_shell_does_not_pass_for_a_read(self, agent):
        assert agent.runs("grep -n hit a.py").writes("a.py").audit_of_log().findings == ()

    def test_a_second_edit_of_a_file_that_it_wrote_is_not_blind(self, agent):
        agent.writes("a.py", FILES["a.py"]).greps("hit.3").writes("a.py")
        assert agent.audit_of_log().findings == ()

    def test_a_read_through_the_shell_counts_from_one(self, root):
        agent = Agent(root, "qwen-code").greps("hit.3").runs("sed -n 4,5p a.py")
        assert agent.audit_of_log().findings == ()

    def test_a_line_that_a_read_showed_is_no_match(self, agent):
        agent.reads("a.py", limit=3).reads("a.py", offset=4, limit=1)
        assert agent.audit_of_log().findings == ()

    def test_a_file_that_the_user_attached_is_not_edited_blind(self, agent):
        agent.events.append(Attachment(AttachmentKind.FILE, FILES["a.py"], f"{CWD}/a.py"))
        assert agent.greps("hit.3").writes("a.py").audit_of_log().findings == ()


class TestACutThatReplayCannotCount:
    def test_a_reply_that_cannot_be_parsed_is_only_said_to_be_cut(self, root):
        facts = {"notice": "[Truncated]", "is_reworded": True}
        agent = Agent(root, "claude-code").greps("hit", limit=3, facts=facts).says("Done.")
        assert [note.gist for note in agent.audit_of_log().findings] == ["was cut"]

    @pytest.mark.parametrize("command", ["rg -n hit $(cat list)", "rg -n hit b.py"])
    def test_the_harnesss_own_total_is_exact(self, root, command):
        agent = Agent(root).runs(command, "b.py:1:hit(8)\n", notice="[Truncated]", total=9)
        assert [note.gist for note in notes(agent)] == ["showed 1 of its 9 matches"]
