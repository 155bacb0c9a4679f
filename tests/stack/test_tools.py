import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from localstack import tool, tools


@pytest.fixture
def empty_checkout(tmp_path, monkeypatch):
    monkeypatch.setattr(tools, "LOCAL", tmp_path)


def test_a_tool_is_ready_to_run():
    assert subprocess.run([tool("grpcurl"), "-version"], capture_output=True).returncode == 0


def test_many_callers_install_once(empty_checkout):
    installs = []
    with ThreadPoolExecutor(8) as threads:
        folders = set(threads.map(lambda _: tools.install_once("x", "1", installs.append), range(8)))
    assert installs == list(folders)


def test_an_interrupted_install_is_done_again_from_nothing(empty_checkout):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tools.install_once("x", "1", interrupted)
    folder = tools.install_once("x", "1", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.glob("[!.]*")] == ["whole"]


def test_a_new_pin_replaces_the_old_install(empty_checkout):
    tools.install_once("x", "1", lambda folder: (folder / "old").touch())
    folder = tools.install_once("x", "2", lambda folder: (folder / "new").touch())
    assert [path.name for path in folder.glob("[!.]*")] == ["new"]
