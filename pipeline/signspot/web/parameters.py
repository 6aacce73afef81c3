"""The query parameters: one for each field of `Options`, and `format`."""

from __future__ import annotations

from dataclasses import fields
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from signspot.detection.presets import PRESETS
from signspot.labels.vocabulary import SEPARATOR
from signspot.web.answers import WRITERS
from signspot_client import Options
from signspot_client.options import FUSION_RULES

CHOICES = {"preset": tuple(PRESETS), "fusion": FUSION_RULES}


class Strict(BaseModel):
    """A mistyped name is an error, not a default."""

    model_config = ConfigDict(extra="forbid")


class Output(Strict):
    format: Literal[tuple(WRITERS)] = "json"  # type: ignore[valid-type]


def query_model(defaults: Options, base: type[Strict]) -> Any:
    """`base`, with the options added."""
    kinds = get_type_hints(Options)
    added: dict[str, Any] = {
        field.name: (_kind(field.name, kinds[field.name]), _field(getattr(defaults, field.name)))
        for field in fields(Options)
    }
    return create_model("Query", __base__=base, **added)


def options_of(query: BaseModel) -> Options:
    given = query.model_dump(exclude={"format"})
    frozen: dict[str, Any] = {name: tuple(each) if isinstance(each, list) else each for name, each in given.items()}
    return Options(**frozen)


def _kind(name: str, kind: Any) -> Any:
    if name in CHOICES:
        return Literal[CHOICES[name]]
    if get_origin(kind) is not tuple:
        return kind
    item = get_args(kind)[0]

    def parted(values: list[Any]) -> list[Any]:
        """A list is given by repeating its name, or with commas."""
        split = SEPARATOR.split if item is str else lambda value: str(value).split(",")
        return [part for value in values for part in split(value) if part]

    return Annotated[list[item], BeforeValidator(parted)]  # type: ignore[valid-type]


def _field(default: Any) -> Any:
    return Field(list(default) if isinstance(default, tuple) else default)
