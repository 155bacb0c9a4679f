"""The two servers to compare with. Run as `baselines.py empty|redis PORT REDIS_URL`."""

import gc
import sys
from typing import Any

import grpc
import uvloop
from redis.asyncio import Redis

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.api.redpacket.v1 import redpacket_pb2_grpc
from windfall.cli.process import GC_THRESHOLD

POP = """
local share = redis.call('HGET', KEYS[2], ARGV[1]) or redis.call('LPOP', KEYS[1])
if share then redis.call('HSET', KEYS[2], ARGV[1], share) end
return share
"""


class EmptyServicer(redpacket_pb2_grpc.RedPacketServiceServicer):
    async def Grab(self, request: pb.GrabRequest, context: Any) -> pb.GrabResponse:
        return pb.GrabResponse()


class RedisOnlyServicer(redpacket_pb2_grpc.RedPacketServiceServicer):
    def __init__(self, url: str) -> None:
        self._pop = Redis.from_url(url, max_connections=1000).register_script(POP)

    async def Grab(self, request: pb.GrabRequest, context: Any) -> pb.GrabResponse:
        share = await self._pop([request.packet_id, f"{request.packet_id}:won"], [request.user_id])
        return pb.GrabResponse(
            outcome=pb.OUTCOME_WON if share else pb.OUTCOME_SOLD_OUT, amount=int(share or 0)
        )


async def serve(kind: str, port: str, redis_url: str) -> None:
    server = grpc.aio.server()
    servicer = EmptyServicer() if kind == "empty" else RedisOnlyServicer(redis_url)
    redpacket_pb2_grpc.add_RedPacketServiceServicer_to_server(servicer, server)  # type: ignore[no-untyped-call]
    server.add_insecure_port(f"127.0.0.1:{port}")
    await server.start()
    gc.freeze()  # as the suite does
    gc.set_threshold(GC_THRESHOLD)
    await server.wait_for_termination()


if __name__ == "__main__":
    uvloop.run(serve(*sys.argv[1:]))
