"""Which HTTP status each error gets. Every refusal is {"error": "..."}."""

from __future__ import annotations

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from signspot.outputs.writer import printable
from signspot_client import BadImageError, BadOptionError, DeadlineError, SignspotError, UnavailableError

RETRY_SECONDS = 2
MEANINGS = {
    400: "A bad option, a malformed form, or no file",
    403: "Another site's page asked, which `--allow-origin` does not name",
    408: "The upload stalled",
    413: "Too many bytes, pixels or pages",
    415: "Not an image or a PDF",
    422: "The file is damaged or encrypted",
    502: "The server behind failed, or refused the token",
    503: "The queue is full, or the server behind is away. Try again after `Retry-After` seconds",
    504: "The server behind took too long",
}
# By their words, since that is all that a server or a `Failure` says of an image.
_OF_IMAGES = {"empty file": 400, "the limit of": 413, "enough memory": 413, "not an image": 415, "a video,": 415}
_OF_KINDS = {BadOptionError: 400, UnavailableError: 503, DeadlineError: 504}
_HEADERS = {408: {"Connection": "close"}, 503: {"Retry-After": str(RETRY_SECONDS)}}


def status_of(error: SignspotError) -> int:
    if isinstance(error, BadImageError):
        return next((status for words, status in _OF_IMAGES.items() if words in str(error)), 422)
    return _OF_KINDS.get(type(error), 502)


def add_refusals(app: FastAPI) -> None:
    @app.exception_handler(SignspotError)
    async def ours(request: Request, error: SignspotError) -> JSONResponse:
        return _refusal(status_of(error), str(error))

    @app.exception_handler(HTTPException)
    async def of_http(request: Request, error: HTTPException) -> JSONResponse:
        response = _refusal(error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(RequestValidationError)
    async def of_parameters(request: Request, error: RequestValidationError) -> JSONResponse:
        return _refusal(400, "; ".join(f"{fault['loc'][1]}: {fault['msg']}" for fault in error.errors()))

    @app.exception_handler(Exception)
    async def unforeseen(request: Request, error: Exception) -> JSONResponse:
        return _refusal(500, "signspot failed: its log says why")


def _refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": printable(message)}, status, _HEADERS.get(status))
