import sys
from pathlib import Path

import pytest

from driver.command import ROOT, windfall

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
    assert "no breach" in windfall("demo", program=tmp_path / "env/bin/windfall", cwd=tmp_path)
    [document] = tmp_path.glob("env/lib/*/site-packages/windfall/api/openapi.json")
    assert b"CreditService/GetBalance" in document.read_bytes()
