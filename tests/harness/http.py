"""A caller of the HTTP API that shares no code with the gateway."""

import base64
import json
import struct
from contextlib import closing, contextmanager
from dataclasses import dataclass
from email.message import Message as Headers
from functools import partial
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlencode

from google.protobuf.json_format import MessageToDict
from google.rpc.error_details_pb2 import ErrorInfo

from driver.descriptors import METHODS


def path_of(rpc):
    return f"/{METHODS[rpc].containing_service.full_name}/{METHODS[rpc].name}"


def enveloped(data, flags=0):
    return struct.pack(">BI", flags, len(data)) + data


@dataclass
class Reply:
    status: int
    headers: Headers
    body: bytes
    is_error: bool

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def code(self):
        return self.json["code"] if self.is_error else "ok"

    @property
    def info(self):
        first = self.json["details"][0]
        assert first["type"] == "google.rpc.ErrorInfo"
        return ErrorInfo.FromString(base64.b64decode(first["value"] + "=="))

    @property
    def reason(self):
        return self.info.reason if self.is_error else "OK"


class Http:
    """A request is a dict, a message or the very bytes. Keywords are headers, with _ for a hyphen."""

    def __init__(self, address, headers=(), seconds=60, tls=None):
        kind = partial(HTTPSConnection, context=tls) if tls else HTTPConnection
        self._connect, self._headers = partial(kind, address, timeout=seconds), dict(headers)

    def call(self, rpc, request=b"{}", codec="json", **headers):
        headers = {"content_type": f"application/{codec}"} | headers
        return self.send("POST", path_of(rpc), _encode(request, codec), **headers)

    def get(self, rpc, **query):
        return self.send("GET", f"{path_of(rpc)}?{urlencode(query)}")

    def send(self, verb, path, body=None, **headers):
        with self._open(verb, path, body, headers) as response:
            return Reply(response.status, response.headers, response.read(), response.status >= 400)

    @contextmanager
    def stream(self, rpc, request, codec="json", envelope=enveloped, **headers):
        """Yields the replies. If the stream ends with an error, that is the last."""

        def replies():
            while True:
                flags, length = struct.unpack(">BI", response.read(5))
                body = response.read(length)
                if flags == 2:
                    break
                yield Reply(200, response.headers, body, False)
            assert response.read() == b""
            if error := json.loads(body).get("error"):
                yield Reply(200, response.headers, json.dumps(error).encode(), True)

        headers["content_type"] = f"application/connect+{codec}"
        with self._open("POST", path_of(rpc), envelope(_encode(request, codec)), headers) as response:
            assert (response.status, response.headers["content-type"]) == (200, headers["content_type"])
            yield replies()

    @contextmanager
    def _open(self, verb, path, body, headers):
        with closing(self._connect()) as connection:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(verb, path, body, self._headers | named)
            with connection.getresponse() as response:
                yield response


def _encode(request, codec):
    if isinstance(request, bytes):
        return request
    if codec == "proto":
        return request.SerializeToString()
    return json.dumps(request if isinstance(request, dict) else MessageToDict(request)).encode()
