"""JSON schemas made strict and small for the model, and its arguments read back against them."""

import json
from collections.abc import Iterator
from typing import Any

from tools.errors import BadArgument

Schema = dict[str, Any]

MAX_DEPTH = 10
MAX_PROPERTIES = 5_000
MAX_ENUM_VALUES = 1_000

_NOISE = {"title", "$schema", "$id", "$comment", "$defs", "definitions", "discriminator"}
_FORMATS = {"date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_STRUCTURE = {"type", "description", "enum", "anyOf", "items", "properties", "required", "$ref"}
_BOUNDS = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minItems", "maxItems", "minLength", "maxLength", "pattern", "format"),
}
_NEVER_STRICT = {
    *("allOf", "not", "if", "then", "else", "prefixItems", "contains", "patternProperties"),
    *("propertyNames", "dependentRequired", "dependentSchemas", "dependencies"),
}
_HOLDS_A_SCHEMA = {"items", "additionalProperties", "propertyNames", "not", "if", "then", "else", "contains"}
_OPENERS = {"anyOf", "oneOf", "allOf", "patternProperties"}  # these can admit names beyond `properties`
_NULL = {"type": "null"}


class _NotStrict(Exception):
    pass


class Parameters:
    """A tool's arguments: `schema` and `strict` are for the model, and `read` takes its answer."""

    def __init__(self, source: Schema) -> None:
        self._source = source
        self._recursive: dict[str, str] = {}
        self._plain: Schema = {"type": "object", "properties": {}} | self._inline(source, ())
        self._plain.pop("description", None)
        self._definitions: dict[str, Schema] = {}
        while pending := [ref for ref, name in self._recursive.items() if name not in self._definitions]:
            for ref in pending:
                self._definitions[self._recursive[ref]] = self._inline(self._target(ref), (ref,))
        if "$ref" in self._plain:
            self._plain = self._definitions[self._plain["$ref"].rpartition("/")[2]]
        try:
            self.schema, self.strict = self._strict_root(), True
        except _NotStrict:
            self.schema, self.strict = _with_definitions(_loose_root(self._plain), self._definitions), False

    def read(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Drop the nulls that stand for defaults, and refuse unknown or missing names at any depth."""
        return self._read_object(arguments, self._plain, "")

    def _inline(self, node: Any, trail: tuple[str, ...]) -> Any:
        if not isinstance(node, dict):
            return node
        if len(node.get("allOf", ())) == 1:
            node = node["allOf"][0] | _without(node, "allOf")
        if ref := node.get("$ref"):
            if ref not in trail and ref not in self._recursive:
                inlined = self._inline(self._target(ref), (*trail, ref))
                if ref not in self._recursive:
                    return inlined | self._inline(_without(node, "$ref"), trail)
            name = self._recursive.setdefault(ref, f"d{len(self._recursive)}")
            node = node | {"$ref": f"#/$defs/{name}"}
        tidy = _without(node, *_NOISE)
        if "array" in _types(tidy):
            tidy.setdefault("items", {})  # OpenAI refuses an array without it, strict or not
        for key in tidy.keys() & {"properties", "patternProperties"}:
            tidy[key] = {name: self._inline(inner, trail) for name, inner in tidy[key].items()}
        for key in tidy.keys() & _HOLDS_A_SCHEMA:
            tidy[key] = self._inline(tidy[key], trail)
        for key in tidy.keys() & {"anyOf", "oneOf", "allOf", "prefixItems"}:
            tidy[key] = [self._inline(branch, trail) for branch in tidy[key]]
        return tidy

    def _target(self, ref: str) -> Schema:
        node: Any = self._source
        for step in ref.split("/")[1:]:
            node = node[int(step) if isinstance(node, list) else step.replace("~1", "/").replace("~0", "~")]
        return dict(node)

    def _strict_root(self) -> Schema:
        if self._plain.keys() & {"anyOf", "oneOf"}:
            raise _NotStrict
        definitions = {name: _strict(node, 2) for name, node in self._definitions.items()}
        root = _strict(self._plain, 1)
        nodes = [node for top in (root, *definitions.values()) for node in _walk(top)]
        if (
            sum(len(node.get("properties", ())) for node in nodes) > MAX_PROPERTIES
            or sum(len(node.get("enum", ())) for node in nodes) > MAX_ENUM_VALUES
        ):
            raise _NotStrict
        return _with_definitions(root, definitions)

    def _read(self, value: Any, node: Any, path: str) -> Any:
        if not isinstance(node, dict):
            return value
        if "$ref" in node:
            node = self._definitions[node["$ref"].rpartition("/")[2]]
        if isinstance(value, dict) and "properties" in node:
            return self._read_object(value, node, path)
        if branches := node.get("anyOf") or node.get("oneOf"):
            return self._read_union(value, branches, path)
        if isinstance(value, dict):
            inner = node.get("additionalProperties")
            return {key: self._read(item, inner, f"{path}{key}.") for key, item in value.items()}
        if isinstance(value, list):
            return [self._read(item, node.get("items"), f"{path}{n}.") for n, item in enumerate(value)]
        return _read_scalar(value, node, path)

    def _read_object(self, value: dict[str, Any], node: Schema, path: str) -> dict[str, Any]:
        properties, required = node["properties"], node.get("required", ())
        others = node.get(
            "additionalProperties", not self.strict and (not properties or bool(node.keys() & _OPENERS))
        )
        if others is False and (unknown := [path + key for key in value if key not in properties]):
            known = f"Use only: {', '.join(properties)}." if properties else "It takes none."
            raise BadArgument(f"Unknown argument {', '.join(unknown)[:200]}. {known}")
        given = {k: v for k, v in value.items() if v is not None or k in required or k not in properties}
        for key in required:
            if key not in given and _allows_null(properties.get(key)):
                given[key] = None
        if missing := [path + key for key in required if key not in given]:
            raise BadArgument(f"Missing argument {', '.join(missing)}.")
        return {k: self._read(v, properties.get(k, others), f"{path}{k}.") for k, v in given.items()}

    def _read_union(self, value: Any, branches: list[Any], path: str) -> Any:
        kind = "object" if isinstance(value, dict) else "array" if isinstance(value, list) else None
        others = [branch for branch in branches if branch != _NULL]
        fitting = [b for b in others if isinstance(b, dict) and b.get("type", kind) == kind] if kind else []
        problems = []
        for branch in others if len(others) == 1 else fitting:
            try:
                return self._read(value, branch, path)
            except BadArgument as problem:
                problems.append(str(problem))
        if problems:
            raise BadArgument(" Or: ".join(dict.fromkeys(problems)))
        return value


def _read_scalar(value: Any, node: Schema, path: str) -> Any:
    if isinstance(value, bool) and node.get("type") in ("integer", "number"):
        raise BadArgument(f"{path[:-1]}: give a number, not {json.dumps(value)}.")
    choices = [node["const"]] if "const" in node else node.get("enum")
    if not choices or value is None or value in choices:
        return value
    alike = [choice for choice in choices if str(choice).casefold() == str(value).strip().casefold()]
    if len(alike) != 1:
        raise BadArgument(f"{path[:-1]}: use one of {_json(choices)[1:-1][:300]}.")
    return alike[0]


def _loose_root(root: Schema) -> Schema:
    """The root may not be a union even when not strict, so the branches' properties are pooled."""
    properties = dict(root["properties"])
    for branch in (*root.get("anyOf", ()), *root.get("oneOf", ()), *root.get("allOf", ())):
        properties = branch.get("properties", {}) | properties
    return _without(root, "anyOf", "oneOf", "allOf", "not") | {"properties": properties}


def _strict(node: Any, depth: int) -> Schema:
    if not isinstance(node, dict) or node.keys() & _NEVER_STRICT:
        raise _NotStrict
    if "$ref" in node:
        return {"$ref": node["$ref"]}  # strict mode allows nothing beside a reference
    strict = {key: value for key, value in node.items() if key in _STRUCTURE | _BOUNDS}
    if "const" in node:
        strict["enum"] = [node["const"]]
    if strict.get("format") not in _FORMATS:
        strict.pop("format", None)
    if "(?" in strict.get("pattern", ""):
        del strict["pattern"]
    if branches := node.get("anyOf") or node.get("oneOf"):
        if "properties" in node:
            raise _NotStrict
        return _union([_strict(branch, depth) for branch in branches]) | _without(strict, "anyOf", "type")
    if not (kinds := _types(strict)):
        raise _NotStrict
    if "array" in kinds:
        strict["items"] = _strict(node.get("items"), depth + 1)
    if "object" in kinds:
        strict |= _strict_object(node, depth)
    return strict


def _strict_object(node: Schema, depth: int) -> Schema:
    properties, required = node.get("properties", {}), node.get("required", ())
    is_open = node.get("additionalProperties", depth > 1 and not properties) is not False
    if is_open or depth > MAX_DEPTH or set(required) - set(properties):
        raise _NotStrict
    closed = {}
    for name, source in properties.items():
        field = _strict(source, depth + 1)
        description = field.pop("description", "")
        if name not in required:
            field = _union([field, _NULL])
            if source.get("default") not in (None, [], ""):
                description = f"{description} Default: {_json(source['default'])}".lstrip()
        closed[name] = field | ({"description": description} if description else {})
    return {"properties": closed, "required": list(closed), "additionalProperties": False}


def _union(branches: list[Schema]) -> Schema:
    flat = [inner for branch in branches for inner in branch.get("anyOf", [branch])]
    others = [branch for branch in flat if branch != _NULL]
    null = [_NULL] if len(others) < len(flat) and not any(map(_allows_null, others)) else []
    if len(others) != 1 or "$ref" in others[0]:
        return {"anyOf": others + null} if others else dict(_NULL)
    only = dict(others[0])
    if null:
        only["type"] = [*_types(only), "null"]
        if "enum" in only:
            only["enum"] = [*only["enum"], None]
    return only


def _allows_null(node: Any) -> bool:
    return isinstance(node, dict) and (
        "null" in _types(node) or any(map(_allows_null, node.get("anyOf", ())))
    )


def _types(node: Schema) -> list[str]:
    kind = node.get("type", [])
    return [kind] if isinstance(kind, str) else list(kind)


def _walk(node: Schema) -> Iterator[Schema]:
    yield node
    items = [node["items"]] if isinstance(node.get("items"), dict) else []
    for child in (*node.get("properties", {}).values(), *node.get("anyOf", ()), *items):
        yield from _walk(child)


def _with_definitions(root: Schema, definitions: dict[str, Schema]) -> Schema:
    return root | {"$defs": definitions} if definitions else root


def _without(node: Schema, *keys: str) -> Schema:
    return {key: value for key, value in node.items() if key not in keys}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
