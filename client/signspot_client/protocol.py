"""What travels between the client and the server. Both sides use this file."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from typing import get_args, get_type_hints

from signspot_client.errors import BadOptionError
from signspot_client.options import Options
from signspot_client.results import Result, result_from_dict

MODEL = "signspot"  # takes any file
PICTURE_MODEL = "picture"  # the ensemble: the same for a file of one page, by a shorter way
INPUT = "image"  # UINT8 [size]: the file's bytes
OUTPUT = "pages"  # UINT8 [size]: JSON Lines, as `signspot read --format jsonl` writes them
OPTIONS_PARAMETER = "signspot-options"  # a JSON object with any of the fields of `Options`
PART_PARAMETER = "signspot-part"  # a JSON object with the fields of `Part`; without it, a document is answered whole
QUEUE_FULL = "Exceeds maximum queue size"  # Triton's words


@dataclass(frozen=True)
class Part:
    """Asks for a document's pages from `first` on: at least one, and no more are begun after `seconds`."""

    first: int = 1
    seconds: float = math.inf


@dataclass(frozen=True)
class Progress:
    """The last line of an answer that stops short of the document's end."""

    next_page: int
    pages: int
    seconds: float  # spent on reading the pages of this answer


def decode_part(text: str) -> Part:
    try:
        part = Part(**json.loads(text))
        if type(part.first) is int and part.first >= 1 and part.seconds >= 0:
            return part
    except (TypeError, ValueError, RecursionError):
        pass
    raise BadOptionError(f'{PART_PARAMETER} must be like {{"first": 1, "seconds": 2}}')


def encode(message: Options | Part | Progress) -> str:
    return json.dumps(asdict(message))


_TYPES = get_type_hints(Options)


def decode_options(text: str | bytes) -> Options:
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
            kind = get_args(_TYPES[name])[0]
            if not (isinstance(value, list) and all(type(item) is kind for item in value)):
                raise BadOptionError(
                    f"option {name!r} must be a list of {'strings' if kind is str else 'whole numbers'}"
                )
            given[name] = tuple(value)
        elif type(value) is not type(defaults[name]):
            raise BadOptionError(f"option {name!r} must be a {type(defaults[name]).__name__}")
    return Options(**given)


def encode_results(results: Iterable[Result]) -> bytes:
    return "".join(json.dumps(result.to_dict(), ensure_ascii=False) + "\n" for result in results).encode()


def decode_results(data: bytes, source: str) -> tuple[list[Result], Progress | None]:
    """File names stay with the caller, so `source` is filled in here."""
    lines = [json.loads(line) for line in data.splitlines()]
    progress = Progress(**lines.pop()) if lines and "next_page" in lines[-1] else None
    return [replace(result_from_dict(line), source=source) for line in lines], progress
