"""Programs and jars, installed on first use into the checkout's .local folder."""

import asyncio
import os
import re
import shlex
import shutil
import ssl
import subprocess
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives.serialization import NoEncryption, pkcs12
from cryptography.x509 import load_der_x509_certificate
from filelock import FileLock

from localstack.commands import StackError, run

SOURCE = Path(__file__).resolve().parents[1]
LOCAL = (SOURCE.parents[1] / ".local").resolve()  # checkouts can share one, through a symlink
OLDEST_JAVA = 17  # Kafka 4 needs it
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"

# Program → the conda-forge packages that provide it. Each gets a folder of its own, so a new line
# here costs nothing until `tool` is asked for it.
PACKAGES = {
    "mysqld": ["mysql-server 8.4.2.*"],
    "redis-server": ["redis-server 8.8.0.*"],
    "grpcurl": ["grpcurl 1.9.3.*"],
    "jq": ["jq 1.8.2.*"],
    "go": ["go-nocgo 1.26.*"],
    "java": ["openjdk 21.0.10.*"],
    "mvn": ["maven 3.9.16.*", "openjdk 21.0.10.*"],
    "docker-compose": ["docker-compose 5.5.1.*"],
    "opensearch": ["opensearch 3.5.0.*", "openjdk 21.0.10.*"],
    "kustomize": ["kustomize 5.8.1.*"],
    "node": ["nodejs 22.*"],
    "curl": ["curl 8.*"],
}
# In environments of their own, or pytest would load their plugins for every test.
PYTHON_PACKAGES = {"schemathesis": "schemathesis==4.32.5"}
GO_PACKAGES = {"toxiproxy": "github.com/Shopify/toxiproxy/v2/cmd/server@v2.11.0"}
# Programs that conda-forge lacks → the Debian packages that may hold them and their libraries.
# The names differ between Debian's releases.
DEBIAN_PACKAGES = {
    "promtool": ["promtool", "prometheus"],
    "amtool": ["prometheus-alertmanager"],
    "h2load": ["nghttp2-client", "libnghttp2-14", "libev4", "libev4t64", "libjemalloc2"],
}


def tool(program: str) -> Path:
    """The path of a program. Java, Maven, Go, curl and DEBIAN_PACKAGES are the machine's, if it has them."""
    if own := _on_this_machine(program):
        return own
    if package := GO_PACKAGES.get(program):
        return (
            install_once(program, package, partial(_from_go, package))
            / package.split("@")[0].rpartition("/")[2]
        )
    if package := PYTHON_PACKAGES.get(program):
        return install_once(program, package, partial(_from_pypi, package)) / "env/bin" / program
    if names := DEBIAN_PACKAGES.get(program):
        return install_once(program, "\n".join(names), partial(_from_debian, program, names)) / program
    install = _java_from_conda if program == "java" else partial(_from_conda, PACKAGES[program])
    return install_once(program, "\n".join(PACKAGES[program]), install) / "bin" / program


def chromium() -> Path:
    """The machine's. It needs too many of the system's libraries to be unpacked into a folder."""
    packages = ("chromium", "fonts-noto-cjk")
    if not shutil.which("chromium") and shutil.which("apt-get") and os.geteuid() == 0:
        sys.stderr.write(f"Installing {' and '.join(packages)}\n")
        run("apt-get", "update")
        run(
            "apt-get",
            "install",
            "--yes",
            "--no-install-recommends",
            *packages,
            env={"DEBIAN_FRONTEND": "noninteractive"},
        )
    if found := next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    ):
        return Path(found)
    raise StackError(f"put chromium on PATH. On Debian: sudo apt-get install {' '.join(packages)}")


def jars() -> Path:
    """The folder that holds Kafka, ZooKeeper and all that they need."""
    pom = (SOURCE / "pom.xml").read_text()
    return install_once("jars", pom, lambda folder: _from_maven(pom, folder)) / "lib"


def install_once(name: str, recipe: str, install: Callable[[Path], None]) -> Path:
    """Fill a folder, unless the same recipe has already filled it to the end."""
    folder = LOCAL / "tools" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    receipt = folder / ".installed"
    wanted = f"{folder}\n{recipe}"  # conda writes the folder's path into programs, so they cannot be moved
    with FileLock(folder.parent / f"{name}.lock"):
        if not receipt.exists() or receipt.read_text() != wanted:
            sys.stderr.write(f"Installing {name} into {folder}\n")
            receipt.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            receipt.write_text(wanted)
    return folder


def _from_conda(specs: list[str], folder: Path) -> None:
    import rattler  # slow to load, and needed only the first time

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, folder, show_progress=False)

    # On a thread, because the caller may be inside an event loop already.
    with FileLock(folder.parent / "conda.lock"), ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(asyncio.run, install()).result()
        except Exception as error:  # rattler's errors share no narrower base
            raise StackError(f"could not install {', '.join(specs)} from conda-forge: {error}") from error


def _java_from_conda(folder: Path) -> None:
    _from_conda(PACKAGES["java"], folder)
    trust_as_this_machine_does(folder / "lib/jvm/lib/security/cacerts")


def trust_as_this_machine_does(java_store: Path) -> None:
    """Java brings its own authorities, which leave out a company's proxy or package cache."""
    if authorities := ssl.create_default_context().get_ca_certs(binary_form=True):
        with warnings.catch_warnings(action="ignore"):  # some public roots have the serial number 0
            entries = [pkcs12.PKCS12Certificate(load_der_x509_certificate(der), None) for der in authorities]
        java_store.unlink()  # it is a hard link into conda's cache
        java_store.write_bytes(pkcs12.serialize_java_truststore(entries, NoEncryption()))


def _from_go(package: str, folder: Path) -> None:
    run(tool("go"), "install", package, cwd=folder, env={"GOBIN": str(folder), "CGO_ENABLED": "0"})


def _from_pypi(package: str, folder: Path) -> None:
    uv = Path(sys.executable).with_name("uv")
    run(uv, "venv", "--python", sys.executable, "env", cwd=folder)
    run(uv, "pip", "install", "--python", "env", package, cwd=folder)


def _from_debian(program: str, names: list[str], folder: Path) -> None:
    """Unpack one program, with package lists of our own: this needs no root, and starts no daemon."""
    if not shutil.which("apt-get"):
        raise StackError(f"put {program} on PATH: it can be installed for you only where there is apt")
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        (work / "lists/partial").mkdir(parents=True)
        apt = ("apt-get", "-o", f"Dir::State::Lists={work}/lists", "-o", f"Dir::Cache={work}")
        run(*apt, "update")
        run(*apt, "download", f"^({'|'.join(names)})$", cwd=work)
        for package in work.glob("*.deb"):
            run("dpkg-deb", "--extract", package, work / "root")
        shutil.move(work / "root/usr/bin" / program, folder)
        if libraries := list(work.glob("root/usr/lib/*/*.so.*")):
            _bundle(folder / program, libraries)


def _bundle(program: Path, libraries: list[Path]) -> None:
    """Replace the program with a script that runs it with these libraries."""
    bundle = program.with_name("bundle")
    bundle.mkdir()
    for file in (program, *libraries):
        shutil.move(file, bundle)
    quoted = shlex.quote(str(bundle))
    program.write_text(f'#!/bin/sh\nLD_LIBRARY_PATH={quoted} exec {quoted}/{program.name} "$@"\n')
    program.chmod(0o755)


def _from_maven(pom: str, folder: Path) -> None:
    (folder / "pom.xml").write_text(pom)
    java_home = tool("java").resolve().parents[1]
    run(
        *(tool("mvn"), "--batch-mode", "--quiet", "--strict-checksums"),
        f"-Dmaven.repo.local={LOCAL / 'maven'}",  # Maven ignores $HOME, and the account's own may not exist
        *(COPY_JARS, "-DincludeScope=runtime", "-DoutputDirectory=lib"),
        cwd=folder,
        env={"JAVA_HOME": str(java_home)},
    )


@cache
def _on_this_machine(program: str) -> Path | None:
    found = shutil.which(program) if program in ("java", "mvn", "go", "curl", *DEBIAN_PACKAGES) else None
    if found is None:
        return None
    return _recent_java(found) if program == "java" else Path(found)


def _recent_java(launcher: str) -> Path | None:
    """Ask Java where it lives: what is on PATH may be a shim, or a stub with no Java behind it."""
    said = subprocess.run([launcher, "-XshowSettings:properties", "-version"], capture_output=True, text=True)
    version = re.search(r"java\.specification\.version = (\d+)", said.stderr)
    home = re.search(r"java\.home = (.+)", said.stderr)
    return Path(home[1], "bin", "java") if version and home and int(version[1]) >= OLDEST_JAVA else None
