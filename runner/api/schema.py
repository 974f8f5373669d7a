"""The JSON Schema of `aivp.toml`."""

from typing import Any

from runner.config.schema import Config


def config_schema() -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | Config.model_json_schema() | {"title": "aivp.toml"}
