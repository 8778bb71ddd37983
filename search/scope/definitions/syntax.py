"""Reads definitions and references from a syntax tree.

tree-sitter's grammars name their nodes and fields much alike, so one table serves them all. Their
own tags queries are not used: most leave out fields and constants, and none gives a signature.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from grepglass.search.scope.definitions.definition import (
    Definition,
    DefinitionKind,
    Reference,
    ReferenceForm,
    squeezed,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_NODES = {
    DefinitionKind.FUNCTION: """
        function_definition function_declaration generator_function_declaration function_item
        function_signature function_signature_item method singleton_method method_definition
        method_declaration method_elem method_signature abstract_method_signature
        constructor_declaration delegate_declaration macro_definition preproc_function_def
    """,
    DefinitionKind.TYPE: """
        class module class_definition class_declaration abstract_class_declaration
        interface_declaration enum_declaration record_declaration struct_declaration
        annotation_type_declaration type_alias_declaration alias_declaration type_definition
        type_spec type_alias struct_item enum_item union_item trait_item type_item
        struct_specifier class_specifier union_specifier enum_specifier
    """,
    DefinitionKind.VALUE: """
        assignment assignment_expression variable_declarator declaration const_spec var_spec
        const_item static_item preproc_def field_declaration field_definition
        public_field_definition property_signature property_declaration
        enumerator enum_variant enum_constant enum_assignment enum_member_declaration
    """,
    DefinitionKind.NAMESPACE: """
        namespace_declaration file_scoped_namespace_declaration namespace_definition
        internal_module mod_item
    """,
}
_KINDS = {node: kind for kind, nodes in _NODES.items() for node in nodes.split()}
_CONSTRUCTORS = ("__init__", "constructor", "initialize")
_NAME = re.compile(r"[A-Za-z_$#][\w$]*[?!]?")
_LOCAL = re.compile(r"^(?:for|while|global)_statement$|lambda|^func_literal$|^arrow_|^function_ex")
_DECLARES = re.compile(r"parameter|declarat|^for")
_IMPORT = re.compile(r"^import_|^use_declaration$|^using_d|^preproc_include$|^extern_crate")
_LOADS_A_FILE = re.compile(rb"(?:require(?:_relative)?|import|source)\b")
_ATTRIBUTE = re.compile(r"\b(?:self|this)\.(\w+) *(?::[^=\n]+)?=(?!=)")
_COMMENT = re.compile(
    r"""(?s:\"\"\".*?\"\"\"|/\*.*?\*/)|(?://|\#(?= )).*|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
)
_QUALIFIER = re.compile(rb"(\w*)[)\]>?!]*\s*(?:(?<!\.)\.|::|->)\s*\Z")
_ANY_NUMBER = re.compile(r"splat|variadic|spread|rest_|forward|^params\b|^\.\.\.|\.\.\. ?\w+$")
_NOT_PASSED = re.compile(r"(?:&?(?:'\w+ )?(?:mut )?self|cls|this|void|[*/])(?:$|[: ])|&\w")
_MOST_ARGUMENTS = 256
_QUALIFIER_BYTES = 120


def definitions_under(root: "Node") -> Iterator[Definition]:
    """What a file defines for others to use. Nothing inside a function counts."""
    pending = [(child, "") for child in reversed(root.named_children)]
    while pending:
        node, owner = pending.pop()
        found = list(_defined_by(node, owner))
        yield from found
        if found and found[0].kind is DefinitionKind.TYPE:
            owner = found[0].name
        elif node.type == "impl_item":
            owner = _type_name(node.child_by_field_name("type"))
        elif (found and found[0].kind is not DefinitionKind.NAMESPACE) or _is_local(node):
            continue
        pending += [(child, owner) for child in reversed(node.named_children)]


def reference_at(root: "Node", code: bytes, start: int, end: int) -> Reference:
    """Says what the word at these bytes is."""
    node = root.descendant_for_byte_range(start, end) or root
    line = code.count(b"\n", 0, start) + 1
    if "comment" in node.type or _is_docstring(node):
        return Reference(line, line, ReferenceForm.COMMENT)
    if statement := _import_around(node):
        return Reference(line, line, ReferenceForm.IMPORT, _text(statement))
    if node.end_byte - node.start_byte > end - start + 1 or re.search("string|text", node.type):
        return Reference(line, line, ReferenceForm.STRING)
    qualifier = _QUALIFIER.search(code, max(0, start - _QUALIFIER_BYTES), start)
    form = ReferenceForm.QUALIFIED if qualifier else ReferenceForm.BARE
    if not qualifier and _is_declared(node):
        form = ReferenceForm.LOCAL
    if not qualifier and _is_key(node):
        form = ReferenceForm.KEY
    context = qualifier[1].decode() if qualifier else ""
    if not (arguments := _arguments_of(node)):
        return Reference(line, line, form, context)
    return Reference(line, arguments.end_point.row + 1, form, context, True, _count(arguments))


def _defined_by(node: "Node", owner: str) -> Iterator[Definition]:
    line, last_line = node.start_point.row + 1, node.end_point.row + 1
    for name in _listed_members(node) if owner else ():
        yield Definition(name, DefinitionKind.VALUE, line, last_line, owner)
    if not (kind := _KINDS.get(node.type)):
        return
    if node.type.endswith("_specifier") and not node.child_by_field_name("body"):
        return  # `struct page *p` only uses the type.
    if kind is DefinitionKind.NAMESPACE:
        parts = _text(node.child_by_field_name("name")).split(".")
        yield Definition(parts[-1], kind, line, last_line, ".".join(parts[:-1]))
        return
    for name_node, function in _names_of(node):
        scope, _, name = _text(name_node).replace("::", ".").rpartition(".")
        if not _NAME.fullmatch(name) or scope == "module" or _import_in(node):
            continue
        receiver = _type_name(node.child_by_field_name("receiver"))
        typed = scope.removesuffix(".prototype") if scope[:1].isupper() else ""
        own = receiver or typed.rpartition(".")[2] or owner
        found = Definition(name, kind, name_node.start_point.row + 1, last_line, own)
        if kind is DefinitionKind.TYPE:
            yield _as_type(found, node, name_node)
        elif function:
            yield from _as_function(found, node, function)
        else:
            yield replace(found, signature=_declared_type(node), body=_code(_text(node)))


def _names_of(node: "Node") -> Iterator[tuple["Node", "Node | None"]]:
    """Each name that a node defines, with the node that has its parameters if it is a function."""
    for field in ("name", "left", "property"):
        for name in node.children_by_field_name(field):
            value = node.child_by_field_name("value") or node.child_by_field_name("right")
            is_function = _KINDS[node.type] is DefinitionKind.FUNCTION
            has_function = value and value.type in ("arrow_function", "function_expression")
            if node.type != "assignment_expression" or has_function:
                yield name, node if is_function else value if has_function else None
    # In C, the name lies at the heart of its declarators.
    for name in node.children_by_field_name("declarator"):
        function = None
        while name.type.endswith("_declarator") and name.named_children:
            function = name if name.type == "function_declarator" else function
            name = name.child_by_field_name("declarator") or name.named_children[0]
        yield name, function


def _as_function(found: Definition, node: "Node", function: "Node") -> Iterator[Definition]:
    parameters = function.child_by_field_name("parameters")
    results = map(function.child_by_field_name, ("return_type", "result", "returns"))
    waits = "async" if any(child.type == "async" for child in function.children) else ""
    signature = waits + _code("".join(map(_text, (parameters, *results)))) + _declared_type(node)
    has_body = any(each.child_by_field_name("body") for each in (node, function))
    is_declared = not has_body and node.type not in ("macro_definition", "preproc_function_def")
    found = replace(
        found,
        kind=DefinitionKind.FUNCTION,
        signature=signature,
        body="" if is_declared else _code(_text(node)),
        arity=_arity(parameters) if parameters else None,
    )
    if not found.owner or found.name not in (*_CONSTRUCTORS, found.owner):
        yield found
        return
    yield replace(found, name=found.owner, kind=DefinitionKind.CONSTRUCTOR, owner="")
    text = _text(node)
    for match in _ATTRIBUTE.finditer(text):
        line = node.start_point.row + 1 + text.count("\n", 0, match.start())
        yield Definition(match[1], DefinitionKind.VALUE, line, line, found.owner)


def _as_type(found: Definition, node: "Node", name: "Node") -> Definition:
    """The signature is what stands between the name and the members, or all of an alias."""
    body = node.child_by_field_name("body")
    rest = (node.text or b"")[name.end_byte - node.start_byte :]
    header = rest[: max(0, body.start_byte - name.end_byte)] if body else rest.partition(b"{")[0]
    return replace(found, signature=_code(header.decode(errors="replace")))


def _listed_members(node: "Node") -> list[str]:
    """The members that are defined by a bare word: a record's, an enum's, or Ruby's attributes."""
    if node.type == "call" and _text(node).startswith("attr_"):
        return re.findall(r":(\w+)", _text(node))
    parent = node.parent
    if node.type == "property_identifier" and parent and parent.type == "enum_body":
        return [_text(node)]
    is_component = parent and parent.parent and parent.parent.type == "record_declaration"
    if is_component and node.type.endswith("parameter"):
        return [_text(node.child_by_field_name("name"))]
    return []


def _declared_type(node: "Node") -> str:
    """Java and C# write the type once, before a list of declarators."""
    holder = node.parent if node.type == "variable_declarator" else None
    own = node.child_by_field_name("type") or (holder and holder.child_by_field_name("type"))
    return _code(_text(own))


def _arity(parameters: "Node") -> range:
    least = most = 0
    for each in parameters.named_children:
        text = _text(each)
        if "comment" in each.type or _NOT_PASSED.match(text):
            continue
        if _ANY_NUMBER.search(each.type) or _ANY_NUMBER.search(text) or text.startswith("*"):
            most = _MOST_ARGUMENTS
            continue
        count = len(each.children_by_field_name("name")) or 1
        has_default = any(child.type in ("=", "?") for child in each.children)
        is_optional = has_default or (each.type == "keyword_parameter" and not text.endswith(":"))
        least, most = least + (0 if is_optional else count), most + count
    is_open = any(child.type in ("...", "params") for child in parameters.children)
    return range(least, (_MOST_ARGUMENTS if is_open else most) + 1)


def _arguments_of(name: "Node") -> "Node | None":
    """The arguments, if the name is what a call calls."""
    node = name
    while node.parent and node.parent.end_byte == name.end_byte:
        node = node.parent
    call = node.parent
    arguments = call.child_by_field_name("arguments") if call else None
    if not (call and arguments and arguments.start_byte >= name.end_byte):
        return None
    start = call.start_byte
    between = (call.text or b"")[name.end_byte - start : arguments.start_byte - start]
    return arguments if between.strip() in (b"", b".new") or between.startswith(b"<") else None


def _count(arguments: "Node") -> int | None:
    passed = [each for each in arguments.named_children if "comment" not in each.type]
    is_list = "argument" in arguments.type
    is_open = any(_ANY_NUMBER.search(each.type) for each in passed)
    return len(passed) if is_list and not is_open else None


def _is_key(node: "Node") -> bool:
    if node.type.startswith("shorthand_"):
        return True
    whole = node.parent if node.parent and node.parent.type == "literal_element" else node
    mark, holder = whole.next_sibling, whole.parent
    if not (mark and holder and mark.type in (":", "=") and not whole.prev_sibling):
        return False
    around = f"{holder.type} {holder.parent.type if holder.parent else ''}"
    return bool(re.search("keyed_|keyword_arg|^pair|initializer|^field_pattern|^argument ", around))


def _is_declared(node: "Node") -> bool:
    whole = node.parent if node.parent and node.parent.type == "expression_list" else node
    if not (holder := whole.parent):
        return False
    if holder.type.endswith(("parameters", "typed_parameter")):
        return node.type == "identifier"
    if holder.type == "assignment_expression" or holder.type.endswith("_specifier"):
        return False
    fields = map(holder.child_by_field_name, ("name", "left", "pattern", "declarator"))
    return bool(holder.type in _KINDS or _DECLARES.search(holder.type)) and whole in fields


def _is_local(node: "Node") -> bool:
    return bool(_LOCAL.search(node.type) or node.child_by_field_name("arguments"))


def _is_docstring(node: "Node") -> bool:
    holder = node.parent and node.parent.parent
    return node.type == "string_content" and bool(holder and holder.type == "expression_statement")


def _import_around(name: "Node") -> "Node | None":
    found, node = None, name.parent
    while node and not node.type.endswith("block"):
        is_reexport = node.type == "export_statement" and node.child_by_field_name("source")
        if _IMPORT.search(node.type) or is_reexport or _loads_a_file(node) or _import_in(node):
            found = node
        # Go lists all of a file's imports in one statement.
        node = None if node.type == "import_spec" else node.parent
    return found


def _import_in(node: "Node") -> bool:
    """Whether the node is like `a = require("a")`."""
    value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
    return value is not None and _loads_a_file(value)


def _loads_a_file(node: "Node") -> bool:
    if node.type not in ("call", "call_expression", "command"):
        return False
    return bool(_LOADS_A_FILE.fullmatch(node.children[0].text or b""))


def _type_name(node: "Node | None") -> str:
    """The type in `(s *Store[T])` or in `Store<T>`."""
    words = re.findall(r"\w+", re.split(r"[\[<]", _text(node))[0])
    return words[-1] if words else ""


def _text(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


@lru_cache(maxsize=4096)
def _code(text: str) -> str:
    """Most definitions are the same in each version of a file, so the answers are kept."""
    return squeezed(_COMMENT.sub(r"\1", text))
