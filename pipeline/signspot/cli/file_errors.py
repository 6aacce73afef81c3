"""How a command ends when a file or a pipe fails."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable

from signspot_client import SignspotError

CLOSED_PIPE = 141  # what a shell reports for a command ended by SIGPIPE


def with_plain_file_errors(run: Callable[[argparse.Namespace], int]) -> Callable[[argparse.Namespace], int]:
    """A closed pipe ends the command quietly; a missing file or a full disk, with one line."""

    def guarded(args: argparse.Namespace) -> int:
        try:
            return run(args)
        except OSError as error:
            if error.filename is None:  # Python would try to flush standard output again on its way out
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                return CLOSED_PIPE
            raise SignspotError(f"{error.filename or 'cannot write'}: {error.strerror}") from error

    return guarded
