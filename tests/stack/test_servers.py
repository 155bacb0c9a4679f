"""The local stack's own promises. The stack here is not the shared one, because these tests kill things."""

import os
import signal
import socket
import subprocess
import sys

import pymysql
import pytest
import redis
from confluent_kafka import Consumer, Producer
from confluent_kafka.admin import AdminClient, NewTopic

from localstack import Stack, StackError, free_port, probes
from localstack.processes import Program
from localstack.supervisord import Supervisord
from localstack.tools import SOURCE


@pytest.fixture(scope="module")
def own_stack(tmp_path_factory):
    awkward = tmp_path_factory.mktemp("stack") / f"it's 100% {'deep' * 30}"
    with Stack(awkward) as stack:
        yield stack


def query(stack, *statements):
    login = {"user": "windfall", "password": "windfall", "autocommit": True}
    with pymysql.connect(host="127.0.0.1", port=stack.ports.mysql, **login) as db, db.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
        return cursor.fetchall()


def test_mysql_keeps_a_commit_through_a_kill(own_stack):
    query(own_stack, "CREATE SCHEMA s", "CREATE TABLE s.t (n INT PRIMARY KEY)", "INSERT INTO s.t VALUES (7)")
    own_stack.signal("mysql", signal.SIGKILL)
    assert not probes.mysql(own_stack.ports.mysql)
    own_stack.start("mysql")
    settings = "@@innodb_flush_log_at_trx_commit, @@sync_binlog, @@bind_address"
    assert query(own_stack, f"SELECT n, {settings} FROM s.t") == ((7, 1, 1, "127.0.0.1"),)


def test_kafka_keeps_a_message_through_a_restart(own_stack):
    broker = {"bootstrap.servers": own_stack.env["WINDFALL_KAFKA"]}
    admin, producer = AdminClient(broker), Producer(broker)
    admin.create_topics([NewTopic("t", 1, 1)])["t"].result()
    producer.produce("t", b"hello")
    assert producer.flush(60) == 0
    own_stack.stop("kafka")
    own_stack.start("kafka")
    consumer = Consumer({**broker, "group.id": "g", "auto.offset.reset": "earliest"})
    consumer.subscribe(["t"])
    assert consumer.poll(60).value() == b"hello"
    consumer.close()


def test_a_paused_server_can_be_stopped_and_started(own_stack):
    own_stack.signal("redis", signal.SIGSTOP)
    own_stack.stop("redis")
    own_stack.start("redis")
    assert redis.from_url(own_stack.env["WINDFALL_REDIS_URL"]).ping()


def test_a_taken_port_is_not_mistaken_for_the_server(own_stack):
    own_stack.stop("zookeeper")
    port = own_stack.ports.zookeeper
    with socket.create_server(("127.0.0.1", port)), pytest.raises(StackError, match=str(port)):
        own_stack.start("zookeeper")
    own_stack.start("zookeeper")
    assert probes.zookeeper(port)


def test_a_program_that_exits_fails_with_its_last_words(own_stack):
    doomed = Program(
        "doomed", ["sh", "-c", 'echo "$WORDS"; exit 1'], [], lambda: False, {"WORDS": "it's 100% over"}
    )
    with pytest.raises(StackError, match="it's 100% over"):
        own_stack.processes.run(doomed)


OWNER = """
import sys
from localstack import Stack, servers
stack = Stack(sys.argv[1])
stack.supervisord.launch(detached=False)
stack.processes.run(servers.redis(stack.folder / "redis", stack.ports))
print(stack.ports.redis, flush=True)
input()
"""


def test_servers_end_when_their_owner_is_killed(tmp_path):
    env = {**os.environ, "PYTHONPATH": str(SOURCE)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OWNER, tmp_path], env=env, **pipes) as owner:
        port = int(owner.stdout.readline())
        assert probes.redis(port)
        owner.kill()
    supervisord = Supervisord(tmp_path)
    supervisord.wait("supervisord", lambda: not (tmp_path / "supervisord.pid").exists(), goal="stop")
    assert not probes.redis(port)


def test_no_port_is_handed_out_twice():
    assert len({free_port() for _ in range(500)}) == 500
