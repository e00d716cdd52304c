import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.toolbox.schema import Parameters

TEXT = {"type": "string"}


def holding(**properties):
    return {"type": "object", "properties": properties}


def nested(depth):
    return holding(inner=nested(depth - 1)) if depth else TEXT


@pytest.mark.parametrize(
    "inner",
    [
        {},
        {"type": "object"},
        {"type": "array"},
        {"allOf": [TEXT, {"minLength": 1}]},
        {"type": "integer", "enum": list(range(1001))},
        nested(10),
    ],
)
def test_what_strict_mode_would_refuse_is_sent_without_it(inner):
    parameters = Parameters(holding(value=inner))

    assert not parameters.strict
    assert "value" in parameters.schema["properties"]


def test_a_union_at_the_root_becomes_one_object():
    parameters = Parameters({"type": "object", "oneOf": [holding(id=TEXT), holding(name=TEXT)]})

    assert parameters.schema == holding(id=TEXT, name=TEXT)
    assert parameters.read({"name": "a"}) == {"name": "a"}


def test_a_schema_that_refers_to_itself_stays_finite():
    parameters = Parameters(holding(name=TEXT, child={"$ref": "#"}))
    call = {"name": "a", "child": {"name": "b", "child": None}}

    jsonschema.validate(call, parameters.schema)
    assert parameters.read(call) == {"name": "a", "child": {"name": "b"}}


def test_the_fitting_branch_of_a_union_is_read():
    cat = holding(kind={"type": "string", "const": "cat"}, lives={"type": "integer"})
    dog = holding(kind={"type": "string", "const": "dog"}, trick=TEXT)
    parameters = Parameters(holding(pet={"oneOf": [cat, dog]}))

    assert parameters.strict
    assert parameters.read({"pet": {"kind": "dog", "trick": None}}) == {"pet": {"kind": "dog"}}


NAMES = st.sampled_from(["title", "type", "default", "properties", "required", "$ref", "items", "allOf"])
SCHEMAS = st.recursive(
    st.sampled_from([TEXT, {"type": "integer", "default": 3}, {"type": "string", "enum": ["a"]}]),
    lambda inner: st.dictionaries(NAMES, inner, min_size=1, max_size=3).map(lambda p: holding(**p)),
    max_leaves=6,
)


@given(st.dictionaries(NAMES, SCHEMAS, max_size=3))
def test_any_optional_argument_keeps_its_name_and_can_be_null(properties):
    parameters = Parameters(holding(**properties))
    nulls = dict.fromkeys(properties)

    assert parameters.strict
    assert jsonschema.Draft202012Validator(parameters.schema).is_valid(nulls)
    assert parameters.read(nulls) == {}
