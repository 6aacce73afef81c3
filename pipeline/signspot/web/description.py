"""What the OpenAPI description says of the routes, beyond their parameters."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, Field

from signspot.web.answers import WRITERS
from signspot.web.refusals import MEANINGS
from signspot_client import Page

BINARY = {"type": "string", "format": "binary"}


class Pages(BaseModel):
    pages: list[Page]
    errors: list[str] = Field([], description="For the pages of a document that could not be read")


class Coco(BaseModel):
    """With `format=coco`."""

    images: list[dict[str, Any]]
    annotations: list[dict[str, Any]]


class Refusal(BaseModel):
    error: str


class Health(BaseModel):
    status: Literal["ready"] = "ready"


def refusals(statuses: Iterable[int] = MEANINGS) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Refusal, "description": MEANINGS[status]} for status in statuses}


def operation(*fields: str) -> dict[str, Any]:
    """The arguments of a route that takes a form of these files. A single one may also come raw."""
    form = {
        "type": "object",
        "properties": dict.fromkeys(fields, BINARY),
        "required": fields,
        "additionalProperties": False,
    }
    raw = {"application/octet-stream": {"schema": BINARY}} if len(fields) == 1 else {}
    body = {"required": True, "content": {"multipart/form-data": {"schema": form}, **raw}}
    content: dict[str, Any] = {writer.media_type: {} for writer in WRITERS.values()}
    success = {
        "model": Pages | Coco,
        "description": "The results, in the format that was asked for",
        "content": content,
    }
    return {"responses": {200: success, **refusals()}, "openapi_extra": {"requestBody": body}}
