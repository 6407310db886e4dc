"""MyHDL's analysed processes and functions as VHDL text."""

import ast
import textwrap
from collections.abc import Iterator
from typing import Any, TextIO

from myhdl import SignalType
from myhdl.conversion._misc import _kind

from farfifo.flow.vhdl.expressions import Expressions, functions_called, vhdl_type


class ProcessWriter:
    """Stands in for MyHDL's visitors, which write a process to `body` and its functions to `declarations`."""

    def __init__(self, tree: Any, body: TextIO, declarations: TextIO) -> None:
        self._body, self._declarations = body, declarations

    def visit(self, tree: Any) -> None:
        """Writes the process."""
        self._write_functions(tree)
        unit = _Unit(tree)
        lines = list(unit.statements(tree.body[0].body))
        if tree.kind != _kind.SIMPLE_ALWAYS_COMB:
            trigger = "all"
            if tree.kind == _kind.ALWAYS_DECO:
                (edge,) = tree.senslist
                trigger, lines = edge.sig._name, [f"if {edge._toVHDL()} then", *_indent(lines), "end if;"]
            lines = [f"{tree.name}: process ({trigger}) is", *unit.wrap(lines), "end process;"]
        comment = [f"-- {line}" for line in (tree.body[0].doc or "").splitlines()]
        self._body.write("\n".join([*comment, *lines, "", ""]))

    def _write_functions(self, caller: Any) -> None:
        for tree in functions_called(caller):
            self._write_functions(tree)
            unit = _Unit(tree)
            inputs = "; ".join(
                f"{_variable(name)}: {vhdl_type(tree.symdict[name])}" for name in tree.argnames
            )
            result = vhdl_type(tree.returnObj).partition("(")[0]
            head = f"impure function {tree.name}({inputs}) return {result} is"
            lines = unit.wrap(list(unit.statements(tree.body[0].body)))
            self._declarations.write("\n".join([head, *lines, "end function;", "", ""]))


class _Unit:
    """The body of one process or function."""

    def __init__(self, tree: Any) -> None:
        self._tree = tree
        samples = {name: tree.symdict[name] for name in tree.argnames} | tree.vardict
        variables = {
            name: (_variable(name), sample.val if isinstance(sample, SignalType) else sample)
            for name, sample in samples.items()
        }
        self._expressions = Expressions(tree, variables)

    def wrap(self, lines: list[str]) -> list[str]:
        """The variables' declarations, "begin" and `lines`."""
        counters = {node.target.id for node in ast.walk(self._tree) if isinstance(node, ast.For)}  # type: ignore[attr-defined]
        declared = [(name, sample) for name, sample in self._tree.vardict.items() if name not in counters]
        variables = [f"variable {_variable(name)}: {vhdl_type(sample)};" for name, sample in declared]
        return [*_indent(variables), "begin", *_indent(lines)]

    def statements(self, body: list[Any]) -> Iterator[str]:
        """The lines of a list of statements."""
        expressions = self._expressions
        for node in body:
            match node:
                case ast.Assign(targets=[target], value=value):
                    yield from self._assignment(target, value)
                case ast.AugAssign(target=target, op=op, value=value):
                    yield from self._assignment(target, ast.BinOp(target, op, value))
                case ast.If():
                    yield from self._choice(node)
                case ast.For(target=ast.Name(id=name), iter=steps):
                    numbers = expressions.constant(steps)
                    if abs(numbers.step) != 1:
                        raise NotImplementedError(f"{self._tree.name}: VHDL loops step by one")
                    way = "to" if numbers.step > 0 else "downto"
                    yield f"for {_variable(name)} in {numbers.start} {way} {numbers.stop - numbers.step} loop"
                    yield from _indent(list(self.statements(node.body)))
                    yield "end loop;"
                case ast.Return(value=value):
                    yield f"return {expressions.like(value, self._tree.returnObj)};"
                case ast.Break():
                    yield "exit;"
                case ast.Pass() | ast.Expr(value=ast.Constant()):
                    pass
                case _:
                    raise NotImplementedError(f"{self._tree.name}: no VHDL for {ast.unparse(node)}")

    def _choice(self, node: Any) -> Iterator[str]:
        for number, (test, body) in enumerate(node.tests):
            yield f"{'elsif' if number else 'if'} {self._expressions.truth(test)} then"
            yield from _indent(list(self.statements(body)))
        if node.else_:
            yield "else"
            yield from _indent(list(self.statements(node.else_)))
        yield "end if;"

    def _assignment(self, target: Any, value: Any) -> Iterator[str]:
        expressions = self._expressions
        place, sample = expressions.place(target)
        is_signal = any(getattr(node, "attr", None) == "next" for node in ast.walk(target))
        start = f"{place} {'<=' if is_signal else ':='}"
        is_lookup = isinstance(value, ast.Subscript) and expressions.is_constant(value.value)
        if (
            is_lookup
            and not expressions.is_constant(value)
            and isinstance(expressions.constant(value.value), tuple)
        ):
            table = expressions.constant(value.value)
            yield f"case {expressions.integer(value.slice)} is"
            for index, entry in enumerate(table):
                choice = index if index < len(table) - 1 else "others"
                yield f"    when {choice} => {start} {expressions.like(ast.Constant(int(entry)), sample)};"
            yield "end case;"
        else:
            yield f"{start} {expressions.like(value, sample)};"


def _variable(name: str) -> str:
    """Out of the way of keywords."""
    return f"{name.strip('_')}_v"


def _indent(lines: list[str]) -> list[str]:
    return [textwrap.indent(line, "    ") for line in lines]
