"""The errors that signspot raises on purpose. Their messages are written for users."""

from collections.abc import Iterator
from contextlib import contextmanager


class SignspotError(Exception):
    pass


class BadImageError(SignspotError):
    """The input is missing, damaged, not an image, or past a limit. Trying again will not help."""


class BadOptionError(SignspotError, ValueError):
    """An option or a weights folder cannot be used."""


class ServerError(SignspotError):
    """The server failed on one request. Other requests may still succeed."""


class DeadlineError(ServerError):
    """The server did not answer for this image in time."""


class UnavailableError(SignspotError):
    """No endpoint took the request, even after retries: all are down, draining or full."""


class AccessError(SignspotError):
    """The server, or the proxy in front of it, refused the credentials."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Whatever goes wrong while a user's file is parsed inside becomes a `BadOptionError` that names `place`."""
    try:
        yield
    except SignspotError:
        raise
    except KeyError as error:
        raise BadOptionError(f"{place}: the key {error} is missing") from error
    except (ValueError, TypeError, IndexError, AttributeError, SyntaxError, OverflowError, RecursionError) as error:
        raise BadOptionError(f"{place}: {error}") from error
