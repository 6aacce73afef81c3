"""The model that takes any file. It hands the spotter one page at a time, and stops when its caller has left.

It is no ensemble, because Triton does not tell an ensemble's running step that the caller has left.
"""

from __future__ import annotations

import json
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from signspot.images import Decoder, open_pages
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.serving import bls
from signspot.serving.callers import departure
from signspot.serving.counters import Metrics
from signspot.serving.repository import SPOTTER
from signspot.serving.responses import answer_of, refusal, send
from signspot.serving.service import OPTIONS_INPUT
from signspot.serving.tensors import as_row, release, to_triton
from signspot.spotting.spotter import Spotter
from signspot_client import BadImageError, BadOptionError, Failure, Result, ServerError, UnavailableError, protocol
from signspot_client.sources import check_length

QUEUE_PAUSE = 0.2


class Front:
    def __init__(self, triton: Any, weights: Weights, requests: int, pages: int) -> None:
        """Holds up to `requests`. Its documents together have at most `pages` being read, so no photo queues long."""
        self._triton, self._metrics = triton, Metrics(triton)
        self._check = Spotter(OnnxNetworks(weights), weights).check
        self._room, self._requests = threading.Semaphore(requests), ThreadPoolExecutor(requests)
        self._window, self._pages = pages, ThreadPoolExecutor(pages)
        self._calls = threading.Semaphore(bls.MOST_CALLS)

    def close(self) -> None:
        self._requests.shutdown()
        self._pages.shutdown()
        self._metrics.close()

    def accept(self, request: Any) -> None:
        """Returns at once. The answer is sent from another thread."""
        sender, (image,) = request.get_response_sender(), request.inputs()
        try:
            data = self._admitted(image)
        except Exception as error:
            send(self._triton, sender, self._failure(error))
        else:
            self._requests.submit(self._serve, sender, data, json.loads(request.parameters()))

    def _admitted(self, image: Any) -> bytes:
        try:
            check_length(image.as_numpy().size)
            data = image.as_numpy().tobytes()
        finally:
            release(image)
        if not self._room.acquire(blocking=False):
            raise UnavailableError(protocol.QUEUE_FULL)
        return data

    def _serve(self, sender: Any, data: bytes, parameters: dict[str, Any]) -> None:
        try:
            response = self._answer(self._read(sender, data, parameters))
        except Exception as error:
            response = self._failure(error)
        self._room.release()
        send(self._triton, sender, response)

    def _read(self, sender: Any, data: bytes, parameters: dict[str, Any]) -> bytes:
        given = protocol.decode_options(parameters.get(protocol.OPTIONS_PARAMETER, "{}"))
        self._check(given)
        options, part = (
            protocol.encode(given).encode(),
            protocol.decode_part(parameters.get(protocol.PART_PARAMETER, "{}")),
        )
        pages = open_pages(data)
        if len(pages) == 1:
            return self._spot(data, options)
        return self._read_part(pages, options, part, departure(sender, parameters))

    def _read_part(self, pages: list[Decoder], options: bytes, part: protocol.Part, left: Callable[[], bool]) -> bytes:
        """Documents take turns, since each asks for another page only when one of its own is done."""
        if part.first > len(pages):
            raise BadOptionError(f"the file has no page {part.first}")
        started, waiting = time.monotonic(), deque(range(part.first, len(pages) + 1))
        under_way: deque[Future[Result]] = deque()
        results: list[Result] = []
        try:
            while True:
                in_time = not results or time.monotonic() < started + part.seconds
                while in_time and waiting and len(under_way) < self._window:
                    number = waiting.popleft()
                    under_way.append(self._pages.submit(self._read_page, pages[number - 1], number, options, left))
                if not under_way:
                    break
                results.append(under_way.popleft().result())
        finally:
            for page in under_way:
                page.cancel()
        answer = protocol.encode_results(results)
        if waiting:
            answer += (
                f"{protocol.encode(protocol.Progress(waiting[0], len(pages), time.monotonic() - started))}\n".encode()
            )
        return answer

    def _read_page(self, page: Decoder, number: int, options: bytes, left: Callable[[], bool]) -> Result:
        picture = None
        while not left():
            try:
                picture = picture or _as_file(page())
                (result,), _ = protocol.decode_results(self._spot(picture, options), "")
            except BadImageError as error:
                return self._bad_image(error)
            except ServerError as error:
                return Failure("", f"page {number}: {error}")
            except UnavailableError as error:
                if protocol.QUEUE_FULL not in str(error):
                    raise
                time.sleep(QUEUE_PAUSE)  # the document was accepted, so its pages wait for room
            else:
                return (
                    Failure("", page.place + result.error)
                    if isinstance(result, Failure)
                    else replace(page.capture.onto(result), page=number)
                )
        raise CancelledError

    def _spot(self, data: bytes, options: bytes) -> bytes:
        inputs = to_triton(self._triton, {protocol.INPUT: as_row(data), OPTIONS_INPUT: as_row(options)})
        try:
            with self._calls:
                (pages,) = bls.call(self._triton, SPOTTER, inputs)
        finally:
            release(inputs[0])
        return pages.as_numpy().tobytes()

    def _bad_image(self, error: BadImageError) -> Failure:
        self._metrics.add({"bad_images": 1})
        return Failure("", str(error))

    def _failure(self, error: Exception) -> Any:
        if isinstance(error, BadImageError):
            return self._answer(protocol.encode_results([self._bad_image(error)]))
        return refusal(self._triton, ServerError("the caller left") if isinstance(error, CancelledError) else error)

    def _answer(self, lines: bytes) -> Any:
        return answer_of(self._triton, as_row(lines)[0])


def _as_file(pixels: np.ndarray) -> bytes:
    """A PPM file, which is the pixels as they are."""
    return b"P6 %d %d 255\n" % pixels.shape[1::-1] + pixels.tobytes()
