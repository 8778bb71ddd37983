import pytest

BILLS = "def pay_bill(bill):\n    return 1\n"
USER = "import bills\nbills.pay_bill(1)\n"
HELPED = "def _rate():\n    return 1\ndef pay_bill(bill):\n    return _rate()\n"


def counts(agent):
    return [(each.uses, each.uses_seen) for each in agent.audit().changes]


def test_a_function_that_calls_itself_is_not_its_own_use(coder):
    code = "def pay_bill(bill):\n    pay_bill(1)\n    pay_bill(2)\n"
    assert counts(coder({"bills.py": code}).edits("bills.py", "(2)", "(3)")) == [(0, 0)]


def test_but_a_method_of_that_name_in_another_file_may_use_it(coder):
    wrapper = "import bills\ndef pay_bill():\n    bills.pay_bill(1)\n    bills.pay_bill(2)\n"
    agent = coder({"bills.py": BILLS, "a.py": wrapper}).edits("bills.py", "1", "2")
    assert agent.to_check() == ["a.py:3", "a.py:4"]
    audit = agent.edits("a.py", "bills.pay_bill(2)", "pass").audit()
    assert [each.uses for each in audit.changes if each.change.path == "bills.py"] == [2]


def test_a_use_that_it_edited_in_the_same_file_counts(coder):
    agent = coder({"bills.py": BILLS + "pay_bill(7)\n"}).edits("bills.py", "1", "2")
    assert counts(agent.edits("bills.py", "pay_bill(7)", "pay_bill(8)")) == [(1, 1)]


def test_a_use_that_it_left_in_an_edited_file_counts_once(coder):
    agent = coder({"bills.py": BILLS, "a.py": USER, "b.py": USER}).edits("bills.py", "1", "2")
    assert counts(agent.edits("a.py", "(1)", "(2)").writes("b.py", USER + "run()"))[0][0] == 2


def test_a_use_that_it_removed_in_an_earlier_turn_does_not_count(coder):
    agent = coder({"bills.py": BILLS, "a.py": USER}).writes("a.py", "\n").hears("Next.")
    assert counts(agent.edits("bills.py", "1", "2")) == [(0, 0)]


@pytest.mark.parametrize(
    ("edit", "path", "text", "expected"),
    [
        (("pay_bill", "x"), "a.md", "pay_bill", ["a.md:1"]),
        (("(bill)", "()"), "a.py", USER, ["a.py:2"]),
        (("(bill)", "(bill: int)"), "a.py", USER, []),
    ],
    ids=["old name", "old arguments", "sound"],
)
def test_a_use_written_after_the_change_is_listed_if_wrong(coder, edit, path, text, expected):
    agent = coder({"bills.py": BILLS}).edits("bills.py", *edit)
    assert agent.writes(path, text).to_check() == expected


@pytest.mark.parametrize("edit", [("1", "2"), ("(bill)", "(bill: int)")], ids=["body", "type"])
def test_a_use_written_just_before_the_change_is_listed(coder, edit):
    agent = coder({"bills.py": BILLS}).writes("a.py", USER).edits("bills.py", *edit)
    assert agent.to_check() == ["a.py:2"]


def test_a_call_that_fits_only_the_new_signature_needs_no_check(coder):
    assert (
        coder({"bills.py": BILLS, "a.py": USER.replace("1", "")})
        .edits("bills.py", "(bill)", "()")
        .to_check()
        == []
    )


def test_a_change_in_a_test_is_listed_only_with_a_use_to_check(coder):
    agent = coder({"test_a.py": BILLS + "def test_it():\n    pay_bill(7)\n"})
    assert agent.edits("test_a.py", "7", "8").deeds() == []
    assert agent.edits("test_a.py", "pay_bill", "x").deeds() == ["renamed pay_bill to x"]


def test_each_test_of_a_caller_is_listed_once_unless_it_is_new(coder):
    files = {"bills.py": HELPED, "test_a.py": USER + USER, "a.py": USER}
    agent = coder(files).edits("bills.py", "1", "2").writes("test_b.py", USER)
    assert agent.to_check() == ["test_a.py:2", "bills.py:4"]


def test_callers_are_not_traced_for_a_new_signature_or_within_tests(coder):
    files = {"bills.py": HELPED, "test_a.py": USER}
    files |= {"tests/aids.py": HELPED, "test_b.py": USER.replace("bills", "aids")}
    agent = coder(files).edits("bills.py", "_rate()", "_rate(a)").edits("tests/aids.py", "1", "2")
    assert agent.to_check() == ["bills.py:4", "tests/aids.py:4"]


def test_a_direct_use_comes_before_one_that_it_wrote_or_that_is_indirect(coder):
    files = {"bills.py": HELPED, "test_a.py": USER, "test_z.py": USER.replace("pay_bill", "_rate")}
    agent = coder(files).reads("test_z.py").edits("bills.py", "1", "2")
    assert agent.to_check() == ["test_z.py:2", "test_a.py:2", "bills.py:4"]


def test_a_use_that_it_wrote_comes_after_one_that_it_did_not(coder):
    agent = coder({"bills.py": BILLS, "z.py": USER}).writes("a.py", USER + USER)
    assert agent.edits("bills.py", "1", "2").to_check() == ["z.py:2", "a.py:2", "a.py:4"]


def test_broken_code_comes_before_unbuilt_code_and_then_documents(coder):
    files = {"bills.py": BILLS + "def total(a): pass\n", "a.md": "pay_bill pay_bill"}
    agent = coder(files | {"b.py": "import bills\nbills.total(1)", "c.py": USER})
    agent.edits("bills.py", "pay_bill", "x").edits("bills.py", "(a)", "(a: int)")
    assert agent.to_check() == ["c.py:2", "b.py:2", "a.md:1"]


def test_a_line_that_it_edited_counts_though_another_file_has_the_same(coder):
    agent = coder({"bills.py": BILLS, "a.py": USER, "b.py": USER}).edits("bills.py", "1", "2")
    assert counts(agent.edits("a.py", "bills.pay_bill(1)", "")) == [(2, 1)]


def test_a_line_counts_as_seen_if_it_was_when_it_was_edited(coder):
    agent = coder({"bills.py": BILLS, "a.py": USER + "run()\n"}).edits("bills.py", "1", "2")
    agent.does("echo >> a.py").reads("a.py").does("sed -i.bak 2d a.py && rm a.py.bak")
    assert counts(agent) == [(1, 1)]


def test_a_test_of_a_caller_is_not_called_broken(coder):
    audit = coder({"bills.py": HELPED, "test_a.py": USER}).edits("bills.py", "1", "2").audit()
    assert [place.is_broken for place in audit.to_check] == [False, False]


def test_a_type_with_a_new_field_is_not_traced_to_the_tests_of_its_builders(coder):
    code = "class Cart:\n    a = 1\ndef pay_bill(bill):\n    return Cart()\n"
    agent = coder({"bills.py": code, "test_a.py": USER}).edits("bills.py", "1", "1\n    b = 2")
    assert agent.to_check() == ["bills.py:5"]
