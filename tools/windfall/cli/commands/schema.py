"""`windfall schema`: the campaign file's JSON Schema."""

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from windfall.cli.campaign import Campaign
from windfall.cli.output import print_json


class _EditorSchema(GenerateJsonSchema):
    """In the model, None stands for a key that was left out. A file can't write it."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def schema() -> None:
    """Print the campaign file's JSON Schema, for an editor's completion and checks."""
    print_json(json_schema())


def json_schema() -> JsonSchemaValue:
    generated = Campaign.model_json_schema(schema_generator=_EditorSchema)
    return {"$schema": _EditorSchema.schema_dialect} | generated
