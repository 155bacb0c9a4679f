"""`make up` and `make down`, moved to a folder and ports of their own so that a developer's stack is safe."""

import signal
import socket
import subprocess

import pytest

from localstack import SERVICES, Stack, StackError, free_port
from localstack.__main__ import down, up
from localstack.ports import Ports, is_free


@pytest.fixture
def service_ports():
    return {service: free_port() for service in SERVICES}


def test_a_taken_port_is_named_before_anything_starts(tmp_path, service_ports):
    stack, port = Stack(tmp_path), service_ports["award"]
    with socket.create_server(("127.0.0.1", port)), pytest.raises(StackError, match=str(port)):
        up(stack, service_ports, free_port())
    assert not stack.supervisord.is_running()


def test_up_again_starts_only_what_is_down_and_down_stops_it_all(tmp_path, service_ports, capsys):
    ports, web_port = Ports(), free_port()
    with Stack(tmp_path / "my stack", ports) as first:  # tethered, so that a killed test leaves nothing
        up(first, service_ports, web_port)
        assert f"credit=127.0.0.1:{service_ports['credit']}" in capsys.readouterr().out
        pids = {name: first.processes.pid(name) for name in first.processes.programs}
        first.signal("award", signal.SIGKILL)

        second = Stack(first.folder, ports)
        up(second, service_ports, web_port)
        assert [name for name, pid in pids.items() if second.processes.pid(name) != pid] == ["award"]
        script = f". ./env && windfall audit && grpcurl -plaintext 127.0.0.1:{service_ports['award']} list"
        assert subprocess.run(["sh", "-c", script], cwd=first.folder).returncode == 0

        down(Stack(first.folder, ports))
        assert all(map(is_free, [*vars(ports).values(), *service_ports.values()]))
