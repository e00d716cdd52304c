"""Arithmetic in bounded decimals, so that no expression can run long or grow large."""

import ast
import decimal
import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal

from simpleeval import InvalidExpression, SimpleEval

from tools.errors import BadArgument
from tools.results import Result

MAX_CHARS = 1_000
CONTEXT = decimal.Context(
    prec=40,
    Emax=300,
    Emin=-300,
    traps=[decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow, decimal.Underflow],
)
SYMBOLS = str.maketrans({"×": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "$": "", "€": "", "£": ""})
SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "t": 12, "trillion": 12}
GROUPED = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")
HELP = "Use numbers, + - * / ^ %, brackets, and sqrt, ln, log10, exp, round, min, max or abs."


class Calculation(Result, frozen=True, kw_only=True):
    expression: str
    value: int | float


def _round(value: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-places), decimal.ROUND_HALF_UP)


def _log(value: Decimal, base: Decimal | None = None) -> Decimal:
    return value.ln() if base is None else value.ln() / base.ln()


def _floor_divide(a: Decimal, b: Decimal) -> Decimal:
    return a // b - (1 if a % b and (a < 0) != (b < 0) else 0)


OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: _floor_divide,
    ast.Mod: lambda a, b: a - b * _floor_divide(a, b),
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "sqrt": Decimal.sqrt,
    "ln": Decimal.ln,
    "log": _log,
    "log10": Decimal.log10,
    "exp": Decimal.exp,
    "round": _round,
    "min": min,
    "max": max,
    "abs": abs,
    "percent": lambda value: value / 100,
}


async def calculate(expression: str) -> Calculation:
    """Do arithmetic. Never work out a figure yourself.

    Args:
        expression: Such as (269.7 - 250) / 250 * 100.
    """
    if len(expression) > MAX_CHARS:
        raise BadArgument(f"An expression can have up to {MAX_CHARS:,} characters. Work it out in parts.")
    expression = " ".join(expression.split()).strip("=? ")
    try:
        source = _as_python(expression)
        with decimal.localcontext(CONTEXT):
            value = _evaluate(source)
    except ZeroDivisionError:
        raise BadArgument("That divides by zero. Check the divisor.") from None
    except (decimal.Overflow, decimal.Underflow):
        raise BadArgument("That is out of range. Keep numbers between 1e-300 and 1e300.") from None
    except decimal.InvalidOperation:
        raise BadArgument("That has no real answer. Check for 0/0, or a root or log of a negative.") from None
    except (InvalidExpression, SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
        raise BadArgument(f"I can't read that as arithmetic. {HELP}") from None
    whole = value == value.to_integral_value() and abs(value) < 2**63
    notes = ("With no base given, log is the natural logarithm.",) if "log(" in source else ()
    return Calculation(
        expression=expression, value=int(value) if whole else float(value), sources=(), notes=notes
    )


def _as_python(expression: str) -> str:
    text = expression.lower().translate(SYMBOLS).strip()
    text = re.sub(r"\b(?:min|max)\(([^()]*)", _separate_arguments, text)
    text = GROUPED.sub(lambda found: found[0].replace(",", ""), text)
    text = re.sub(rf"(?<=\d) ?({'|'.join(SCALES)})\b", lambda found: f"e{SCALES[found[1]]}", text)
    text = re.sub(r"(?<=[\d)%]) ?(?:of|x)(?=[ \d(])", " * ", text)
    # Between two numbers, % is the remainder.
    text = re.sub(r"([\d.]+) ?%(?! ?[\w.(])", r"percent(\1)", text)
    if not re.fullmatch(r"[a-z0-9 .,+*/%()-]+", text):
        raise ValueError("not arithmetic")
    return text


def _separate_arguments(call: re.Match[str]) -> str:
    if ", " in call[1] or not GROUPED.search(call[1]):
        return call[0]
    if call[1].count(",") == 1:
        return call[0].replace(",", ", ")
    raise BadArgument(
        "Those commas could mark thousands or separate numbers. Put a space after each separator."
    )


def _evaluate(source: str) -> Decimal:
    tree = ast.parse(source, mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            _refuse_loose_percentage(node)
    names = {"pi": Decimal(math.pi), "e": Decimal(1).exp()}
    evaluator = SimpleEval(OPERATORS, FUNCTIONS, names)
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name)}
    # From the digits as typed, since a float has already lost some.
    evaluator.nodes[ast.Constant] = lambda node: +Decimal(source[node.col_offset : node.end_col_offset])
    value = evaluator.eval(source, previously_parsed=tree)
    if not isinstance(value, Decimal):
        raise ValueError("not a number")
    if not value.is_finite():
        raise decimal.InvalidOperation
    return value


def _refuse_loose_percentage(total: ast.BinOp) -> None:
    """200 + 10% is 220 on a desk calculator and 200.1 in a spreadsheet. They agree on 1 + 10%."""
    left, right = total.left, total.right
    while isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add | ast.Sub):
        left = left.left
    if _is_percentage(right) and not _is_percentage(left) and getattr(left, "value", None) != 1:
        raise BadArgument("Adding a percentage to a number is ambiguous. Write it like 200 * (1 + 10%).")


def _is_percentage(node: ast.expr) -> bool:
    node = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) == "percent"
