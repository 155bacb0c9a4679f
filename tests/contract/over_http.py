"""A deployment, seen through its gateway in JSON. Only the internal RPCs, which that lacks, go over gRPC."""

from google.protobuf.json_format import ParseDict
from google.protobuf.message_factory import GetMessageClass

from driver.descriptors import METHODS
from tests.contract.deployment import Deployment, Failure
from tests.harness.http import Http, path_of
from windfall.gateway.failures import HTTP_STATUSES
from windfall.gateway.methods import public_methods


class HttpDeployment(Deployment):
    def __init__(self, target, gateway, **options):
        super().__init__(target, **options)
        settings = self._options()
        deadline = {"connect-timeout-ms": str(settings["timeout"] * 1000)}
        self._http = Http(gateway, dict(settings["metadata"]) | deadline, seconds=settings["timeout"])

    def is_over_http(self, rpc):
        return path_of(rpc) in public_methods()

    def outcome(self, rpc, request, codec="json"):
        if not self.is_over_http(rpc):
            return super().outcome(rpc, request)
        if METHODS[rpc].server_streaming:
            with self._http.stream(rpc, request, codec) as replies:
                reply = next(replies)
        else:
            reply = self._http.call(rpc, request, codec)
            assert reply.status == (HTTP_STATUSES[reply.code.upper()] if reply.is_error else 200), reply
        if reply.is_error:
            assert reply.info.domain == "windfall"
            return Failure(reply.code.upper(), reply.reason, dict(reply.info.metadata), reply.json["message"])
        return ParseDict(reply.json, GetMessageClass(METHODS[rpc].output_type)())
