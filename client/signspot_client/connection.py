"""What the blocking and the asyncio client have in common: settings, channels and the form of a call."""

from __future__ import annotations

import copy
import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import grpc
import numpy as np
from tritonclient.grpc import InferInput

from signspot_client import protocol
from signspot_client.errors import BadOptionError
from signspot_client.failover import Attempts, Endpoints
from signspot_client.options import Options
from signspot_client.parts import Reading
from signspot_client.sources import Encoded

ADDRESS = re.compile(r"(?P<host>[\w.-]+|\[[0-9a-fA-F:.]+\]):\d{1,5}")
HEADER = re.compile(r"[ -~]*")
LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|\[::1\]")
CHANNEL_OPTIONS = [
    ("grpc.max_send_message_length", -1),  # `load_bytes` has the limit
    ("grpc.max_receive_message_length", -1),
    ("grpc.lb_policy_name", "round_robin"),  # over all the addresses of a name, such as a headless service's pods
    # Come back soon to a restarted server, and notice a machine that vanished without closing its connections.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.min_reconnect_backoff_ms", 5000),  # despite its name, the time allowed for connecting
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 15_000),
    ("grpc.http2.ping_timeout_ms", 15_000),  # newer versions of gRPC heed this one instead
    ("grpc.http2.max_pings_without_data", 0),
]


@dataclass(frozen=True)
class Tls:
    """Paths of PEM files. Without `root`, gRPC's public authorities are trusted; the other two are for mutual TLS."""

    root: str | os.PathLike[str] | None = None
    key: str | os.PathLike[str] | None = None
    certificate: str | os.PathLike[str] | None = None

    def credentials(self) -> grpc.ChannelCredentials:
        if (self.key is None) != (self.certificate is None):
            raise BadOptionError("mutual TLS needs both a key and a certificate")
        try:
            files = [Path(path).read_bytes() if path else None for path in (self.root, self.key, self.certificate)]
        except OSError as error:
            raise BadOptionError(f"cannot read a TLS file: {error}") from error
        return grpc.ssl_channel_credentials(*files)


class Connection:
    _channel_type: Any

    def __init__(
        self,
        endpoints: str | Sequence[str] = "127.0.0.1:8001",
        options: Options | None = None,
        *,
        concurrency: int = 8,
        timeout: float = 600.0,
        retry_for: float = 60.0,
        tls: Tls | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        """`endpoints` are HOST:PORT, in a list or joined by commas.

        `concurrency` images are in flight in `read_all`. Each, or each part of a long document, has `timeout` seconds
        in all, and is tried again for `retry_for` seconds after its first refusal.
        """
        listed = endpoints.split(",") if isinstance(endpoints, str) else endpoints
        addresses = list(dict.fromkeys(address.strip() for address in listed))
        if not addresses or concurrency < 1 or not 0 < timeout < math.inf:
            raise BadOptionError("a client needs an endpoint, and a concurrency and a timeout above 0")
        self.options = options or Options()
        self._concurrency, self._timeout, self._retry_for = concurrency, timeout, retry_for
        self._headers = {name.lower(): value for name, value in (headers or {}).items()}
        if not all(isinstance(value, bytes) or HEADER.fullmatch(value) for value in self._headers.values()):
            raise BadOptionError("a token or header may hold only printable ASCII")
        self._endpoints = Endpoints(addresses)
        self._channels = {address: self._open(address, tls) for address in addresses}

    def with_options(self, options: Options) -> Self:
        """A client that shares this one's connections. Closing either closes both."""
        client = copy.copy(self)
        client.options = options
        return client

    def _open(self, address: str, tls: Tls | None) -> Any:
        if not (parts := ADDRESS.fullmatch(address)):
            raise BadOptionError(f"a server is given as HOST:PORT, such as 127.0.0.1:8001, not {address!r}")
        # gRPC would send even a local call to the proxy that the environment names.
        proxy = ("grpc.enable_http_proxy", int(not LOOPBACK.fullmatch(parts["host"])))
        return self._channel_type(address, creds=tls and tls.credentials(), channel_args=[*CHANNEL_OPTIONS, proxy])

    def _reading(self, source: Encoded) -> Reading:
        return Reading(source, partial(Attempts, self._endpoints, self._timeout, self._retry_for), self._timeout)

    def _infer(self, address: str, reading: Reading) -> Any:
        data = np.frombuffer(reading.data, np.uint8)
        parameters = {
            protocol.OPTIONS_PARAMETER: protocol.encode(self.options),
            protocol.PART_PARAMETER: protocol.encode(reading.part),
        }
        return self._channels[address].infer(
            reading.model,
            [InferInput(protocol.INPUT, data.shape, "UINT8").set_data_from_numpy(data)],
            client_timeout=reading.attempts.time_left,
            headers=self._headers,
            parameters=parameters,
        )
