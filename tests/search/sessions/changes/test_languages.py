"""One story in each language: `payBill` changes, and one caller in another file is left."""

from typing import NamedTuple

import pytest


class Story(NamedTuple):
    path: str
    definition: str
    user: str
    """The file whose last line calls it."""
    use: str
    parameter: tuple[str, str]
    """The edit that gives it a second parameter."""
    error: str
    """How the language's own tool reports that line."""


STORIES = {
    "python": Story(
        "shop/bills.py",
        "def payBill(bill):\n    return 1\n",
        "jobs/run.py",
        "from shop import bills\nbills.payBill(1)",
        ("(bill)", "(bill, tip)"),
        'Traceback (most recent call last):\n  File "/srv/shop/jobs/run.py", line 2, in <module>\n',
    ),
    "javascript": Story(
        "shop/bills.js",
        "export function payBill(bill) {\n  return 1\n}\n",
        "jobs/run.js",
        "import * as bills from '../shop/bills.js'\nbills.payBill(1)",
        ("(bill)", "(bill, tip)"),
        "TypeError: no\n    at file:///srv/shop/jobs/run.js:2:7\n",
    ),
    "typescript": Story(
        "shop/bills.ts",
        "export const payBill = (bill: number) => {\n  return 1\n}\n",
        "jobs/run.ts",
        "import * as all from '../shop/bills'\nall.payBill(1)",
        ("number)", "number, tip: number)"),
        "jobs/run.ts(2,5): error TS2554: Expected 2 arguments, but got 1.\n",
    ),
    "go": Story(
        "shop/bills.go",
        "package shop\nfunc payBill(bill int) int {\n\treturn 1\n}\n",
        "shop/run.go",
        "package shop\nvar paid = payBill(1)",
        ("bill int", "bill, tip int"),
        "# shop\n./run.go:2:20: not enough arguments in call to payBill\n",
    ),
    "rust": Story(
        "src/bills.rs",
        "pub fn payBill(bill: u8) -> u8 {\n    return 1\n}\n",
        "src/run.rs",
        "use crate::bills;\nfn run() { bills::payBill(1); }",
        ("bill: u8", "bill: u8, tip: u8"),
        "error[E0061]: this function takes 2 arguments\n --> src/run.rs:2:12\n",
    ),
    "java": Story(
        "src/shop/Bills.java",
        "class Bills {\n  int payBill(int bill) {\n    return 1;\n  }\n}\n",
        "src/jobs/Run.java",
        "import shop.Bills;\nclass Run { void run(Bills b) { b.payBill(1); } }",
        ("int bill", "int bill, int tip"),
        "[ERROR] /srv/shop/src/jobs/Run.java:[2,34] method cannot be applied to given types\n",
    ),
    "c#": Story(
        "Shop/Bills.cs",
        "class Bills {\n  public int payBill(int bill) {\n    return 1;\n  }\n}\n",
        "Jobs/Run.cs",
        "using Shop;\nclass Run { void Go(Bills b) { b.payBill(1); } }",
        ("int bill", "int bill, int tip"),
        "/srv/shop/Jobs/Run.cs(2,34): error CS7036: Falta um argumento [/srv/shop/a.csproj]\n",
    ),
    "c": Story(
        "shop/bills.c",
        "int payBill(int bill) {\n  return 1;\n}\n",
        "jobs/run.c",
        '#include "bills.h"\nint run(void) { return payBill(1); }',
        ("int bill", "int bill, int tip"),
        "jobs/run.c:2:24: error: too few arguments to function 'payBill'\n",
    ),
    "c++": Story(
        "shop/bills.hpp",
        "class Bills {\n  int payBill(int bill) {\n    return 1;\n  }\n};\n",
        "jobs/run.cpp",
        '#include "bills.hpp"\nint run(Bills *b) { return b->payBill(1); }',
        ("int bill", "int bill, int tip"),
        "jobs\\run.cpp(2): error C2660: function does not take 1 arguments\n",
    ),
    "ruby": Story(
        "lib/bills.rb",
        "class Bills\n  def payBill(bill)\n    return 1\n  end\nend\n",
        "jobs/run.rb",
        "require 'bills'\nBills.new.payBill 1",
        ("(bill)", "(bill, tip)"),
        "lib/bills.rb:2:in `payBill': no (ArgumentError)\n\tfrom jobs/run.rb:2:in `<main>'\n",
    ),
}


@pytest.fixture(params=STORIES)
def story(request):
    return STORIES[request.param]


@pytest.fixture
def agent(coder, story):
    return coder({story.path: story.definition, story.user: story.use + "\n"})


def test_a_rename_leaves_the_caller_behind(agent, story):
    audit = agent.edits(story.path, "payBill", "settleBill").says("Done.").audit()
    (reviewed,) = audit.changes
    assert (reviewed.change.kind, reviewed.change.renamed_to) == ("removed", "settleBill")
    assert (reviewed.uses, reviewed.uses_seen) == (1, 0)
    assert [(f.kind, f.target) for f in audit.findings] == [("left-behind", f"{story.user}:2")]


def test_a_new_parameter_is_foreseen_and_then_tied_to_the_build(agent, story):
    (place,) = agent.edits(story.path, *story.parameter).audit().to_check
    assert (place.path, place.line, place.seen, place.is_broken) == (story.user, 2, "never", True)
    (finding,) = agent.builds(story.error, exit_code=0).findings("left-behind")
    assert (finding.target, finding.call, finding.related_call) == (f"{story.user}:2", 1, 2)


def test_a_caller_that_was_mended_first_is_not_left(agent, story):
    old = story.use.rpartition("\n")[2]
    agent.edits(story.user, old, old.replace("1", "1, 2")).edits(story.path, *story.parameter)
    audit = agent.audit()
    (reviewed,) = (each for each in audit.changes if each.change.name == "payBill")
    assert (reviewed.uses, reviewed.uses_seen, audit.to_check) == (1, 1, [])


def test_a_new_body_breaks_nothing_for_certain(agent, story):
    audit = agent.edits(story.path, "return 1", "return 2").says("Done.").audit()
    assert [(p.change.kind, p.is_broken) for p in audit.to_check] == [("body", False)]
    assert not audit.findings
