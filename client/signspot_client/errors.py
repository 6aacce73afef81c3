"""The errors that signspot raises on purpose. Their messages are written for users."""


class SignspotError(Exception):
    pass


class BadImageError(SignspotError):
    """The input is missing, damaged, not an image, or past a limit. Trying again will not help."""


class BadOptionError(SignspotError, ValueError):
    """An option or a weights folder cannot be used."""
