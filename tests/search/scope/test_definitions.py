import pytest

from grepglass.search.scope.definitions import SourceFile, defined_names


@pytest.mark.parametrize(
    "code",
    [
        "    async def target(self):",
        "class target(Base):",
        "target: int = 3",
        "export default async function target<T>(",
        "export const target = (a) => a",
        "res.target = function (code) {",
        "  target(config) {",
        "func (s *Server) target(w Writer) {",
        "pub(crate) fn target() {",
        "pub struct target<T> {",
        "static int *target(struct page *p)\n{",
        "    public List<String> target(int a) throws Oops {",
        "#define target(x) x",
    ],
)
def test_a_definition_is_found(code):
    assert defined_names(code.encode() + b"\n") == [b"target"]


@pytest.mark.parametrize(
    "code",
    [
        "    target = 3",
        "    target(1)",
        "  if (target) {",
        "const target = require('target')",
        "exports.target = target;",
        "    struct target *page;",
        "    class that holds the answer",
    ],
)
def test_a_use_is_not_a_definition(code):
    assert defined_names(code.encode() + b"\n") == []


SAMPLES = {
    "a.py": (
        "LIMIT = 3\nclass Cart(Base):\n    size: int\n    def __init__(self, a):\n"
        "        self.items = []\n    def add(self, a, b=1):\n        local = 1\n",
        "value LIMIT, type Cart, value Cart.size, constructor Cart 1-1, value Cart.items,"
        " function Cart.add 1-2",
    ),
    "a.js": (
        "const fs = require('fs')\nexport const LIMIT = 3\nconst pay = (a, ...b) => a\n"
        "class Cart { size = 1; add(a, b = 1) { let local } }\nexports.ship = function (a) {}\n"
        "describe('x', () => { const local = 1 })\n",
        "value LIMIT, function pay 1-256, type Cart, value Cart.size, function Cart.add 1-2,"
        " function ship 1-1",
    ),
    "a.ts": (
        "export interface Cart { size: number; add(a: string, b?: number): void }\n"
        "enum Kind { Big, Small = 2 }\ntype Id = string\nfunction pay(a: Id): void {}\n",
        "type Cart, value Cart.size, function Cart.add 1-2, type Kind, value Kind.Big,"
        " value Kind.Small, type Id, function pay 1-1",
    ),
    "a.go": (
        "package a\nconst Limit = 3\ntype Cart struct { Size, Max int }\n"
        "type Payer interface { Pay(a, b int) error }\n"
        "func (c *Cart) Add(a int, b ...int) { var local int }\n",
        "value Limit, type Cart, value Cart.Size, value Cart.Max, type Payer,"
        " function Payer.Pay 2-2, function Cart.Add 1-256",
    ),
    "a.rs": (
        "const LIMIT: u8 = 3;\npub struct Cart { size: u8 }\nenum Kind { Big }\n"
        "impl<T> Cart<T> { pub fn add(&mut self, a: &str) { let local = 1; } }\nmod tax;\n",
        "value LIMIT, type Cart, value Cart.size, type Kind, value Kind.Big,"
        " function Cart.add 1-1, namespace tax",
    ),
    "A.java": (
        "class Cart { int size = 1; Cart(int a) {} void add(int a, int... b) { int local; } }\n"
        "record Line(int price) {}\n",
        "type Cart, value Cart.size, constructor Cart 1-1, function Cart.add 1-256, type Line,"
        " value Line.price",
    ),
    "A.cs": (
        "namespace Shop.Carts;\nclass Cart { int size; public int Max { get; set; }\n"
        "void Add(int a, int b = 1) { var local = 1; } }\nenum Kind { Big }\n",
        "namespace Shop.Carts, type Cart, value Cart.size, value Cart.Max,"
        " function Cart.Add 1-2, type Kind, value Kind.Big",
    ),
    "a.c": (
        "#define LIMIT 3\nstruct cart { int size; };\nint pay(void);\n"
        "static char *add(struct cart *c, ...) { int local; }\n",
        "value LIMIT, type cart, value cart.size, function pay 0-0, function add 1-256",
    ),
    "a.cpp": (
        "namespace shop {\nclass Cart { int size; void add(int a, int b = 1); };\n"
        "Cart::Cart(int a) {}\nint &Cart::max() { int local; }\n}\n",
        "namespace shop, type Cart, value Cart.size, function Cart.add 1-2,"
        " constructor Cart 1-1, function Cart.max 0-0",
    ),
    "a.rb": (
        "LIMIT = 3\nclass Cart\n  attr_reader :size\n  def initialize(a) end\n"
        "  def empty?(a, b: 1, &c)\n    local = 1\n  end\nend\n",
        "value LIMIT, type Cart, value Cart.size, constructor Cart 1-1, function Cart.empty? 1-2",
    ),
    "a.sh": ("deploy() {\n  local=1\n}\n", "function deploy"),
    "a.kt": ("fun pay(a: Int) {\n    ship(a)\n}\n", "function pay"),
    "package.json": ('{"name": "a",\n"dependencies": {"@b/pad": "^1"}}', "dependency @b/pad"),
    "pyproject.toml": ('keywords = ["a"]\ndependencies = ["pad[x]>=1"]', "dependency pad"),
    "requirements-dev.txt": ("# a\npad==1\n", "dependency pad"),
    "Cargo.toml": ('[package]\nname = "a"\n[dependencies]\npad = "1"\n', "dependency pad"),
    "go.mod": ("module a\nrequire (\n\tb.example/pad v1.0.0\n)\n", "dependency b.example/pad"),
    "Gemfile": ("gem 'pad', '1'\n", "dependency pad"),
    "a.csproj": ('<PackageReference Include="Pad" Version="1" />', "dependency Pad"),
    "pom.xml": ("<dependency><groupId>b.pad</groupId></dependency>", "dependency b.pad"),
    "build.gradle": ("implementation 'b.pad:core:1.0'", "dependency b.pad"),
    "notes.md": ("def pay(a):\n", ""),
}


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize("as_saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_what_a_file_defines(path, as_saved):
    def brief(found):
        arity = f" {found.arity[0]}-{found.arity[-1]}" if found.arity else ""
        return f"{found.kind} {found.owner + '.' if found.owner else ''}{found.name}{arity}"

    text, expected = SAMPLES[path]
    assert ", ".join(map(brief, SourceFile(path, as_saved(text)).definitions)) == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "from shop import (\n  pay,\n)", "IMPORT"),
        ("a.py", "def pay(): pass", "DEFINITION"),
        ("a.py", "shop.pay(1,\n  b=2)", "QUALIFIED 2"),
        ("a.py", "pay(*a)", "BARE"),
        ("a.py", "ship(pay)", "BARE"),
        ("a.py", "def a(pay, b: pay = pay):\n  pay = 1", "LOCAL, BARE, BARE, LOCAL"),
        ("a.go", "package a\nfunc b(pay int) { c, pay := pay }", "LOCAL, LOCAL, BARE"),
        ("a.ts", "function a(pay: pay) { const pay = 1; pay = 2 }", "LOCAL, BARE, LOCAL, BARE"),
        ("a.c", "int a(struct pay *pay) { int pay = 1; }", "BARE, LOCAL, LOCAL"),
        ("a.py", "ship(pay=1)", "KEY"),
        ("a.py", "patch('shop.pay')", "STRING"),
        ("a.py", "f'{pay(1)}'", "BARE 1"),
        ("a.py", 'def a():\n  """Calls pay."""', "COMMENT"),
        ("a.py", "repay(pay_all)  # pay", "COMMENT"),
        ("a.js", "const { pay } = require('shop')", "IMPORT"),
        ("a.js", "export { pay } from './shop'", "IMPORT"),
        ("a.js", "ship({ pay: 1 }, ...pay)", "KEY, BARE"),
        ("a.ts", "new pay<T>(1); a?.pay()", "BARE 1, QUALIFIED 0"),
        ("a.go", "package a\nvar b = Cart{pay: shop.pay(1)}", "KEY, QUALIFIED 1"),
        ("a.rs", "use shop::pay;\nfn a() { shop::pay(1); }", "IMPORT, QUALIFIED 1"),
        ("A.java", "class A { void b() { c.pay(1, 2); pay.d(1); } }", "QUALIFIED 2, BARE"),
        ("A.cs", "using Shop.pay;\nclass A { void B() { c.pay(1); } }", "IMPORT, QUALIFIED 1"),
        ("a.c", '#include "pay.h"\nint a() { b->pay(1); }', "IMPORT, QUALIFIED 1"),
        ("a.rb", "require 'pay'\na.pay 1, 2", "IMPORT, QUALIFIED 2"),
        ("a.kt", 'import shop.pay\n// pay\na.pay("pay")', "IMPORT, COMMENT, QUALIFIED, STRING"),
        ("a.yml", "run: pay", "STRING"),
        ("a.md", "Call pay.", "COMMENT"),
    ],
)
def test_how_a_file_refers_to_a_name(path, text, expected):
    def brief(found):
        return found.form.name + ("" if found.arguments is None else f" {found.arguments}")

    assert ", ".join(map(brief, SourceFile(path, text).references("pay"))) == expected


def test_layout_and_comments_are_no_part_of_a_definition():
    def parts(text):
        return [(each.signature, each.body) for each in SourceFile("a.py", text).definitions]

    plain = parts("def pay(a, b):\n    return '# a'\n")
    assert plain == parts('def pay(\n  a,  # Why\n  b,\n):\n  """Pays."""\n  return \'# a\'\n')
    assert plain != parts("def pay(a, b):\n    return '# b'\n")
