"""Which tests a fault is shown to: those of its block, or of the nearest assemblies that have any."""

import ast
from functools import cache
from os.path import commonprefix
from pathlib import Path

HDL, TESTS = Path("generators/farfifo/hdl"), Path("tests/hdl")


def suite(root, path):
    """Test files for the source file `path`, the likeliest first. All paths are relative to `root`."""
    mirror = TESTS / path.relative_to(HDL).with_name(f"test_{path.name}")
    tests, modules, found = _files(root, TESTS, "test_*.py"), {path}, set()
    while modules and not found:
        found = {test for test in tests if _built_by_test(root, test) & modules}
        modules = {holder for holder in _files(root, HDL, "*.py") if _built_by(root, holder) & modules}
    found |= {mirror} & set(tests)
    return sorted(found, key=lambda test: (-len(commonprefix([test.as_posix(), mirror.as_posix()])), test))


@cache
def _files(root, folder, pattern):
    return [path.relative_to(root) for path in (root / folder).rglob(pattern)]


@cache
def _imports(root, path):
    """Each of the project's files that `path` imports from, with the name taken; no name for a whole module."""
    found = set()
    for node in ast.walk(ast.parse((root / path).read_text())):
        if isinstance(node, ast.ImportFrom):
            base = Path("generators" if node.module.startswith("farfifo") else "", *node.module.split("."))
            for alias in node.names:
                found |= {(base / f"{alias.name}.py", None), (base.with_suffix(".py"), alias.name)}
    return {(file, name) for file, name in found if (root / file).is_file()}


@cache
def _blocks(root, path):
    functions = [
        node for node in ast.parse((root / path).read_text()).body if isinstance(node, ast.FunctionDef)
    ]
    return {function.name for function in functions if "block" in map(ast.unparse, function.decorator_list)}


@cache
def _built_by(root, path):
    """The files whose blocks `path` imports."""
    return {file for file, name in _imports(root, path) if name is None or name in _blocks(root, file)}


def _built_by_test(root, path):
    helpers = {file for file, _ in _imports(root, path) if file.is_relative_to(TESTS)}
    return _built_by(root, path).union(*(_built_by_test(root, helper) for helper in helpers))
