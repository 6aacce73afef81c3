"""The routes."""

# No `from __future__ import annotations`: FastAPI reads the routes' annotations, which name local classes.
from collections.abc import AsyncGenerator, AsyncIterator, Collection
from contextlib import AsyncExitStack, ExitStack, aclosing
from dataclasses import replace
from importlib.metadata import version
from typing import Annotated, TypeAlias

from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.middleware.cors import CORSMiddleware

from signspot.outputs.photos import Photos
from signspot.web.admission import Admission, Turn
from signspot.web.answers import FAILED_PAGES, WRITERS, PreviewWriter, live_answer, whole_answer, with_a_page
from signspot.web.backends import Backend
from signspot.web.description import Health, operation, refusals
from signspot.web.page import add_page
from signspot.web.parameters import Output, Strict, options_of, query_model
from signspot.web.patience import Patience
from signspot.web.refusals import add_refusals
from signspot.web.sent_results import RESULTS, sent_results
from signspot.web.uploads import FILE, scratch_file
from signspot_client import Result


def make_app(backend: Backend, queue: int, origins: Collection[str] = ()) -> FastAPI:
    """`queue` requests may be under way. Besides its own page, those of `origins` may call it from a browser."""
    app = FastAPI(
        title="signspot",
        summary="Finds and reads Vietnamese and English text in photos and scans",
        version=version("signspot"),
        docs_url=None,  # these two pages would load their scripts from elsewhere
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"auto_configure": False},
    )
    app.add_middleware(Patience)
    exposed = ["Retry-After", FAILED_PAGES]
    app.add_middleware(
        CORSMiddleware, allow_origins=list(origins), allow_methods=["POST"], allow_headers=["*"], expose_headers=exposed
    )
    add_refusals(app)
    add_page(app, backend.options)
    admission = Admission(backend, queue)

    async def admit(request: Request) -> AsyncIterator[AsyncExitStack]:
        """Gives a stack that closes when the answer has been sent, or the caller has left."""
        # A browser would send any site's form here, and only keep the answer from that site.
        foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if foreign and "*" not in origins and request.headers.get("origin") not in origins:
            raise HTTPException(403, "another site's page may call this server only if --allow-origin names it")
        async with AsyncExitStack() as stack:
            stack.enter_context(admission.place())
            yield stack

    Held = Annotated[AsyncExitStack, Depends(admit)]
    ReadQuery: TypeAlias = Annotated[query_model(backend.options, Output), Query()]  # type: ignore[valid-type]
    PreviewQuery: TypeAlias = Annotated[query_model(backend.options, Strict), Query()]  # type: ignore[valid-type]

    @app.post("/read", **operation(FILE))
    async def read(request: Request, query: ReadQuery, held: Held) -> Response:
        """Reads an image or a PDF, sent raw or as a form's field `file`."""
        turn = await held.enter_async_context(admission.turn(request))
        return await _answer(backend.results(turn.data, options_of(query)), query, turn, held)

    @app.post("/convert", **operation(FILE, RESULTS))
    async def convert(request: Request, query: Annotated[Output, Query()], held: Held) -> Response:
        """Writes a file's results, given as JSON Lines, in another format. The file is not read again."""
        turn = await held.enter_async_context(admission.turn(request, (FILE, RESULTS)))
        return await _answer(sent_results(turn.uploads[RESULTS].file, turn.pages), query, turn, held)

    @app.post("/preview", include_in_schema=False)
    async def preview(request: Request, query: PreviewQuery, held: Held) -> Response:
        turn = await held.enter_async_context(admission.turn(request))
        results = await _started(backend.results(turn.data, options_of(query)), turn, held)
        return live_answer(results, PreviewWriter(turn.name, _photos(turn), turn.pages))

    @app.get("/health", responses=refusals([502, 503, 504]))
    async def health() -> Health:
        """Whether a file could be read now. With `--server`, that server is asked."""
        await backend.check()
        return Health()

    return app


async def _answer(source: AsyncGenerator[Result, None], output: Output, turn: Turn, held: AsyncExitStack) -> Response:
    results, writer = await _started(source, turn, held), WRITERS[output.format](turn.name, _photos(turn))
    if output.format == "jsonl":
        return live_answer(results, writer)
    return await whole_answer(results, writer, scratch_file(held.enter_context(ExitStack())))


async def _started(source: AsyncGenerator[Result, None], turn: Turn, held: AsyncExitStack) -> AsyncIterator[Result]:
    await held.enter_async_context(aclosing(source))
    return await with_a_page(replace(result, source=turn.name) async for result in source)


def _photos(turn: Turn) -> Photos:
    """Every result has this source, so no name that a caller gives is opened as a path."""
    return Photos({turn.name: turn.data})
