"""`buf breaking` fails on a change to a released proto."""

import shutil
import sys
from pathlib import Path

import pytest

from driver.command import ROOT, windfall
from tests.released import FOLDER

BUF, EXIT_BREAKING_CHANGE = Path(sys.executable).with_name("buf"), 100


@pytest.mark.parametrize("image", sorted(FOLDER.glob("*.binpb")), ids=lambda image: image.stem)
def test_no_releases_protos_are_broken(image):
    """`make lint` compares with the latest release alone."""
    assert windfall("breaking", "--against", image, program=BUF, cwd=ROOT) == ""


@pytest.mark.parametrize("file", ["credit/v1/credit.proto", "award/v1/events.proto"])
def test_the_baseline_catches_a_field_that_is_renamed(tmp_path, file):
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    proto = tmp_path / "protos/windfall/api" / file
    proto.write_text(proto.read_text().replace("string user_id", "string user"))
    against = "--against", "protos/released.binpb"
    assert "user_id" in windfall("breaking", *against, program=BUF, cwd=tmp_path, exits=EXIT_BREAKING_CHANGE)
