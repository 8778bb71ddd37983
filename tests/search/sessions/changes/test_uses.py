"""Each row edits the first file. `a.py:1` is a certain use, and `a.py:1?` a possible one."""

import pytest

from grepglass.search.sessions.changes.uses import UseFinder, callers_of, uses_of

BILLS = {"shop/bills.py": "def pay_bill(a):\n    return 1\ndef total(a):\n    return 0\n"}
CLASS = "class Cart:\n    item_count = 0\n    def add_item(self): pass\n    def stop(self): pass\n"
CART = {"shop/cart.py": CLASS}
OTHER_CART = "class Basket:\n    def add_item(self, item): pass\n"
RIVAL = "def pay_bill(a): pass\n"
C = {"a/pay.c": "int pay_bill(int a) { return 1; }\n"}
GO = {"a/a.go": "package a\nfunc (c Card) PayBill(a int) { print(1) }\n"}
PAYER = "package a\ntype Payer interface {\n PayBill(a int)\n}\n"
BASE = {"base.py": "class Base:\n    def pay_bill(self, a):\n        return 1\n"}
CHILD = "class Card({}):\n    def pay_bill(self, {}): pass\n".format
RENAME, WIDEN, REWRITE = ("pay_bill", "x"), ("a)", "a, b)"), ("return 1", "return 2")


def places(project):
    uses = UseFinder(project.changes()[0], project, project.end).all()
    return " ".join(f"{use.path}:{use.line}{'' if use.is_certain else '?'}" for use in uses)


CASES = {
    "code before comment": (BILLS | {"a.py": "bills.pay_bill(1) # pay_bill"}, RENAME, "a.py:1"),
    "far call": (BILLS | {"a.py": "pay_bill(1)"}, RENAME, "a.py:1?"),
    "other language": (BILLS | {"a.js": "bills.pay_bill(1)"}, RENAME, ""),
    "namesake in other language": (
        BILLS | {"a.js": "function pay_bill() {}", "b.md": "pay_bill"},
        RENAME,
        "b.md:1",
    ),
    "compound from package": (BILLS | {"a.py": "from shop import pay_bill"}, RENAME, "a.py:1"),
    "plain from package": (BILLS | {"a.py": "from shop import total"}, ("total", "x"), "a.py:1?"),
    "plain from afar": (BILLS | {"a.py": "import bills\ntotal(1)"}, ("total", "x"), ""),
    "package with namesake": (
        BILLS | {"a.py": "from shop import pay_bill", "old/b.py": RIVAL},
        RENAME,
        "a.py:1?",
    ),
    "equally far": (BILLS | {"a.py": "pay_bill(1)", "old/b.py": RIVAL}, RENAME, ""),
    "equally near": (BILLS | {"a.py": "from shop import pay_bill", "shop/b.py": RIVAL}, RENAME, ""),
    "import and new body": (BILLS | {"a.py": "from bills import pay_bill"}, REWRITE, ""),
    "alias": (BILLS | {"a.py": "from bills import pay_bill as pay\npay(1)"}, WIDEN, "a.py:2"),
    "alias of what is gone": (
        BILLS | {"a.py": "from bills import pay_bill as pay\npay(1)"},
        RENAME,
        "a.py:1",
    ),
    "alias of a namesake": (
        BILLS | {"a.py": "from b import pay_bill as pay\npay(1)", "old/b.py": RIVAL},
        WIDEN,
        "",
    ),
    "alias in an import list": (
        {
            "b.ts": "export function pay(a) {}",
            "a.ts": "import { pay as p } from './b';\np(1); q.p()",
        },
        WIDEN,
        "a.ts:2",
    ),
    "alias in a require": (
        {"b.js": "function pay(a) {}", "a.js": "const { pay: p } = require('./b');\np(1);"},
        WIDEN,
        "a.js:2",
    ),
    "alias in a use": (
        {"src/b.rs": "pub fn pay(a) {}", "src/a.rs": "use crate::b::pay as p;\nfn f() { p(1); }"},
        WIDEN,
        "src/a.rs:2",
    ),
    "mention of its module": (BILLS | {"a.md": "bills.pay_bill"}, RENAME, "a.md:1"),
    "mention of another": (BILLS | {"a.md": "menu.pay_bill"}, RENAME, ""),
    "mention in comment": (BILLS | {"a.py": "# pay_bill"}, RENAME, "a.py:1"),
    "mention in setting": (BILLS | {"a.yml": "run: pay_bill"}, RENAME, "a.yml:1"),
    "mention of plain word": (BILLS | {"shop/a.md": "The total."}, ("total", "x"), ""),
    "mention of method": (CART | {"a.md": "add_item"}, ("add_item", "x"), "a.md:1"),
    "mention of field": (CART | {"a.md": "item_count"}, ("item_count", "x"), ""),
    "mention with type": (CART | {"a.md": "Cart.item_count"}, ("item_count", "x"), "a.md:1"),
    "mention of constant": ({"b.py": "MAX_SUM = 1", "a.md": "MAX_SUM"}, ("MAX", "TOP"), "a.md:1"),
    "far constant": (
        {"b.py": "MAX_SUM = 1", "a.py": "from api import MAX_SUM"},
        ("MAX", "TOP"),
        "a.py:1?",
    ),
    "compound method": (CART | {"a.py": "c.add_item()"}, ("add_item", "x"), "a.py:1"),
    "arguments that only a namesake takes": (
        CART | {"shop/a.py": "c.add_item(1)\nc.add_item()", "shop/b.py": OTHER_CART},
        ("add_item", "x"),
        "shop/a.py:2?",
    ),
    "typed method": (CART | {"a.py": "Cart().stop()"}, ("stop", "x"), "a.py:1"),
    "untyped field": (CART | {"shop/a.py": "c.item_count"}, ("item_count", "x"), "shop/a.py:1?"),
    "method of either": (
        CART | {"shop/b.py": CLASS.replace("Cart", "Bag"), "shop/a.py": "c.add_item()"},
        ("add_item", "x"),
        "shop/a.py:1?",
    ),
    "method far from both": (
        CART | {"shop/b.py": CLASS.replace("Cart", "Bag"), "a.py": "c.add_item()"},
        ("add_item", "x"),
        "",
    ),
    "method of the other": (
        CART | {"shop/b.py": CLASS.replace("Cart", "Bag"), "shop/a.py": "Bag().add_item()"},
        ("add_item", "x"),
        "",
    ),
    "method beside a namesake": (
        {
            "Cart.java": "class Cart { void addItem() {} }",
            "Bag.java": "class Bag { void addItem() {} }",
            "A.java": "class A { void a(Cart c) { c.addItem(); } }",
        },
        ("addItem", "x"),
        "A.java:1?",
    ),
    "import beside a namesake": (
        BILLS | {"a.py": "from shop.bills import pay_bill", "shop/b.py": RIVAL},
        RENAME,
        "a.py:1",
    ),
    "c finds the other": (
        C | {"b/b.c": C["a/pay.c"], "u.c": '#include "pay.h"\nint u = pay_bill(1);'},
        RENAME,
        "",
    ),
    "c still finds it": (
        C | {"b/b.c": C["a/pay.c"], "u.c": '#include "pay.h"\nint u = pay_bill(1);'},
        REWRITE,
        "u.c:2",
    ),
    "header": (C | {"a/pay.h": "int pay_bill(int);"}, RENAME, "a/pay.h:1?"),
    "header of overload": (C | {"a/pay.h": "int pay_bill(int, int);"}, RENAME, ""),
    "header and new body": (C | {"a/pay.h": "int pay_bill(int);"}, REWRITE, ""),
    "through interface": (
        GO | {"a/b.go": PAYER, "a/c.go": "package a\nfunc f(p Payer) { p.PayBill(1) }"},
        ("1", "2"),
        "a/c.go:2?",
    ),
    "override": (BASE | {"a.py": CHILD("Base", "a")}, WIDEN, "a.py:2?"),
    "unrelated class": (BASE | {"a.py": CHILD("Toy", "a") + "class B(Base): pass"}, WIDEN, ""),
    "other signature": (BASE | {"a.py": CHILD("Base", "z")}, WIDEN, ""),
    "override of what is gone": (BASE | {"a.py": CHILD("Base", "a")}, RENAME, ""),
    "python package": (
        {"requirements.txt": "Left-Pad==1\n", "a.py": "import left_pad"},
        ("Left-Pad==1", ""),
        "a.py:1",
    ),
    "package as a value": (
        {
            "requirements.txt": "leftpad==1\n",
            "a.py": "print('leftpad'.strip())\nimport b  # 'leftpad'",
        },
        ("leftpad==1", ""),
        "",
    ),
    "comment before code": (
        BILLS | {"a.py": "run('pay_bill', bills.pay_bill(1))"},
        RENAME,
        "a.py:1",
    ),
    "plain with type": (CART | {"a.md": "Cart.stop"}, ("stop", "x"), "a.md:1"),
    "mention with owner": (
        {"shop.py": CLASS, "a.md": "Cart.add_item"},
        ("add_item", "x"),
        "a.md:1",
    ),
    "header's other line": (
        C | {"a/pay.h": "int pay_bill(int);\nint pay_bill(int, int);"},
        RENAME,
        "a/pay.h:1?",
    ),
    "header is no namesake": (
        C | {"a/pay.h": "int pay_bill(int);", "b.md": "pay_bill"},
        RENAME,
        "a/pay.h:1? b.md:1",
    ),
    "field of a subclass": (
        {"a.py": "class A:\n    max_sum: int = 1\n", "b.py": "class B(A):\n    max_sum: int = 1\n"},
        ("int", "str"),
        "",
    ),
    "plain prefix from afar": (BILLS | {"a.md": "menu.total"}, ("total", "x"), ""),
    "package in a string": (
        {"requirements.txt": "leftpad==1\n", "a.py": "run('leftpad')\nleftpad.a()"},
        ("leftpad==1", ""),
        "",
    ),
    "namespace": (
        {"A.cs": "namespace Bills;", "B.cs": "using Bills;\nclass B { Bills b; }"},
        ("Bills", "Pay"),
        "B.cs:1",
    ),
    "namespace in other language": (
        {"A.cs": "namespace Bills;", "b.py": "import Bills"},
        ("Bills", "Pay"),
        "",
    ),
    "namespace in a comment": (
        {"A.cs": "namespace Shop.Bills;", "B.cs": "// Shop.Bills\nusing Shop.Bills;"},
        ("Bills", "Pay"),
        "B.cs:2",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_uses_of_a_changed_name(history, case):
    files, edit, expected = CASES[case]
    assert places(history(files, {next(iter(files)): edit})) == expected


def test_a_namespace_outlives_the_folder_of_its_name(history):
    code, user = "namespace Shop.Bills;\nclass Tax {}", "using Shop.Bills;"
    moved = {"Shop/Bills/Tax.cs": None, "Shop/money/Tax.cs": code}
    project = history({"Shop/Bills/Tax.cs": code, "B.cs": user}, moved)
    folder = next(each for each in project.changes() if each.title == "Shop/Bills")
    assert UseFinder(folder, project, project.end).all() == []


def test_a_name_that_many_files_hold_counts_only_close_to_its_definition(history):
    files = BILLS | {f"far/{n}.py": "pay_bill(1)" for n in range(61)} | {"a.py": "bills.pay_bill"}
    assert places(history(files, {"shop/bills.py": RENAME})) == "a.py:1"


def test_a_name_that_moved_is_not_missed_by_those_who_import_its_package(history):
    files = BILLS | {"a.py": "from shop import pay_bill"}
    assert places(history(files, {"shop/bills.py": RENAME, "new/b.py": RIVAL})) == ""


PATHS = {
    "longer name": ("a/pay.ts", "b.ts", "import pay from './other'", [], False),
    "part of a name": ("pay.ts", "b.ts", "import pay from './repayment'", [], False),
    "no extension in prose": ("a/pay.ts", "b.ts", "// a/pay", [], False),
    "other language": ("a/pay.ts", "b.py", "import a.pay", ["a/b.md"], False),
    "other extension": ("a/pay.ts", "b.md", "a/pay.css", [], False),
    "bare file name": ("a/pay.ts", "b.md", "pay.ts", [], True),
    "beside another extension": ("a/pay.ts", "b.md", "a/pay.ts", ["a/pay.css"], True),
    "nearer namesake": ("a/pay.ts", "z/b.md", "pay.ts", ["z/pay.ts"], False),
    "settings file": ("My-Conf.toml", "b.md", "My-Conf.toml", [], True),
    "other folder": ("a/pay.ts", "b.md", "z/pay.ts", [], False),
    "relative link": ("a/pay.md", "z/b.md", "./pay.md", [], False),
    "relative import": ("a/pay.ts", "z/b.ts", "import b from './pay'", [], False),
    "folder from the root": ("a/pay/x.md", "z/b.yml", "run: ./a/pay", ["a/y.md"], True),
    "folder as a word": ("pay/x.md", "b.md", "We pay.", [], False),
    "replaced": ("a/pay.js", "b.js", "import a from 'a/pay'", ["a/pay.ts"], False),
    "top module": ("pay.py", "z/b.py", "import pay", [], True),
    "another's module": ("pay.py", "b.py", "import stripe.pay", [], False),
    "longer path": ("a/pay.py", "b.py", "import shop.a.pay", [], True),
    "shorter path": ("src/a/pay.py", "b.py", "import a.pay", [], True),
}


@pytest.mark.parametrize("case", PATHS)
def test_which_paths_name_a_removed_file(history, case):
    gone, user, text, others, counts = PATHS[case]
    project = history(dict.fromkeys([gone, *others], "\n") | {user: text}, {gone: None})
    finders = (UseFinder(change, project, project.end) for change in project.changes())
    assert any(finder.all() for finder in finders) == counts


@pytest.mark.parametrize(
    ("old_notes", "counts"), [("See qa/review.md.", False), ("Nothing yet.", True)]
)
def test_a_mention_that_is_older_than_a_file_does_not_need_it(history, old_notes, counts):
    made = {"qa/review.md": "Fine.", "notes.md": "See qa/review.md."}
    project = history({"notes.md": old_notes, "qa/a.md": ""}, made, {"qa/review.md": None})
    (change,) = project.changes()
    assert bool(UseFinder(change, project, project.end).all()) == counts


@pytest.mark.parametrize(("name", "is_broken"), [("shop", False), ("run_shop", True)])
def test_a_shell_function_with_a_plain_name_may_give_way_to_a_program(history, name, is_broken):
    function = f"{name}() {{\n  true\n}}\n"
    project = history({"a.sh": f"{function}{name} pay\n"}, {"a.sh": (function, "")})
    (change,) = project.changes()
    (use,) = UseFinder(change, project, project.end).all()
    assert use.is_broken_by(change) == is_broken


def test_callers_are_the_functions_whose_code_leads_to_it(history):
    code = (
        "def rate():\n    return 1\n"
        "def near():\n    return rate() + far()\n"
        "def far():\n    return near()\n"
        "def remark():\n    pass  # rate\n"
        "DEFAULT = rate()\n"
        "class Tax:\n    def rate(self):\n        return rate()\n"
    )
    project = history({"a.py": code}, {"a.py": REWRITE})
    callers = callers_of(project.changes()[0], project, project.end)
    assert [each.name for each in callers] == ["near", "far"]


def test_a_type_that_has_not_changed_is_used_wherever_it_is_named(history):
    project = history(CART | {"a.py": "from cart import Cart\na: Cart"})
    cart = project.source("shop/cart.py", 1).definitions[0]
    assert [(use.path, use.line) for use in uses_of("shop/cart.py", cart, project, 1)] == [
        ("a.py", 2)
    ]


def test_a_file_that_the_agent_edited_is_listed_once(history):
    project = history(BILLS, {"shop/bills.py": RENAME}, {"a.py": "bills.pay_bill(1)"})
    assert places(project) == "a.py:1"


def test_only_files_that_hold_the_whole_word_and_are_wanted_are_given(history):
    project = history(
        {"a.py": "pay", "b.py": "pay"}, {"c.py": "pay", "d.py": "repay", "e.py": "pay"}
    )
    files = project.holding("pay", project.end, lambda file: file.path not in ("b.py", "e.py"))
    assert [file.path for file in files] == ["a.py", "c.py"]
