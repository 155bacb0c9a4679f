"""One supervisord, which owns every process of a stack and keeps their logs."""

import secrets
import subprocess
import sys
import time
from collections.abc import Callable
from configparser import ConfigParser
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from threading import Lock
from typing import Any
from xmlrpc.client import Error, ServerProxy, Transport

from localstack.commands import StackError, inherited_env, tail
from localstack.ports import HOST, free_port

START_SECONDS = 180  # enough for a JVM to start on a small, busy machine
STOP_SECONDS = 30  # from SIGTERM to SIGKILL

# Our end of standard input closes however we die, even by SIGKILL; the shell then stops supervisord.
_TETHER = [
    "/bin/sh",
    "-c",
    '"$@" & child=$!; exec 3<&0; (read -r _ <&3; kill $child) & wait $child; kill $!',
    "-",
]


class Supervisord:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._config_file = folder / "supervisord.conf"
        self._pid_file = folder / "supervisord.pid"
        self._config = ConfigParser(interpolation=None)
        self._config.read(self._config_file)
        self._editing = Lock()
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def rpc(self) -> Any:
        """Supervisor's XML-RPC API, on a new connection, so that threads share none."""
        url = "http://{username}:{password}@{port}/RPC2".format_map(self._config["inet_http_server"])
        return ServerProxy(url, _TimedTransport()).supervisor

    def is_running(self) -> bool:
        """Whether ours answers. No other knows the password, so a reused pid or port misleads nobody."""
        try:
            return self._pid_file.exists() and bool(self.rpc.getPID())
        except (OSError, HTTPException, Error):
            return False

    def launch(self, *, detached: bool) -> None:
        """Start with no programs. Unless detached, it stops them all when this process ends."""
        self.log("supervisord").parent.mkdir(parents=True, exist_ok=True)
        self._config.clear()
        self._config["supervisord"] = {"nodaemon": "true", "logfile": "/dev/null", "logfile_maxbytes": "0"}
        self._config["rpcinterface:supervisor"] = {
            "supervisor.rpcinterface_factory": "supervisor.rpcinterface:make_main_rpcinterface"
        }
        # TCP and not a socket file, whose path would be too long in a deep checkout.
        address, login = f"{HOST}:{free_port()}", {"username": "windfall", "password": secrets.token_hex()}
        self._config["inet_http_server"] = {"port": address, **login}
        self._config["supervisorctl"] = {"serverurl": f"http://{address}", **login}
        self._save()
        command = [sys.executable, "-m", "supervisor.supervisord", "-c", self._config_file.name]
        with self.log("supervisord").open("ab") as log:
            child = self._child = subprocess.Popen(
                command if detached else _TETHER + command,
                cwd=self.folder,
                env=inherited_env(),
                stdin=subprocess.DEVNULL if detached else subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.wait("supervisord", self.is_running, alive=lambda: child.poll() is None)

    def add(self, name: str, *, priority: int) -> None:
        """Declare a program that runs NAME/run.sh. At shutdown, higher priorities stop first."""
        with self._editing:
            if self._config.has_section(f"program:{name}"):
                return
            self._config[f"program:{name}"] = {
                "command": f"/bin/sh {name}/run.sh",
                "priority": str(priority),
                "autostart": "false",
                "autorestart": "false",  # what crashed, or what a test killed, stays down to be seen
                "startsecs": "0",
                "stopwaitsecs": str(STOP_SECONDS),
                "redirect_stderr": "true",
                "stdout_logfile": str(self.log(name).relative_to(self.folder)),
            }
            self._save()
            self.rpc.reloadConfig()
            self.rpc.addProcessGroup(name)

    def shut_down(self) -> None:
        if self.is_running():
            self.rpc.signalAllProcesses("CONT")  # a paused process would not see SIGTERM
            self.rpc.shutdown()
            self.wait("supervisord", lambda: not self._pid_file.exists(), goal="stop")
        if self._child:
            self._child.communicate(timeout=STOP_SECONDS)
            self._child = None

    def log(self, name: str) -> Path:
        return self.folder / "logs" / f"{name}.log"

    def wait(
        self,
        name: str,
        done: Callable[[], bool],
        *,
        alive: Callable[[], bool] = lambda: True,
        goal: str = "start",
    ) -> None:
        deadline, pause_seconds = time.monotonic() + START_SECONDS, 0.05
        while not done():
            exited = not alive()
            if exited or time.monotonic() > deadline:
                problem = "exited" if exited else f"did not {goal} within {START_SECONDS} s"
                log = self.log(name)
                raise StackError(f"{name} {problem}. The end of {log}:\n{tail(log.read_bytes())}")
            time.sleep(pause_seconds)
            pause_seconds = min(pause_seconds * 1.2, 1)  # probes must not starve what they wait for

    def _save(self) -> None:
        self._config_file.touch(mode=0o600)
        with self._config_file.open("w") as file:
            self._config.write(file)


class _TimedTransport(Transport):
    def make_connection(self, host: Any) -> HTTPConnection:
        connection = super().make_connection(host)
        connection.timeout = STOP_SECONDS
        return connection
