"""OpenSearch, which only the query service can use, and so no stack starts unless it is asked to."""

import atexit
import os
import pwd
import shutil
import tempfile
from pathlib import Path
from string import Template

from localstack import probes
from localstack.commands import run
from localstack.ports import free_port
from localstack.processes import Program
from localstack.tools import SOURCE, tool

_CONFIG = {"opensearch.yml": "opensearch.yml", "opensearch-jvm.options": "jvm.options"}


def opensearch(home: Path, port: int) -> Program:
    name, prefix, is_root = home.name, tool("opensearch").parents[1], os.geteuid() == 0
    if is_root:  # OpenSearch must run as another user, who can't enter root's folders
        home = Path(tempfile.mkdtemp(prefix="opensearch-"))
        atexit.register(shutil.rmtree, home, ignore_errors=True)
        prefix = shutil.copytree(prefix, home / "program", symlinks=True)
    installed, config = prefix / "libexec/opensearch", home / "config"
    (installed / "plugins").mkdir(exist_ok=True)  # conda drops empty folders
    shutil.copytree(installed / "config", config, dirs_exist_ok=True)
    values = {"http": port, "transport": free_port(), "home": home}
    for ours, theirs in _CONFIG.items():
        (config / theirs).write_text(Template((SOURCE / "config" / ours).read_text()).substitute(values))
    return Program(
        name,
        [*(_as_nobody(home) if is_root else ()), installed / "bin/opensearch"],
        [port],
        lambda: probes.opensearch(port),
        {"OPENSEARCH_PATH_CONF": str(config), "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm")},
    )


def _as_nobody(home: Path) -> list[str]:
    """Gives them the folder, and gives the start of a command that runs as them, inside it."""
    nobody = pwd.getpwnam("nobody")
    run("chown", "-R", f"{nobody.pw_uid}:{nobody.pw_gid}", home)
    return [
        "env",
        "-C",
        str(home),
        "setpriv",
        f"--reuid={nobody.pw_uid}",
        f"--regid={nobody.pw_gid}",
        "--clear-groups",
    ]
