"""Where each service is: HOST:PORT for all, or credit=HOST:PORT,award=… Repeat a name for its replicas."""

import re
from collections import defaultdict

from windfall.errors import InvalidArgument

_PART = re.compile(r"(?:(?P<service>[a-z]+)\s*=\s*)?(?P<address>[^\s=/]+:\d{1,5})")
_IPV4 = re.compile(r"[\d.]+:\d+")


class Target:
    def __init__(self, text: str) -> None:
        self._addresses: dict[str | None, list[str]] = defaultdict(list)
        for part in text.split(","):
            match = _PART.fullmatch(part.strip())
            if not match:
                raise InvalidArgument(field="target", problem=f"{part!r} is not HOST:PORT or NAME=HOST:PORT")
            self._addresses[match["service"]].append(match["address"])
        if any(len(own) > 1 and not all(map(_IPV4.fullmatch, own)) for own in self._addresses.values()):
            raise InvalidArgument(
                field="target",
                problem="list replicas as IPv4 addresses, or give one name that resolves to all",
            )

    def knows(self, service: str) -> bool:
        return service in self._addresses or None in self._addresses

    def admin_choices(self) -> list[str]:
        """The names under which to look for the admin service, which every process serves."""
        return ["admin"] if self.knows("admin") else [name for name in self._addresses if name]

    def address(self, service: str) -> str:
        addresses = self._addresses.get(service) or self._addresses.get(None)
        if service == "admin":  # every process serves it
            addresses = addresses or next(iter(self._addresses.values()))
        if not addresses:
            raise InvalidArgument(field="target", problem=f"has no address for the {service} service")
        return addresses[0] if len(addresses) == 1 else "ipv4:" + ",".join(addresses)
