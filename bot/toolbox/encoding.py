"""A tool's result as JSON: whole for programs, compact for the model."""

from typing import Any

import msgspec
from pydantic_core import to_jsonable_python

from tools.results import Result


def as_data(result: object) -> Any:
    if not isinstance(result, Result):
        return to_jsonable_python(result, fallback=str, inf_nan_mode="strings", bytes_mode="base64")
    fields = msgspec.structs.asdict(result)
    return msgspec.to_builtins({name: v for name, v in fields.items() if name not in result.display_only})


def for_model(result: object, limit: int) -> str:
    data = as_data(result)
    if isinstance(result, Result):
        # The card already credits and links the sources.
        data["sources"] = [
            f"{source['provider']}, {source['as_of']}{', stale' if source['stale'] else ''}"
            for source in data["sources"][:3]
        ]
        data = _compact(data)
    text = msgspec.json.encode(data).decode()
    if len(text) > limit:
        return f"{text[:limit]}\n[Cut: the result has {len(text):,} characters. Ask for less.]"
    return text


def failure_for_model(message: str) -> str:
    return msgspec.json.encode({"error": message}).decode()


def _compact(data: Any) -> Any:
    if isinstance(data, dict):
        # A null `value` is the answer "not reported".
        return {k: _compact(v) for k, v in data.items() if v not in (None, (), []) or k == "value"}
    if isinstance(data, list | tuple):
        return [_compact(item) for item in data]
    if isinstance(data, float):
        rounded = round(data, 4) if abs(data) >= 0.1 else float(f"{data:.4g}")
        return int(rounded) if rounded.is_integer() else rounded
    return data
