"""Result types and the gRPC client of signspot."""

from signspot_client.errors import BadImageError, BadOptionError, SignspotError
from signspot_client.options import Options
from signspot_client.results import Failure, Line, Page, Result, Word

__all__ = ["BadImageError", "BadOptionError", "Failure", "Line", "Options", "Page", "Result", "SignspotError", "Word"]
