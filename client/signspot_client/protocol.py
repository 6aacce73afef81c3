"""What travels between the client and the server. Both sides use this file."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, fields, replace

from signspot_client.errors import BadOptionError
from signspot_client.options import Options
from signspot_client.results import Result, result_from_dict

MODEL = "signspot"
INPUT = "image"  # UINT8 [size]: the file's bytes
OUTPUT = "pages"  # UINT8 [size]: JSON Lines, as `signspot read --format jsonl` writes them
OPTIONS_PARAMETER = "signspot-options"  # a JSON object with any of the fields of `Options`


def encode_options(options: Options) -> str:
    return json.dumps(asdict(options))


def decode_options(text: str) -> Options:
    try:
        given = json.loads(text)
    except (TypeError, ValueError, RecursionError) as error:
        raise BadOptionError(f"{OPTIONS_PARAMETER} is not JSON: {error}") from error
    if not isinstance(given, dict):
        raise BadOptionError(f"{OPTIONS_PARAMETER} must be a JSON object")
    defaults = {field.name: field.default for field in fields(Options)}
    for name, value in given.items():
        if name not in defaults:
            raise BadOptionError(f"unknown option {name!r}; the options are {', '.join(defaults)}")
        if isinstance(defaults[name], tuple):
            if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
                raise BadOptionError(f"option {name!r} must be a list of strings")
            given[name] = tuple(value)
        elif type(value) is not type(defaults[name]):
            raise BadOptionError(f"option {name!r} must be a {type(defaults[name]).__name__}")
    return Options(**given)


def encode_results(results: Iterable[Result]) -> bytes:
    return "".join(json.dumps(result.to_dict(), ensure_ascii=False) + "\n" for result in results).encode()


def decode_results(data: bytes, source: str) -> list[Result]:
    """File names stay with the caller, so `source` is filled in here."""
    return [replace(result_from_dict(json.loads(line)), source=source) for line in data.splitlines()]
