"""Readiness: each probe asks a server, in its own protocol, for something that only a working one gives."""

import socket

import grpc
import pymysql
from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from localstack.ports import HOST

MYSQL_USER = MYSQL_PASSWORD = "windfall"  # as in config/mysql-users.sql
TIMEOUT_SECONDS = 2


def mysql(port: int) -> bool:
    try:
        pymysql.connect(
            host=HOST,
            port=port,
            user=MYSQL_USER,
            password=MYSQL_PASSWORD,
            read_timeout=TIMEOUT_SECONDS,
            ssl_disabled=True,  # or each probe would load all of the machine's authorities
        ).close()
    except pymysql.OperationalError:
        return False
    return True


def redis(port: int) -> bool:
    return _reply(port, b"PING\r\n").startswith(b"+PONG")


def zookeeper(port: int) -> bool:
    return _reply(port, b"srvr").startswith(b"Zookeeper version")


def opensearch(port: int) -> bool:
    question = b"GET /_cluster/health?wait_for_status=yellow&timeout=1s HTTP/1.0\r\n\r\n"
    return b" 200 " in _reply(port, question)[:20]


def kafka(port: int) -> bool:
    admin = AdminClient({"bootstrap.servers": f"{HOST}:{port}", "log_level": 0})
    try:
        return bool(admin.list_topics(timeout=TIMEOUT_SECONDS).brokers)
    except KafkaException:
        return False


def service(port: int) -> bool:
    # A subchannel of its own, or gRPC would carry its reconnection backoff over from earlier probes.
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(f"{HOST}:{port}", options) as channel:
        try:
            check = HealthStub(channel).Check  # type: ignore[attr-defined]  # the type stubs omit it
            health = check(HealthCheckRequest(service=""), timeout=TIMEOUT_SECONDS)
        except grpc.RpcError:
            return False
    return bool(health.status == HealthCheckResponse.SERVING)


def gateway(port: int) -> bool:
    return b" 200 " in _reply(port, b"GET /healthz HTTP/1.0\r\n\r\n")[:20]


def _reply(port: int, question: bytes) -> bytes:
    try:
        with socket.create_connection((HOST, port), TIMEOUT_SECONDS) as connection:
            connection.sendall(question)
            return connection.recv(1024)
    except OSError:
        return b""
