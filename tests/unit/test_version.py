import shutil
import tomllib

from driver.command import ROOT
from scripts.set_version import find_versions, set_version

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def test_the_image_has_the_projects_version_wherever_it_is_named():
    found = find_versions(ROOT)
    assert {"pyproject.toml", "compose.yaml", "pod.yaml", "kustomization.yaml"} <= {
        file.name for file in found
    }
    assert {file: numbers for file, numbers in found.items() if numbers != {VERSION}} == {}


def test_a_new_version_leaves_what_is_said_about_older_releases(tmp_path):
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (page := tmp_path / "README.md").write_text("Build windfall:0.1.0. Release 0.1.0 had no shop.")
    set_version(tmp_path, "9.8.7")
    assert page.read_text() == "Build windfall:9.8.7. Release 0.1.0 had no shop."
    assert tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]["version"] == "9.8.7"
