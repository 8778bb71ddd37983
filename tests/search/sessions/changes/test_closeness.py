import pytest

from grepglass.search.scope.definitions import SourceFile
from grepglass.search.sessions.changes.closeness import Closeness, DefinitionSite

PYTHON = "def total(): pass\nclass Cart:\n    size = 0\n    def stop(self): pass\n"
JAVA = "class Cart {\n  int size;\n  void stop() {}\n}\nclass Bag {}\n"
DEFINED = {
    "py": ("shop/bills.py", PYTHON),
    "init": ("shop/__init__.py", PYTHON),
    "go": ("shop/bills.go", "package shop\nfunc total() {}\ntype Cart struct {\n size int\n}\n"),
    "java": ("shop/Cart.java", JAVA),
    "c": ("shop/bills.c", "int total() {}\nint pay_bill() {}\nstruct Cart { int a; };\n"),
}


def site_of(language, name):
    file = SourceFile(*DEFINED[language])
    return DefinitionSite(file.path, next(each for each in file.definitions if each.name == name))


CASES = {
    "own file": ("py", "total", "shop/bills.py", "total()", "SAME_FILE"),
    "keyword": ("py", "total", "shop/bills.py", "run(total=1)", "IMPOSSIBLE"),
    "shadowed": ("py", "total", "shop/bills.py", "def a(total):\n  total()", "IMPOSSIBLE"),
    "its module": ("py", "total", "a.py", "from bills import total\ntotal()", "NAMES_IT"),
    "its package": ("py", "total", "a.py", "from shop import total\ntotal()", "NEIGHBOUR"),
    "its __init__": ("init", "total", "a.py", "from shop import total\ntotal()", "NAMES_IT"),
    "other module": ("py", "total", "a.py", "from sums import total\ntotal()", "POSSIBLE"),
    "unimported call": ("py", "total", "shop/a.py", "total()", "POSSIBLE"),
    "unimported value": ("py", "total", "shop/a.py", "print(total)", "IMPOSSIBLE"),
    "module prefix": ("py", "total", "a.py", "bills.total()", "NAMES_IT"),
    "package prefix": ("py", "total", "a.py", "shop.total()", "POSSIBLE"),
    "passed on": ("py", "total", "a.py", "import api\nimport bills\napi.total()", "POSSIBLE"),
    "other import": ("py", "total", "a.py", "import api\napi.total()", "IMPOSSIBLE"),
    "object": ("py", "total", "a.py", "import bills\nrow.total()", "IMPOSSIBLE"),
    "go package": ("go", "total", "shop/a.go", "package shop\nvar a = total()", "NAMES_IT"),
    "go elsewhere": ("go", "total", "a.go", "package a\nvar a = total()", "IMPOSSIBLE"),
    "go prefix": ("go", "total", "a.go", "package a\nvar a = shop.total()", "NAMES_IT"),
    "c header": ("c", "total", "a.c", '#include "bills.h"\nint a = total();', "NAMES_IT"),
    "c beside": ("c", "total", "shop/a.c", "int a = total();", "NEIGHBOUR"),
    "c far": ("c", "total", "a.c", "int a = total(shop);", "POSSIBLE"),
    "c compound": ("c", "pay_bill", "a.c", "int a = pay_bill();", "NEIGHBOUR"),
    "static import": ("java", "Bag", "A.java", "import static Cart.Bag;", "NAMES_IT"),
    "imported class": ("java", "Cart", "A.java", "import shop.Cart;", "NAMES_IT"),
    "another's class": ("java", "Cart", "A.java", "import golf.Cart;", "IMPOSSIBLE"),
    "wildcard": ("java", "Cart", "A.java", "import shop.*;\nclass A { Cart c; }", "NEIGHBOUR"),
    "far class": ("java", "Cart", "A.java", "class A { Cart c; }", "POSSIBLE"),
    "typed": ("py", "stop", "a.py", "c = Cart()\nc.stop()", "TYPED"),
    "untyped": ("py", "stop", "a.py", "c = Cart()\nbus.stop()", "NAMES_IT"),
    "untyped at home": ("py", "stop", "shop/bills.py", "Cart()\nbus.stop()", "SAME_FILE"),
    "built in place": ("py", "stop", "a.py", "Cart().stop()", "TYPED"),
    "built above": ("py", "stop", "a.py", "Cart()\nbus().stop()", "NAMES_IT"),
    "longer type": ("py", "stop", "a.py", "GolfCart().stop()", "POSSIBLE"),
    "self": ("py", "stop", "a.py", "class Cart:\n  def a(self):\n    self.stop()", "TYPED"),
    "stray self": ("py", "stop", "a.py", "Cart()\nself.stop()", "NAMES_IT"),
    "member beside": ("py", "stop", "shop/a.py", "c.stop()", "NEIGHBOUR"),
    "member's module": ("py", "stop", "a.py", "import bills\nc.stop()", "NEIGHBOUR"),
    "member far": ("py", "stop", "a.py", "c.stop()", "POSSIBLE"),
    "bare method": ("py", "stop", "a.py", "Cart(stop())", "IMPOSSIBLE"),
    "field as key": ("py", "size", "a.py", "Cart(\n  size=1)", "TYPED"),
    "stray key": ("py", "size", "a.py", "Box(size=1)", "IMPOSSIBLE"),
    "method as key": ("py", "stop", "a.py", "Cart(stop=1)", "IMPOSSIBLE"),
    "implicit this": ("java", "stop", "A.java", "class Cart {\nvoid a() {\nstop(); } }", "TYPED"),
    "parameter": (
        "java",
        "size",
        "A.java",
        "class Cart {\nint a(int size) {\nreturn size; } }",
        "IMPOSSIBLE",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_how_close_the_last_reference_in_a_file_is(case):
    language, name, path, text, expected = CASES[case]
    file = SourceFile(path, text)
    closeness = site_of(language, name).closeness_of(file.references(name)[-1], file)
    assert closeness is Closeness[expected]


@pytest.mark.parametrize(
    ("language", "name", "path", "text", "expected"),
    [
        ("py", "total", "shop/bills.py", "", True),
        ("py", "total", "a.py", "import bills", True),
        ("py", "total", "a.py", "bills.total()", True),
        ("py", "total", "shop/a.py", "print(bills)", False),
        ("py", "stop", "shop/bills.py", "", True),
        ("py", "stop", "a.py", "Cart()", True),
        ("py", "stop", "a.py", "import bills", False),
        ("go", "total", "shop/a.go", "", True),
        ("go", "total", "a.go", "shop.total()", True),
        ("go", "total", "a.go", "total()", False),
    ],
)
def test_which_files_are_worth_parsing(language, name, path, text, expected):
    assert site_of(language, name).may_be_close_to(SourceFile(path, text)) == expected
