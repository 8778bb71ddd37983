import pytest

BILLS = "def pay_bill(bill):\n    return 1\n\n\ndef total(bill):\n    return 0\n"
CART = "class Cart:\n    item_count = 0\n\n    def add_item(self, item):\n        pass\n"


class TestWhatChanged:
    @pytest.mark.parametrize(
        ("old", "new", "deeds"),
        [
            ("return 1", "return 1  # Why", []),
            ("def total", "def sum_up", ["renamed total to sum_up"]),
            ("def total(bill):\n    return 0", "def other():\n    pass", ["removed total"]),
            ("def total(bill):\n    return 0", "from sums import total", []),
            ("total(bill)", "total(bill, tip)", ["changed the signature of total"]),
            ("def total", "async def total", ["changed the signature of total"]),
            ("return 0", "return 2", ["changed the body of total"]),
            ("def total", "def fresh():\n    pass\ndef total", []),
        ],
    )
    def test_an_edit_of_a_function(self, coder, old, new, deeds):
        assert coder({"bills.py": BILLS}).edits("bills.py", old, new).deeds() == deeds

    @pytest.mark.parametrize(
        ("old", "new", "deeds"),
        [
            ("item_count = 0", "item_count: str = 0", ["changed the type of Cart.item_count"]),
            ("item_count = 0", "item_count = 1", ["changed the value of Cart.item_count"]),
            ("item_count = 0", "item_count = 0\n    size = 1", ["changed the members of Cart"]),
            ("    item_count = 0\n", "", ["removed Cart.item_count"]),
            ("class Cart", "class Basket", ["renamed Cart to Basket"]),
        ],
    )
    def test_an_edit_of_a_type(self, coder, old, new, deeds):
        assert coder({"cart.py": CART}).edits("cart.py", old, new).deeds() == deeds

    def test_a_change_that_was_undone_is_none(self, coder):
        agent = coder({"bills.py": BILLS}).edits("bills.py", "total(bill)", "total()")
        assert agent.edits("bills.py", "total()", "total(bill)").deeds() == []

    def test_a_caller_that_only_took_on_the_new_name_has_not_changed(self, coder):
        agent = coder({"bills.py": BILLS, "run.py": "def run():\n    total(1)\n"})
        agent.edits("bills.py", "total", "sum_up").edits("run.py", "total", "sum_up")
        assert agent.deeds() == ["renamed total to sum_up"]

    def test_an_import_does_not_stand_in_for_a_member(self, coder):
        agent = coder({"cart.py": "from shop import item_count\n" + CART})
        assert agent.edits("cart.py", "    item_count = 0\n", "").deeds() == [
            "removed Cart.item_count"
        ]

    def test_a_half_made_edit_removes_nothing(self, coder):
        agent = coder({"a.go": "package a\nfunc First() {\n}\nfunc Second() {\n}\n"})
        assert (
            "removed Second" not in agent.edits("a.go", "First() {\n}", "First() {\nif {").deeds()
        )

    def test_its_own_new_name_counts_once_that_breaks_a_use(self, coder):
        agent = coder({"a.py": ""}).writes("bills.py", BILLS)
        agent.writes("run.py", "from bills import pay_bill\npay_bill(1)\n")
        assert agent.edits("bills.py", "return 1", "return 2").deeds() == []
        assert agent.edits("bills.py", "pay_bill(bill)", "pay_bill()").to_check() == ["run.py:2"]

    def test_a_name_that_moved_breaks_only_those_who_import_it_from_the_old_place(self, coder):
        agent = coder({"bills.py": BILLS, "old.py": "from bills import pay_bill\n"})
        agent.edits("bills.py", "def pay_bill(bill):\n    return 1\n", "")
        agent.writes("pay.py", "def pay_bill(bill):\n    return 1\n")
        agent.writes("new.py", "from pay import pay_bill\n")
        assert (agent.deeds(), agent.to_check()) == (["moved pay_bill to pay.py"], ["old.py:1"])

    def test_a_file_that_moved_is_one_change(self, coder):
        agent = coder({"bills.py": BILLS, "run.py": "from bills import total\n"})
        agent.does("mv bills.py pay.py")
        assert (agent.deeds(), agent.to_check()) == (["moved bills.py to pay.py"], ["run.py:1"])

    def test_a_namespace_lasts_while_any_file_declares_it(self, coder):
        files = {f"{name}.cs": "namespace Shop.Bills;\n" for name in "AB"}
        agent = coder(files | {"C.cs": "using Shop.Bills;\nusing Other.Bills;\n"})
        assert agent.does("rm A.cs").to_check() == []
        assert agent.does("rm B.cs").to_check() == ["C.cs:1"]


class TestWhichPlacesAreUses:
    @pytest.mark.parametrize(
        ("path", "text", "lines"),
        [
            ("run.py", "from shop.bills import total\ntotal(1)", [1, 2]),
            ("run.py", "from shop import bills\nbills.total(1)", [2]),
            ("run.py", "from sums import total\ntotal(1)  # bills", []),
            ("run.py", "import bills\ncart.total(1)", []),
            ("shop/run.py", "total = 1\nprint(total)", []),
            ("shop/run.py", "def total(): pass\ntotal()", []),
            ("shop/run.py", "run(total=1)", []),
            ("run.py", "patch('shop.bills.total')\nprint('total')", [1]),
            ("shop/README.md", "The total of the bills.", []),
        ],
    )
    def test_a_plain_word_counts_only_close_to_its_definition(self, coder, path, text, lines):
        agent = coder({"shop/bills.py": BILLS, path: text}).edits("shop/bills.py", "total", "x")
        assert sorted(agent.to_check()) == [f"{path}:{line}" for line in lines]

    @pytest.mark.parametrize(
        ("path", "text", "counts"),
        [
            ("docs/pay.md", "Call pay_bill.", True),
            (".ci/jobs.yml", "run: pay_bill", True),
            ("run.sh", "python -c 'pay_bill()'", True),
            ("run.py", "from shop import *\npay_bill(1)", True),
            ("run.py", "repay_bill(pay_bills)", False),
            ("web/run.ts", "pay_bill(1)", False),
            ("CHANGELOG.md", "Added pay_bill.", False),
            ("docs/plans/pay.md", "Write pay_bill.", False),
            ("docs/tax-plan.md", "Write pay_bill.", False),
            ("reviews/2026-04-06-bugs.md", "Write pay_bill.", False),
            ("dist/run.py", "pay_bill(1)", False),
            ("logs/chat.jsonl", '"pay_bill"', False),
        ],
    )
    def test_a_compound_name_counts_from_further_off(self, coder, path, text, counts):
        agent = coder({"shop/bills.py": BILLS, path: text}).edits("shop/bills.py", "pay_bill", "x")
        assert bool(agent.to_check()) == counts

    def test_a_document_goes_stale_with_a_signature_but_not_with_a_body(self, coder):
        agent = coder({"bills.py": BILLS, "pay.md": "pay_bill", "run.py": "# pay_bill"})
        assert agent.edits("bills.py", "return 1", "return 2").to_check() == []
        assert agent.edits("bills.py", "pay_bill(bill)", "pay_bill()").to_check() == ["pay.md:1"]

    @pytest.mark.parametrize(
        ("text", "counts"),
        [
            ("cart = Cart()\ncart.stop()", True),
            ("Cart().stop()", True),
            ("import server\ncart = Cart()\nserver.stop()", False),
            ("Cart(stop=1)", False),
            ("class Bus:\n    def go(self, c: Cart):\n        self.stop()", False),
        ],
    )
    def test_a_plain_method_counts_only_on_something_of_its_type(self, coder, text, counts):
        agent = coder({"cart.py": "class Cart:\n    def stop(self): pass\n", "run.py": text})
        assert bool(agent.edits("cart.py", "stop", "halt").to_check()) == counts

    def test_a_name_that_moved_within_its_package_is_still_found(self, coder):
        pay, run = "func PayBill() {}\n", "func Run() { PayBill() }\n"
        agent = coder({"a/a.go": f"package a\n{pay}{run}"}).edits("a/a.go", pay, "")
        assert agent.writes("a/b.go", f"package a\n{pay}").to_check() == []

    def test_a_build_that_passed_rules_out_what_a_compiler_would_refuse(self, coder):
        users = dict.fromkeys(("b.go", "b_test.go"), "package a\nvar b = min()\n")
        agent = coder({"a.go": "package a\nfunc min() {}\n"} | users).does("rm a.go")
        agent.runs("go build ./other/...", "", exit_code=0)
        assert agent.to_check() == ["b.go:2", "b_test.go:2"]
        audit = agent.builds("ok", exit_code=0).says("Done.").audit()
        assert [p.path for p in audit.to_check] == [f.path for f in audit.findings] == ["b_test.go"]

    def test_a_string_that_echoes_a_name_is_not_certain(self, coder):
        users = {"a.py": "run('pay_bill')\n", "b.yml": "command: menu.pay_bill\n"}
        agent = coder({"bills.py": BILLS} | users).edits("bills.py", "pay_bill", "x").says("Done.")
        assert (agent.to_check(), agent.findings("left-behind")) == (["a.py:1"], [])

    def test_a_namesake_takes_the_places_that_are_closer_to_it(self, coder):
        users = {f"use_{name}.py": f"from {name} import pay_bill\n" for name in ("bills", "old")}
        agent = coder({"bills.py": BILLS, "old.py": BILLS, "pay.md": "pay_bill"} | users)
        assert agent.edits("bills.py", "pay_bill", "x").to_check() == ["use_bills.py:1"]

    def test_a_field_counts_only_near_its_type(self, coder):
        users = {"a/near.py": "Cart().item_count\nitem_count = 1", "a/far.py": "row.item_count"}
        agent = coder({"cart.py": CART, "a/key.py": "Cart(item_count=1)\n"} | users)
        agent.edits("cart.py", "item_count", "size")
        assert agent.to_check() == ["a/key.py:1", "a/near.py:1"]

    def test_a_constructor_is_used_where_its_type_is_called(self, coder):
        cart = "class Cart:\n    def __init__(self):\n        pass\n"
        agent = coder({"cart.py": cart, "run.py": "from cart import Cart\na: Cart\nCart()\n"})
        (place,) = agent.edits("cart.py", "self)", "self, size)").audit().to_check
        assert (place.line, place.is_broken) == (3, True)

    def test_a_new_field_matters_where_its_type_is_built(self, coder):
        user = "use crate::cart::Cart;\nfn a(c: &Cart) {\n    Cart { size: 1 };\n}\n"
        agent = coder({"src/cart.rs": "struct Cart { size: u8 }\n", "src/run.rs": user})
        assert agent.edits("src/cart.rs", "u8", "u8, max: u8").to_check() == ["src/run.rs:3"]

    def test_a_new_variant_matters_where_its_enum_is_matched(self, coder):
        user = "use crate::kind::Kind;\nfn a(k: Kind) {\n    match k { Kind::Big => 1 };\n}\n"
        agent = coder({"src/kind.rs": "enum Kind { Big }\n", "src/run.rs": user})
        assert agent.edits("src/kind.rs", "Big", "Big, Small").to_check() == ["src/run.rs:3"]

    def test_a_method_in_a_language_with_no_grammar(self, coder):
        tax = "class Tax\n{\n    public function vatOf($a) {\n        return 1;\n    }\n}\n"
        agent = coder({"Tax.php": tax, "run.php": "$t->vatOf(1);\n"})
        assert agent.edits("Tax.php", "vatOf", "rateOf").to_check() == ["run.php:1"]

    def test_a_header_and_an_implementation_must_agree(self, coder):
        agent = coder({"a.c": "int pay_bill(int a) { return 1; }\n", "a.h": "int pay_bill(int);\n"})
        assert agent.edits("a.c", "return 1", "return 2").to_check() == []
        assert agent.edits("a.c", "pay_bill", "settle").to_check() == ["a.h:1"]

    def test_so_must_an_interface_and_those_that_implement_it(self, coder):
        method = "package a\nfunc (c {}) PayBill(a {}) {{}}\n".format
        payer = "package a\ntype Payer interface { PayBill(a int) }\n"
        agent = coder({"a.go": payer, "b.go": method("Card", "int"), "c.go": method("Toy", "bool")})
        assert agent.edits("a.go", "a int", "a string").to_check() == ["b.go:2"]

    @pytest.mark.parametrize(
        ("gone", "user", "text", "counts"),
        [
            ("web/lib/types.ts", "web/app.ts", "import a from './lib/types'", True),
            ("web/lib/types.ts", "web/app.ts", "import a from '~/lib/types'", True),
            ("web/lib/types.ts", "admin/app.ts", "import a from './lib/types'", False),
            ("web/lib/types.ts", "admin/app.ts", "import a from '~/lib/types'", False),
            ("web/lib/types.ts", "a.md", "See web/lib/types.ts.", True),
            ("web/lib/types.ts", "a.md", "See the types.", False),
            ("shop/json.py", "shop/app.py", "from . import json", True),
            ("shop/json.py", "jobs/app.py", "from shop.json import a", True),
            ("shop/json.py", "jobs/app.py", "from ..shop import json", True),
            ("shop/json.py", "jobs/app.py", "import json", False),
            ("shop/errors.go", "shop/app.go", 'package a\nimport "errors"', False),
            ("pkg/tax/a.go", "app.go", 'package a\nimport "shop.example/pkg/tax"', True),
            ("bin/deploy.sh", ".ci/jobs.yml", "run: bin/deploy.sh", True),
            ("plugins/old-tracer/a.md", "list.json", '["old-tracer"]', True),
            ("plugins/tracer/a.md", "a.md", "A tracer.", False),
        ],
    )
    def test_a_file_is_used_by_its_path(self, coder, gone, user, text, counts):
        agent = coder({gone: "\n", user: text, "admin/lib/types.ts": "\n"})
        assert bool(agent.does(f"rm {gone}").to_check()) == counts

    def test_a_file_that_another_replaced_is_still_imported(self, coder):
        agent = coder({"a/pay.js": "\n", "a/app.js": "import a from './pay'\n"})
        assert agent.does("mv a/pay.js a/pay.ts").to_check() == []

    def test_a_dependency_is_used_where_it_is_imported(self, coder):
        user = "import a from 'left-pad'\nimport b from './left-pad'\n// left-pad\n"
        manifest = '{"dependencies": {\n"left-pad": "1"\n}}'
        agent = coder({"web/package.json": manifest, "web/a.js": user, "other/a.js": user})
        assert agent.edits("web/package.json", '"left-pad": "1"', "").to_check() == ["web/a.js:1"]


class TestCountsAndOrder:
    def test_it_counts_the_uses_that_were_seen_edited_or_neither(self, coder):
        users = {f"{name}.py": "import bills\nbills.pay_bill(1)\n" for name in "abc"}
        agent = coder({"bills.py": BILLS} | users).reads("a.py")
        audit = (
            agent.edits("b.py", "bills.pay_bill(1)", "").edits("bills.py", "pay_bill", "x").audit()
        )
        assert (audit.changes[0].uses, audit.changes[0].uses_seen) == (3, 2)
        assert [(p.path, p.seen) for p in audit.to_check] == [
            ("c.py", "never"),
            ("a.py", "in-context"),
        ]

    def test_a_use_that_it_wrote_after_the_change_needs_no_check(self, coder):
        agent = coder({"bills.py": BILLS}).edits("bills.py", "return 1", "return 2")
        assert agent.writes("run.py", "import bills\nbills.pay_bill(1)\n").to_check() == []

    def test_nor_does_one_that_it_wrote_just_before_adding_an_optional_parameter(self, coder):
        agent = coder({"bills.py": BILLS}).writes("run.py", "import bills\nbills.pay_bill(1)\n")
        assert agent.edits("bills.py", "(bill)", "(bill, tip=0)").to_check() == []

    def test_one_changes_files_do_not_crowd_out_anothers(self, coder):
        use = "import bills\nbills.{}(1)\n".format
        users = {f"{name}.py": use("total") for name in "abc"} | {"d.py": use("pay_bill")}
        agent = coder({"bills.py": BILLS} | users).edits("bills.py", "return 1", "return 2")
        agent.edits("bills.py", "return 0", "return 3")
        assert agent.to_check() == ["a.py:2", "b.py:2", "d.py:2", "c.py:2"]

    def test_what_is_broken_comes_first_and_then_tests_of_a_new_body(self, coder):
        use = "import bills\nbills.{}(1)\n".format
        users = {"a.py": use("total"), "tests/test_b.py": use("total"), "c.py": use("pay_bill")}
        agent = coder({"bills.py": BILLS} | users).edits("bills.py", "pay_bill", "x")
        agent.edits("bills.py", "return 0", "return 2")
        assert agent.to_check() == ["c.py:2", "tests/test_b.py:2", "a.py:2"]

    def test_a_build_that_passed_makes_a_new_signature_less_of_a_risk(self, coder):
        use = "import bills\nbills.{}(1)\n".format
        agent = coder({"bills.py": BILLS, "a.py": use("pay_bill"), "test_b.py": use("total")})
        agent.edits("bills.py", "return 0", "return 2").edits("bills.py", "(bill)", "(bill: int)")
        assert agent.to_check() == ["a.py:2", "test_b.py:2"]
        agent.builds("").builds("ok", exit_code=None).events[-1].text = None
        assert agent.to_check() == ["a.py:2", "test_b.py:2"]
        assert agent.builds("ok", exit_code=0).to_check() == ["test_b.py:2", "a.py:2"]

    def test_a_test_reaches_a_helper_through_its_caller(self, coder):
        code = "def _rate():\n    return 1\n\ndef pay_bill():\n    return _rate()\n"
        agent = coder({"bills.py": code, "test_a.py": "import bills\nbills.pay_bill()\n"})
        audit = agent.edits("bills.py", "return 1", "return 2").audit()
        places = [(place.path, place.through) for place in audit.to_check]
        assert (places, audit.changes[0].uses) == ([("test_a.py", "pay_bill"), ("bills.py", "")], 1)
