"""`make up` and `make down`: a stack on fixed ports that outlives the shell and keeps its data."""

import argparse
import shlex
import sys
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from localstack.commands import StackError, exports
from localstack.deployment import SERVICES, Deployment
from localstack.ports import Ports, reserved
from localstack.processes import require_free
from localstack.stack import Stack
from localstack.tools import LOCAL, tool

# Each server's usual port plus 10,000, so that the machine's own MySQL or Redis can stay up.
SERVER_PORTS = Ports(mysql=13306, redis=16379, kafka=19092, kafka_controller=19093, zookeeper=12181)
SERVICE_PORTS = {service: port for port, service in enumerate(SERVICES, 50061)}
WEB_PORT = 50081


def up(stack: Stack, service_ports: Mapping[str, int], web_port: int) -> None:
    own = {**service_ports, "the pages": web_port}
    if not stack.supervisord.is_running():
        require_free({port: name for name, port in {**asdict(stack.ports), **own}.items()})
    grpcurl = tool("grpcurl")
    deployment = Deployment(
        stack.processes, {name: [port] for name, port in service_ports.items()}, stack.env, web_port=web_port
    )
    try:
        with reserved(own.values()):
            print("Starting MySQL, Redis, Kafka and ZooKeeper", file=sys.stderr)
            stack.up(detached=True)
            print("Migrating, and starting the services", file=sys.stderr)
            deployment.start()
    except StackError as error:
        raise StackError(f"{error}\n`make up` tries again; `make down` stops what did start.") from None

    env_file = stack.folder / "env"
    path = f'export PATH={shlex.quote(f"{Path(sys.executable).parent}:{grpcurl.parent}")}:"$PATH"\n'
    env_file.write_text(exports({**deployment.env, "WINDFALL_TARGET": deployment.target}) + path)
    print(
        "Windfall is up. `make down` stops it and keeps its data.\n\n"
        f"  --target {deployment.target}\n\n"
        f"  board     {deployment.pages[0]}/board\n"
        f"  settings  . {_shown(env_file)}    (for `windfall audit`; puts windfall and grpcurl on PATH)\n"
        f"  grpcurl   {_shown(grpcurl)}\n"
        f"  logs      {_shown(stack.log('supervisord').parent)}"
    )


def down(stack: Stack) -> None:
    was_up = stack.supervisord.is_running()
    stack.down()
    print(f"Stopped. The data stays in {_shown(stack.folder)}." if was_up else "The stack is not up.")


def main() -> None:
    parser = argparse.ArgumentParser("localstack", description=__doc__)
    parser.add_argument("action", choices=["up", "down"])
    action = parser.parse_args().action
    LOCAL.mkdir(exist_ok=True)
    try:
        with FileLock(LOCAL / "stack.lock"):
            stack = Stack(LOCAL / "stack", SERVER_PORTS)
            if action == "up":
                up(stack, SERVICE_PORTS, WEB_PORT)
            else:
                down(stack)
    except StackError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. `make up` carries on; `make down` stops what has started.")


def _shown(path: Path) -> str:
    return shlex.quote(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))


if __name__ == "__main__":
    main()
