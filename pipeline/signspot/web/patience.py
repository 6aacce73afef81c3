"""Ends the work of a caller who has left, or who has stopped sending or receiving."""

from __future__ import annotations

import anyio
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SECONDS = 30


class Patience:
    """ASGI middleware. A server does not cancel a request's handler by itself."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            await self._app(scope, receive, send)
            return
        uploaded = False

        async def cancel_on_leaving() -> None:
            await receive()  # all that can follow the upload is the connection's end
            tasks.cancel_scope.cancel()

        async def receive_in_time() -> Message:
            nonlocal uploaded
            if not uploaded:
                try:
                    with anyio.fail_after(SECONDS):
                        message = await receive()
                except TimeoutError:
                    raise HTTPException(408, f"nothing was sent for {SECONDS} s") from None
                if uploaded := not message.get("more_body"):
                    tasks.start_soon(cancel_on_leaving)
                if message["type"] == "http.request":
                    return message
            await anyio.sleep_forever()
            raise AssertionError("only cancelling ends that sleep")

        async def send_in_time(message: Message) -> None:
            with anyio.move_on_after(SECONDS) as waiting:
                await send(message)
            if waiting.cancelled_caught:
                tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            await self._app(scope, receive_in_time, send_in_time)
            tasks.cancel_scope.cancel()
