"""The small faults that can be put into a file's MyHDL processes."""

import ast
import hashlib
from collections import Counter
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path

SWAPS = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitXor: ast.BitOr,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
}


@dataclass(frozen=True)
class Fault:
    """`new` in the place of `old`. Its `name` survives edits to other statements."""

    name: str
    path: Path
    tree: ast.Module = field(repr=False)
    old: ast.AST
    new: ast.AST

    def __str__(self):
        return (
            f"{self.name} {self.path}:{self.old.lineno}  {ast.unparse(self.old)}  →  {ast.unparse(self.new)}"
        )

    def source(self):
        """The whole file, with the fault."""
        return ast.unparse(self._rebuild(self.tree))

    def _rebuild(self, node):
        if node is self.old:
            return self.new
        if isinstance(node, list):
            return [self._rebuild(item) for item in node]
        if isinstance(node, ast.AST):
            return _changed(node, **{name: self._rebuild(value) for name, value in ast.iter_fields(node)})
        return node


def faults(path, text):
    """Every fault that fits the source `text`."""
    tree, seen = ast.parse(text), Counter()
    for process in ast.walk(tree):
        if isinstance(process, ast.FunctionDef) and _is_process(process):
            clocked = "always_comb" not in ast.unparse(process.decorator_list)
            for old in _logic(process.body):
                for new in _variants(old, clocked):
                    key = f"{path} {process.name} {ast.unparse(old)} {ast.unparse(new)}"
                    seen[key] += 1
                    yield Fault(
                        hashlib.sha256(f"{key} {seen[key]}".encode()).hexdigest()[:7], path, tree, old, new
                    )


def _is_process(function):
    return any(ast.unparse(decorator).startswith("always") for decorator in function.decorator_list)


def _logic(nodes):
    """All nodes but slice bounds, where a change would only make the widths disagree."""
    for node in nodes:
        if not isinstance(node, ast.Slice):
            yield node
            yield from _logic(ast.iter_child_nodes(node))


def _variants(node, clocked):
    match node:
        case ast.Compare(ops=[op]) if type(op) in SWAPS:
            yield _changed(node, ops=[SWAPS[type(op)]()])
        case ast.BinOp(op=op) if type(op) in SWAPS:
            yield _changed(node, op=SWAPS[type(op)]())
        case ast.BoolOp(op=op, values=values):
            yield _changed(node, op=SWAPS[type(op)]())
            for dropped in values:
                rest = [value for value in values if value is not dropped]
                yield _changed(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.UnaryOp(op=ast.Not() | ast.Invert()):
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value ^ 1)
        case ast.Assign(targets=[ast.Attribute(attr="next")]) if clocked:
            yield ast.Pass()


def _changed(node, **fields):
    twin = copy(node)
    vars(twin).update(fields)
    return twin
