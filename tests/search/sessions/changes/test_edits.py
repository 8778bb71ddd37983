import pytest

from grepglass.search.sessions.changes.change import Use

PAY = "def pay(a):\n    return 1\n"
TAX = PAY.replace("pay", "tax")
METHOD = "class {}:\n    def pay(self):\n        return 1\n".format
INIT = "class Cart:\n    def __init__(self):\n        pass\n    def stop(self): pass\n"
GO = "package a\nfunc Pay() {\n}\nfunc Tax() {\n}\n"
SPACE = "namespace Shop.Bills;\n"


def a(*edits):
    return [{"a.py": edit} for edit in edits]


CASES = {
    "two renamed at once": (
        {"a.py": PAY + TAX},
        a((PAY + TAX).replace("pay", "give").replace("tax", "levy")),
        ["renamed pay to give", "renamed tax to levy"],
    ),
    "renamed and lower down": ({"a.py": PAY}, a("\n" + TAX), ["renamed pay to tax"]),
    "either could be it": (
        {"a.py": PAY},
        a("\n" + TAX + PAY.replace("pay", "give")),
        ["removed pay"],
    ),
    "copied then changed": (
        {"a.py": PAY},
        a(PAY.replace("1", "2") + TAX),
        ["changed the body of pay"],
    ),
    "put back": ({"a.py": PAY}, a("\n", PAY), []),
    "file put back": ({"a.py": PAY}, a(None, PAY), []),
    "signature undone": (
        {"a.py": PAY},
        a(("(a)", "()"), ("1", "2"), ("()", "(a)")),
        ["changed the body of pay"],
    ),
    "its own name": ({}, a(PAY, ("(a)", "()"), ("1", "2")), ["changed the signature of pay"]),
    "constructor": ({"a.py": INIT}, a(("    def __init__(self):\n        pass\n", "")), []),
    "constructor's signature": (
        {"a.py": INIT},
        a(("(self)", "(self, a)")),
        ["changed the constructor's signature of Cart"],
    ),
    "still called": ({"a.py": PAY + "pay(1)"}, a((PAY, "")), ["removed pay"]),
    "also imported": (
        {"a.py": "from b import pay\n" + PAY},
        a(("1", "2")),
        ["changed the body of pay"],
    ),
    "namesake elsewhere": ({"a.py": PAY, "b.py": PAY}, a("\n"), ["removed pay"]),
    "namesake changed": (
        {"a.py": PAY, "b.py": PAY},
        [*a("\n"), {"b.py": ("1", "2")}],
        ["removed pay", "changed the body of pay"],
    ),
    "copy withdrawn": ({"a.py": PAY}, [{"b.py": PAY}, {"b.py": "\n"}, *a("\n")], ["removed pay"]),
    "copy beside an edit": (
        {"a.py": PAY},
        [*a(("1", "2")), {"b.py": PAY}],
        ["changed the body of pay"],
    ),
    "not moved to a class": ({"a.py": PAY}, [*a("\n"), {"b.py": METHOD("B")}], ["removed pay"]),
    "not moved to a value": ({"a.py": PAY}, [*a("\n"), {"b.py": "pay = 1"}], ["removed pay"]),
    "one name moved": ({"a.py": PAY + TAX}, [*a(TAX), {"b.py": PAY}], ["moved pay to b.py"]),
    "a file split in two": (
        {"a.py": PAY + TAX},
        [{"a.py": None}, {"b.py": PAY, "c.py": TAX}],
        ["removed a.py"],
    ),
    "half of a file moved": (
        {"a.py": PAY + TAX},
        [{"b.py": PAY}, *a(None)],
        ["removed tax", "moved a.py to b.py"],
    ),
    "go file moved": (
        {"a.go": "package a\nfunc Pay() {}\n"},
        [{"a.go": None, "b/b.go": "package b\nfunc Pay() {}\n"}],
        ["moved Pay to b/b.go", "moved a.go to b/b.go"],
    ),
    "emptied folder": ({"x/a.md": "A"}, [{"x/a.md": None}], ["removed x/a.md", "removed x"]),
    "folder in use": ({"x/a.md": "A", "x/b.md": "B"}, [{"x/a.md": None}], ["removed x/a.md"]),
    "two files of one name": (
        dict.fromkeys(("x/a.md", "x/b.md", "y/a.md", "y/b.md"), "A"),
        [{"x/a.md": None, "y/a.md": None}],
        ["removed x/a.md", "removed y/a.md"],
    ),
    "two bodies": (
        {"a.py": METHOD("A") + METHOD("B")},
        a(("1", "2"), ("1", "2")),
        ["changed the body of A.pay", "changed the body of B.pay"],
    ),
    "two signatures": (
        {"a.py": METHOD("A") + METHOD("B")},
        a(("(self)", "(self, a)"), ("(self)", "(self, a)")),
        ["changed the signature of pay"],
    ),
    "line kept in other class": (
        {"a.py": METHOD("A") + METHOD("B")},
        a(("def pay(self):\n        return 1", "pass")),
        ["removed A.pay"],
    ),
    "removed amid an error": (
        {"a.go": GO},
        [{"a.go": ("func Tax() {\n}", "if {")}],
        ["removed Tax"],
    ),
    "changed amid an error": (
        {"a.py": PAY},
        a(PAY.replace("1", "2") + "x = = 1"),
        ["changed the body of pay"],
    ),
    "class of that name": (
        {"A.cs": "namespace Bills;\n", "B.cs": "class Bills {}"},
        [{"A.cs": "\n"}],
        ["removed Bills"],
    ),
    "namespace still there": ({"A.cs": SPACE, "B.cs": SPACE}, [{"A.cs": "\n"}], []),
}


@pytest.mark.parametrize("case", CASES)
def test_what_some_edits_add_up_to(history, case):
    files, steps, deeds = CASES[case]
    assert [change.deed for change in history(files, *steps).changes()] == deeds


@pytest.mark.parametrize(
    ("new", "typed", "deeds"),
    [
        ("\n", "", []),
        ("\n", "def pay", ["removed pay"]),
        (("1", "2"), "", ["changed the body of pay"]),
        (None, "", ["removed pay", "removed a.py"]),
    ],
)
def test_in_a_doubtful_file_a_removal_must_be_spelled_out(history, new, typed, deeds):
    project = history({"a.py": PAY}, *a(new), doubted=["a.py"], typed=typed)
    assert [change.deed for change in project.changes()] == deeds


def test_a_name_that_a_doubtful_file_seems_to_gain_was_not_written_by_the_agent(history):
    assert history({"a.py": PAY}, *a(PAY + TAX), doubted=["a.py"]).edits == []


def test_several_edits_are_measured_from_the_first_version_to_the_last(history):
    steps = a(("(a)", "(a, b)"), ("b)", "b, c)"), ("1", "2"))
    (change,) = history({"a.py": PAY}, *steps).changes()
    (edit,) = change.edits
    assert (list(edit.old[0].arity), list(edit.new[0].arity)) == ([1], [3])
    assert (change.call, change.last_call) == (2, 3)


@pytest.mark.parametrize(
    ("text", "edit", "may_break", "has_new_result"),
    [
        (PAY, ("1", "2"), False, False),
        (PAY, ("pay", "tax"), True, False),
        (PAY, ("(a)", "(a, b=1)"), False, False),
        (PAY, ("(a)", "(a, b)"), True, False),
        (PAY, ("(a)", "(a) -> str"), True, True),
        ("class A:\n    a = 1\n", ("1", "1\n    b = 1"), True, False),
        ("class A:\n    a = 1\n", ("A", "A(B)"), True, True),
        ("def pay(): pass\n", ("def pay(): pass", "pay = 1"), True, False),
        ("pay = 1\n", ("pay = 1", "def pay(): pass"), True, False),
    ],
)
def test_which_changes_may_break_a_caller(history, text, edit, may_break, has_new_result):
    (change,) = history({"a.py": text}, *a(edit)).changes()
    assert (change.may_break_callers, change.has_new_result) == (may_break, has_new_result)


def test_a_new_base_class_is_not_a_new_member(history):
    (change,) = history({"a.py": "class A: pass"}, *a(("A", "A(B)"))).changes()
    assert not change.has_new_members


@pytest.mark.parametrize(
    ("edit", "path", "code", "is_certain", "last_pass", "is_broken", "is_ruled_out"),
    [
        (("Pay", "X"), "b.go", "Pay()", True, 2, True, True),
        (("Pay", "X"), "b.go", "Pay()", True, 0, True, False),
        (("Pay", "X"), "b.go", "Pay", True, 0, True, False),
        (("Pay", "X"), "b.go", "Pay()", False, 2, False, True),
        (("Pay", "X"), "b.go", '"Pay"', True, 2, False, False),
        (("Pay", "X"), "b_test.go", "Pay()", True, 2, True, False),
        (("Pay", "X"), "b.py", "Pay()", True, 2, True, False),
        (("()", "(a int)"), "b.go", "Pay()", True, 2, True, True),
        (("()", "(a int)"), "b.go", "Pay()", False, 2, False, False),
        (("()", "(a int)"), "b.go", "Pay(1)", True, 2, False, False),
        (("()", "(a int)"), "b.go", "Pay", True, 2, False, False),
    ],
)
def test_a_use_is_broken_unless_a_compiler_has_since_taken_it(
    history, edit, path, code, is_certain, last_pass, is_broken, is_ruled_out
):
    text = f"a = {code}" if path.endswith(".py") else f"package a\nvar a = {code}\n"
    project = history({"a.go": GO, path: text}, {"a.go": edit})
    (change,), (reference,) = project.changes(), project.source(path, 2).references("Pay")
    use = Use(path, reference, code, is_certain)
    assert use.is_broken_by(change) == is_broken
    assert use.is_ruled_out(change, last_pass) == is_ruled_out


def test_only_a_file_that_the_call_removed_is_gone(history):
    project = history({"x/a.md": "A", "x/b.md": "B"}, {"x/a.md": None})
    assert [edit.path for edit in project.edits] == ["x/a.md"]


def test_a_removal_that_was_undone_unseen_is_no_change(history):
    project = history({"a.py": PAY}, *a("\n", PAY.replace("1", "2")), doubted=["a.py"], typed="pay")
    project.edits.pop()
    assert project.changes() == []


@pytest.mark.parametrize(("doubted", "knows"), [([], True), (["a.py"], False), (["b.py"], False)])
def test_a_use_is_known_only_if_both_files_are(history, doubted, knows):
    project = history({"a.py": PAY, "b.py": "a.pay()"}, *a(("1", "2")), doubted=doubted)
    use = Use("b.py", project.source("b.py", 2).references("pay")[0], "a.pay()", True)
    assert project.knows(use, project.changes()[0], 2) == knows


@pytest.mark.parametrize("path", ["dist/a.py", "node_modules/a/a.py", "plans/a.md", "a.jsonl"])
def test_output_and_records_are_not_the_agents_work(history, path):
    assert history({path: PAY}, {path: None}).changes() == []


def test_a_local_name_that_a_conflict_exposed_is_not_removed_with_the_conflict(history):
    kept = "func TestTax(t *testing.T) {\n\tcheck(t)\n}\n"
    dropped = "\ttests := []struct {\n\t\tname string\n\t}{}\n\tvar expected int\n"
    conflict = f"package shop\n<<<<<<< HEAD\n{dropped}=======\n>>>>>>> main\n{kept}"
    project = history({"a_test.go": conflict}, {"a_test.go": f"package shop\n{kept}"})
    assert "expected" in [each.name for each in project.source("a_test.go", 1).definitions]
    assert project.changes() == []
