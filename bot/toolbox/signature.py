"""A function's parameters as a pydantic model, which gives their schema and checks a call."""

import dataclasses
import inspect
import json
import sys
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any

import typing_extensions
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, create_model
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from bot.errors import SetupError
from bot.toolbox.schema import Parameters
from bot.toolbox.tool import Arguments, Injected
from tools.errors import BadArgument

_CONFIG = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
_USABLE = "Use str, int, float, bool, a date, Literal, an enum, a list, a dataclass or a pydantic model."


class Signature:
    def __init__(
        self, function: Callable[..., Any], injected: Collection[type], descriptions: Mapping[str, str]
    ) -> None:
        self._parameters = inspect.signature(function).parameters
        self._injected: dict[str, type] = {}
        fields: dict[str, Any] = {}
        problems = []
        for name, parameter in self._parameters.items():
            try:
                annotation = _annotation(function, parameter)
            except SetupError as problem:
                problems.append(str(problem))
                continue
            if any(annotation is kind for kind in injected):
                self._injected[name] = annotation
                continue
            # Aliases, since a parameter may be called `json`, `schema` or `_from`, and a field may not.
            described = Field(description=descriptions[name]) if descriptions.get(name) else Field()
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[f"p_{name}"] = (Annotated[annotation, described, Field(alias=name)], default)
        if not problems:
            try:
                self._model = create_model("Arguments", __config__=_CONFIG, **fields)
                self.parameters = Parameters(self._model.model_json_schema(schema_generator=_Schemas))
            except Exception as error:
                problems = _unusable(fields) or [f"its parameters cannot be described: {error}"]
        if problems:
            raise SetupError(" ".join(problems))

    def check(self, arguments: Arguments) -> dict[str, Any]:
        """The model's arguments as Python values, with the defaults filled in."""
        try:
            model = self._model.model_validate_json(json.dumps(self.parameters.read(arguments)))
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors()[:5]]
            raise BadArgument(" ".join(problems)) from None
        values = {}
        for field, value in model:
            name = field.removeprefix("p_")
            default = self._parameters[name].default
            # pydantic copies defaults, and the function may test for its own.
            keep = field in model.model_fields_set or isinstance(default, FieldInfo)
            values[name] = value if keep or default is inspect.Parameter.empty else default
        return values

    def bind(self, values: dict[str, Any], injected: Injected) -> tuple[list[Any], dict[str, Any]]:
        named = values | {name: injected[kind] for name, kind in self._injected.items()}
        positional = [named.pop(n) for n, p in self._parameters.items() if p.kind is p.POSITIONAL_ONLY]
        return positional, named


class _Schemas(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        number: JsonSchemaValue = super().decimal_schema(schema)["anyOf"][0]
        return number

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value


def _annotation(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    name = parameter.name
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        raise SetupError(
            f"`{parameter}` cannot be described: name each parameter (in a decorator, use functools.wraps)."
        )
    if parameter.annotation is parameter.empty:
        raise SetupError(f"`{name}` has no type: add one, as in `{name}: str`.")

    # One at a time, so that a return type imported only for type checkers does no harm.
    def holder() -> None: ...

    holder.__annotations__ = {name: parameter.annotation}
    try:
        scope = getattr(inspect.unwrap(function), "__globals__", {})
        annotation = typing.get_type_hints(holder, scope, include_extras=True)[name]
        if sys.version_info < (3, 12):
            _admit_typed_dicts(annotation, set())
    except Exception as error:
        raise SetupError(
            f"the type of `{name}` is unknown ({error}): import it when the file loads."
        ) from None
    return annotation


def _admit_typed_dicts(annotation: Any, seen: set[type]) -> None:
    """Before Python 3.12 pydantic refuses `typing.TypedDict`, so each is given a twin that it accepts."""
    for inner in typing.get_args(annotation):
        _admit_typed_dicts(inner, seen)
    is_typed_dict = typing_extensions.is_typeddict(annotation)
    if not isinstance(annotation, type) or annotation in seen:
        return
    if not is_typed_dict and not dataclasses.is_dataclass(annotation):
        return
    seen.add(annotation)
    hints = typing.get_type_hints(annotation, include_extras=True)
    for hint in hints.values():
        _admit_typed_dicts(hint, seen)
    if typing.is_typeddict(annotation):
        original: Any = annotation
        twin = typing.cast(Any, typing_extensions.TypedDict)(original.__name__, hints)
        twin.__required_keys__ = twin.__required_keys__ & original.__required_keys__
        original.__get_pydantic_core_schema__ = lambda _, handler: handler.generate_schema(twin)


def _unusable(fields: dict[str, Any]) -> list[str]:
    problems = []
    for field, (annotation, _) in fields.items():
        bare = typing.get_args(annotation)[0]
        try:
            TypeAdapter(bare).json_schema()
        except Exception:
            kind = inspect.formatannotation(bare).rpartition(".")[2] if isinstance(bare, type) else bare
            problems.append(f"`{field.removeprefix('p_')}` is a {kind}, which a model cannot send. {_USABLE}")
    return problems
