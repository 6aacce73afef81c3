"""Result types and the gRPC client of signspot."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from signspot_client.errors import (
    AccessError,
    BadImageError,
    BadOptionError,
    DeadlineError,
    ServerError,
    SignspotError,
    UnavailableError,
)
from signspot_client.options import Options
from signspot_client.results import Block, Failure, Line, Location, Page, Result, Word

if TYPE_CHECKING:
    from signspot_client.async_client import AsyncClient
    from signspot_client.client import Client
    from signspot_client.connection import Tls

__all__ = [
    "AccessError",
    "AsyncClient",
    "BadImageError",
    "BadOptionError",
    "Block",
    "Client",
    "DeadlineError",
    "Failure",
    "Line",
    "Location",
    "Options",
    "Page",
    "Result",
    "ServerError",
    "SignspotError",
    "Tls",
    "UnavailableError",
    "Word",
]

# gRPC is slow to import, and the embedded reader needs only the types.
_NEED_GRPC = {"AsyncClient": "async_client", "Client": "client", "Tls": "connection"}


def __getattr__(name: str) -> Any:
    if name not in _NEED_GRPC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_NEED_GRPC[name]}"), name)
