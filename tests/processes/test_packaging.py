import sys
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import pytest

from driver.command import ROOT, windfall
from tests.harness.demo import kept_demo

UV = Path(sys.executable).with_name("uv")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_runs_the_demo(tmp_path, source):
    if source == "wheel":
        windfall("build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT, program=UV)
        [package] = tmp_path.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    windfall("venv", "--quiet", "--python", sys.executable, "env", program=UV, cwd=tmp_path)
    pins = ROOT / "requirements.lock"
    windfall("pip", "install", "--quiet", "--python", "env", "-c", pins, package, program=UV, cwd=tmp_path)
    with kept_demo(tmp_path / "env/bin/windfall", cwd=tmp_path) as lines:
        assert any("no breach" in line for line in lines)
        for path, words in {"": b"main.js", "screens/wheel.js": b"activity.Draw"}.items():
            with build_opener(ProxyHandler({})).open(urljoin(lines["The player"], path)) as reply:
                assert words in reply.read()
    campaign = ROOT / "examples/campaigns/five-cards.yaml"
    windfall("player-page", campaign, "page", program=tmp_path / "env/bin/windfall", cwd=tmp_path)
    assert '"five-cards"' in (tmp_path / "page/config.js").read_text(encoding="utf-8")
    [document] = tmp_path.glob("env/lib/*/site-packages/windfall/api/openapi.json")
    assert b"CreditService/GetBalance" in document.read_bytes()
