from gitops_gen.rehearsal.live import lightening


def schema(fields):
    text = {"type": "string", "description": "Some text.", "default": "a"}
    properties = {f"field{number}": text for number in range(fields)} | {"description": text}
    return {"type": "object", "description": "A list.", "properties": {"all": {"items": {"properties": properties}}}}


def test_descriptions_go_and_a_field_of_that_name_stays():
    text = {"type": "string", "default": "a"}
    expected = {
        "type": "object",
        "properties": {"all": {"items": {"properties": {"field0": text, "description": text}}}},
    }
    assert lightening.lighter(schema(1), is_used=False) == expected


def test_only_a_large_schema_that_nothing_uses_is_dropped():
    assert "properties" in lightening.lighter(schema(1000), is_used=True)
    assert "properties" not in lightening.lighter(schema(1000), is_used=False)
