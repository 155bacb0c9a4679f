"""Describes the public Python modules. griffe reads their source, and judges changes of signature."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import griffe

import windfall

# Each includes its submodules.
PUBLIC_MODULES = ("client", "errors", "sharding", "store.revisions", "testing", "wire")

FOLDERS = [Path(folder) for folder in windfall.__path__]  # it is a namespace package, so it has several


def describe_modules(folders: Sequence[Path] = FOLDERS) -> dict[str, Any]:
    loader = griffe.GriffeLoader(allow_inspection=False)
    loader.finder = _Finder([folder.parent for folder in folders])
    package = loader.load("windfall", try_relative_path=False)
    modules = [package[name] for name in PUBLIC_MODULES if _has(package, name)]
    for module in modules:  # the list grows
        modules += [each for each in module.members.values() if not each.is_alias and each.is_module]
    return {module.path: _describe_module(module) for module in modules}


def list_generated_modules(folders: Sequence[Path] = FOLDERS) -> list[str]:
    """`buf breaking` guards what is in them."""
    files = (
        file.relative_to(folder.parent) for folder in folders for file in folder.glob("api/**/*_pb2*.py")
    )
    return sorted(".".join(file.with_suffix("").parts) for file in files)


def is_signature(description: object) -> bool:
    return isinstance(description, str) and description.startswith(("def (", "async def ("))


def compare_signatures(released: str, current: str) -> Iterator[str]:
    if released.startswith("async") != current.startswith("async"):
        yield "it changed between `def` and `async def`"
    old, new = (
        griffe.visit("api", Path("api.py"), f"{signature.replace('def (', 'def function(', 1)}: ...")
        for signature in (released, current)
    )
    for breakage in griffe.find_breaking_changes(old, new):
        parameter = breakage.old_value or breakage.new_value
        yield f"{breakage.kind.value}: {parameter.name}"


class _Finder(griffe.ModuleFinder):
    """Skips the generated code, which would take longer to read than all the rest."""

    def submodules(self, module: griffe.Module) -> list[griffe.NamePartsAndPathType]:
        return [(parts, path) for parts, path in super().submodules(module) if parts[0] != "api"]


def _has(package: griffe.Object | griffe.Alias, name: str) -> bool:
    try:
        package[name]
    except KeyError:
        return False
    return True


def _describe_module(module: griffe.Module) -> dict[str, Any]:
    """An imported name is public only if `__all__` lists it. It is then described as if defined here."""
    exported = set(map(str, module.exports or ()))
    return {
        name: _describe(member)
        for name, member in module.members.items()
        if name in exported
        or not (name.startswith("_") or member.is_alias or member.is_module or _is_type_variable(member))
    }


def _is_type_variable(member: object) -> bool:
    return isinstance(member, griffe.Attribute) and str(member.value).startswith(("TypeVar(", "ParamSpec("))


def _describe(member: griffe.Object | griffe.Alias) -> Any:
    target = member.final_target if isinstance(member, griffe.Alias) else member
    if isinstance(target, griffe.Class):
        return _describe_class(target)
    if isinstance(target, griffe.Function):
        return _describe_function(target)
    if isinstance(target, griffe.Attribute):
        return _describe_attribute(target)
    return target.kind.value


def _describe_class(cls: griffe.Class) -> dict[str, Any]:
    """What it inherits from a public base is described there, except for an error's status `code`."""
    members = cls.members | {
        name: member
        for name, member in cls.inherited_members.items()
        if name == "code" or member.final_target.path.split(".")[-2].startswith("_")
    }
    description = {
        name: _describe(member)
        for name, member in members.items()
        if not name.startswith("_") or name.endswith("__")
    }
    bases = {str(base).partition("[")[0] for each in (cls, *cls.mro()) for base in each.bases}
    if public_bases := sorted(base for base in bases if not base.startswith("_")):
        description["(bases)"] = public_bases
    if "NamedTuple" in bases:  # callers may unpack it, so even a new field would break them
        description["(fields)"] = ", ".join(cls.attributes)
    return description


def _describe_function(function: griffe.Function) -> str:
    """The signature without annotations, which may name internal types."""
    kinds = [each.kind for each in function.parameters]
    parts = []
    for each in function.parameters:
        if each.kind is griffe.ParameterKind.var_positional:
            parts.append(f"*{each.name}")
        elif each.kind is griffe.ParameterKind.var_keyword:
            parts.append(f"**{each.name}")
        else:
            parts.append(each.name if each.default is None else f"{each.name}={each.default}")
    if griffe.ParameterKind.keyword_only in kinds and griffe.ParameterKind.var_positional not in kinds:
        parts.insert(kinds.index(griffe.ParameterKind.keyword_only), "*")
    if positional_only := kinds.count(griffe.ParameterKind.positional_only):
        parts.insert(positional_only, "/")
    return f"{'async ' * ('async' in function.labels)}def ({', '.join(parts)})"


def _describe_attribute(attribute: griffe.Attribute) -> Any:
    """A constant's value counts, and so does a class attribute's, such as an RPC of the client."""
    try:
        value = ast.literal_eval(str(attribute.value))
    except (ValueError, SyntaxError):
        return str(attribute.value) if "class-attribute" in attribute.labels else "attribute"
    return value if isinstance(value, str | int | float | None) and attribute.value else "attribute"
