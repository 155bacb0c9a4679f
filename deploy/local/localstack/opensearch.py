"""OpenSearch, which only the query service can use, and so no stack starts unless it is asked to."""

import shutil
from pathlib import Path
from string import Template

from localstack import probes
from localstack.ports import free_port
from localstack.processes import Program
from localstack.tools import SOURCE, tool

_CONFIG = {"opensearch.yml": "opensearch.yml", "opensearch-jvm.options": "jvm.options"}


def opensearch(home: Path, port: int) -> Program:
    prefix = tool("opensearch").parents[1]
    installed, config = prefix / "libexec/opensearch", home / "config"
    (installed / "plugins").mkdir(exist_ok=True)  # conda drops empty folders
    shutil.copytree(installed / "config", config, dirs_exist_ok=True)
    values = {"http": port, "transport": free_port(), "home": home}
    for ours, theirs in _CONFIG.items():
        (config / theirs).write_text(Template((SOURCE / "config" / ours).read_text()).substitute(values))
    return Program(
        home.name,
        [installed / "bin/opensearch"],
        [port],
        lambda: probes.opensearch(port),
        {"OPENSEARCH_PATH_CONF": str(config), "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm")},
    )
