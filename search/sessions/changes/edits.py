"""Works out which names a session changed, from the definitions before and after each call."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from grepglass.search.scope.definitions import (
    Definition,
    DefinitionKind,
    ReferenceForm,
    SourceFile,
    Visibility,
    language_of,
)
from grepglass.search.sessions.calls import AuditedCall
from grepglass.search.sessions.changes.change import Change, ChangeKind, DefinitionEdit
from grepglass.search.sessions.changes.project import Project, is_own_work

_Key = tuple[str, str, bool]


def edits_by(call: AuditedCall, project: Project) -> list[DefinitionEdit]:
    """What a call did to the definitions in the files that it changed."""
    edits: list[DefinitionEdit] = []
    number = call.number
    for path in filter(is_own_work, project.tree.changed_by(number)):
        old, new = project.source(path, number), project.source(path, number + 1)
        own = list(_compared(number, path, old, new))
        if new and project.tree.doubt_about(path, number):
            # The old text may not be the agent's, so only what the call spells out counts.
            own = [e for e in own if (e.old and e.new) or e.definition.name in call.typed]
        edits += _with_renames(own)
        if old and not new:
            edits += (DefinitionEdit(number, *gone, ()) for gone in _gone(path, number, project))
    return list({(edit.path, _key(edit.definition)): edit for edit in edits}.values())


def changes_from(edits: Sequence[DefinitionEdit], project: Project, before: int) -> list[Change]:
    """What the edits before a call add up to. A change that was undone since is left out."""
    histories: dict[tuple[str, _Key], list[DefinitionEdit]] = {}
    for edit in edits:
        if edit.call < before:
            histories.setdefault((edit.path, _key(edit.definition)), []).append(edit)
    added: dict[str, list[DefinitionEdit]] = {}
    for first, last in ((history[0], history[-1]) for history in histories.values()):
        if last.new and not first.old:
            added.setdefault(last.definition.name, []).append(last)
    found = filter(None, (_net_change(own, project, before) for own in histories.values()))
    changes = [_with_move(change, added.get(change.name, ())) for change in found]
    gone = {(each.path, each.name) for each in changes if each.kind is ChangeKind.REMOVED}
    changes = [each for each in changes if (each.path, each.definition.owner) not in gone]
    renames = {each.name: each.renamed_to for each in changes if each.renamed_to}
    return _merged(each for each in _with_moved_files(changes) if not _is_respelt(each, renames))


def _key(definition: Definition) -> _Key:
    return definition.owner, definition.name, definition.kind is DefinitionKind.CONSTRUCTOR


def _by_key(file: SourceFile | None) -> dict[_Key, tuple[Definition, ...]]:
    found: dict[_Key, tuple[Definition, ...]] = {}
    for each in file.definitions if file else ():
        found[_key(each)] = (*found.get(_key(each), ()), each)
    return found


def _compared(
    call: int, path: str, old: SourceFile | None, new: SourceFile | None
) -> Iterator[DefinitionEdit]:
    before, after = _by_key(old), _by_key(new)
    for key in before | after:
        edit = DefinitionEdit(call, path, before.get(key, ()), after.get(key, ()))
        if old and new and not edit.new and _is_misread(edit.definition, old, new):
            continue
        if _kind_of(edit.old, edit.new) or not edit.old:
            yield edit


def _is_misread(lost: Definition, old: SourceFile, new: SourceFile) -> bool:
    """A syntax error can hide a definition from the parser, or make a local name look like one."""
    first_line = old.lines[lost.line - 1]
    if new.has_syntax_error:
        return new.has_code(first_line)
    return old.has_syntax_error and not lost.owner and first_line[:1].isspace()


def _kind_of(old: Sequence[Definition], new: Sequence[Definition]) -> ChangeKind | None:
    if not old:
        return None
    if not new:
        return ChangeKind.REMOVED
    if {each.signature for each in old} - {each.signature for each in new}:
        return ChangeKind.SIGNATURE
    if old[0].kind is DefinitionKind.TYPE:
        # A member that a type loses is a change of its own.
        return ChangeKind.BODY if set(new[0].body.split()) - set(old[0].body.split()) else None
    return ChangeKind.BODY if {each.body for each in old} - {each.body for each in new} else None


def _with_renames(edits: Sequence[DefinitionEdit]) -> Iterator[DefinitionEdit]:
    """A name was renamed if one new definition in its file is the same in all but name."""
    added = [edit.definition for edit in edits if not edit.old]

    def shape(each: Definition) -> tuple[str, ...]:
        return each.kind, each.owner, each.signature, each.body.replace(each.name, "")

    for edit in edits:
        alike = [] if edit.new else [new for new in added if shape(new) == shape(edit.definition)]
        here = [new for new in alike if new.line == edit.definition.line]
        yield edit._replace(renamed_to=(here or alike)[0].name) if len(here or alike) == 1 else edit


def _gone(path: str, call: int, project: Project) -> Iterator[tuple[str, Sequence[Definition]]]:
    """A file that a call removed, and each folder that this left empty."""
    extension = posixpath.splitext(path)[1]
    while path and not project.has(path, call + 1):
        folder, name = posixpath.split(path)
        name, owner = name.removesuffix(extension), posixpath.basename(folder)
        yield path, (Definition(name, DefinitionKind.FILE, 1, 1, owner, extension),)
        path, extension = folder, ""


def _net_change(history: Sequence[DefinitionEdit], project: Project, before: int) -> Change | None:
    first, last = history[0], history[-1]
    if last.definition.kind is DefinitionKind.FILE:
        is_back = project.has(last.path, before)
        return None if is_back else Change(ChangeKind.REMOVED, (last,), last.call)
    file = project.source(last.path, before)
    now = _by_key(file).get(_key(last.definition), ())
    if bool(now) != bool(last.new):
        return None
    old = last.definition
    if not now and (_is_imported(old, file) or _is_declared_elsewhere(old, project, before)):
        return None
    # Users of a name that the agent itself defined may date from any of its versions.
    kinds = (_kind_of(edit.old, now) for edit in (history if not first.old else [first]))
    kind = min(filter(None, kinds), key=list(ChangeKind).index, default=None)
    made = [edit for edit in history if _kind_of(edit.old, edit.new) is kind]
    if not kind or (not now and last.definition.kind is DefinitionKind.CONSTRUCTOR):
        return None
    edit = made[-1] if made else first
    if earlier := [each for each in made[:-1] if _is_alike(each.new, edit.new)]:
        edit = edit._replace(repeats=earlier[0].call)
    if first.old and now:
        edit = edit._replace(old=first.old, new=now)
    return Change(kind, (edit,), last.call, is_new=not first.old)


def _is_alike(these: Sequence[Definition], those: Sequence[Definition]) -> bool:
    return [(e.signature, e.body) for e in these] == [(e.signature, e.body) for e in those]


def _is_imported(old: Definition, file: SourceFile | None) -> bool:
    """Whether the file now imports the name that it lost, and so still offers it."""
    references = file.references(old.name) if file and not old.owner else ()
    return any(each.form is ReferenceForm.IMPORT for each in references)


def _is_declared_elsewhere(old: Definition, project: Project, before: int) -> bool:
    """Whether another file still declares the namespace or dependency that this one lost."""
    if old.kind not in (DefinitionKind.NAMESPACE, DefinitionKind.DEPENDENCY):
        return False
    others = (each for file in project.holding(old.name, before) for each in file.definitions)
    names = (f"{each.owner}.{each.name}.".lstrip(".") for each in others if each.kind is old.kind)
    return any(name.startswith(f"{old.owner}.{old.name}.".lstrip(".")) for name in names)


def _with_move(change: Change, added: Sequence[DefinitionEdit]) -> Change:
    old = change.definition
    same = (e for e in added if e.definition.owner == old.owner and e.definition.kind is old.kind)
    moved = next(same, None) if change.kind is ChangeKind.REMOVED else None
    return replace(change, moved_to=moved.path) if moved else change


def _with_moved_files(changes: Sequence[Change]) -> Iterator[Change]:
    """Mark a removed file as moved if its names have all moved to one file.

    In a language where code imports the file itself, the file's move then stands for those of its
    names.
    """
    targets: dict[str, set[str]] = {}
    for change in (each for each in changes if each.moved_to):
        targets.setdefault(change.path, set()).add(change.moved_to)
    moves = {path: min(own) for path, own in targets.items() if len(own) == 1}
    files = {each.path for each in changes if each.definition.kind is DefinitionKind.FILE}
    for change in changes:
        is_imported = language_of(change.path).visibility is Visibility.FILE
        if change.definition.kind is DefinitionKind.FILE:
            yield replace(change, moved_to=moves.get(change.path, ""))
        elif not (change.moved_to and change.path in files and is_imported):
            yield change


def _is_respelt(change: Change, renames: Mapping[str, str]) -> bool:
    """Whether the only edit to this definition was to follow the renaming of another."""
    edit = change.edits[0]
    if change.kind is ChangeKind.REMOVED:
        return False
    old, new = (own[0].signature + own[0].body for own in (edit.old, edit.new))
    respelt = reduce(lambda text, pair: text.replace(*pair), renames.items(), old)
    return respelt == new != old


def _merged(changes: Iterable[Change]) -> list[Change]:
    """Join the changes of one kind to one name, since a use could belong to any of them."""
    merged: dict[tuple[object, ...], Change] = {}
    for change in sorted(changes, key=lambda each: each.call):
        old = change.definition
        is_alone = change.kind is ChangeKind.BODY or old.kind is DefinitionKind.FILE
        key = (old.name, change.kind, bool(old.owner), is_alone and (change.path, _key(old)))
        if first := merged.get(key):
            last_call = max(first.last_call, change.last_call)
            change = replace(first, edits=first.edits + change.edits, last_call=last_call)
        merged[key] = change
    return list(merged.values())
