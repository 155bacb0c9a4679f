import json

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass

from driver.descriptors import METHODS
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite
from tests.harness.clock import Clock
from tests.released import FOLDER, TOPOLOGY, archives
from windfall.settings import Settings

RELEASES = sorted(path.parent.name for path in FOLDER.glob("*/sqlite.zip"))


def as_far_as(old, new):
    """The new answer, without the fields that have been added since."""
    if isinstance(old, dict):
        return {name: as_far_as(old[name], new[name]) for name in old.keys() & new.keys()}
    if isinstance(old, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def test_the_first_release_is_among_them():
    assert "0.1.0" in RELEASES


@pytest.mark.parametrize("form", ["sqlite", "mysql"])
@pytest.mark.parametrize("release", RELEASES)
def test_what_a_release_stored_migrates_balances_and_gives_the_same_answers(release, form, tmp_path, request):
    record = json.loads((FOLDER / release / f"{form}-calls.json").read_bytes())
    if form == "sqlite":
        settings = Settings(data=tmp_path, **TEST_SETTINGS, **TOPOLOGY)
        archives.restore_sqlite(FOLDER / release / "sqlite.zip", tmp_path)
    else:
        settings = request.getfixturevalue("real_settings")(f"v{release.replace('.', '_')}", **TOPOLOGY)
        archives.restore_mysql(FOLDER / release / "mysql.json.xz", settings)

    with Suite(settings, clock=Clock(still=record["moment"]), seed=1) as suite:  # which migrates it
        report = suite.auditor.audit(60)
        assert report.is_proven and len(report.write_offs) == 1
        for each in record["calls"]:
            method = METHODS[each["rpc"]]
            asked = ParseDict(each["request"], GetMessageClass(method.input_type)())
            answer = MessageToDict(suite.client.credit.transport.send(method, asked))
            assert as_far_as(each["answer"], answer) == each["answer"], each["rpc"]
        finished = suite.client.activity.draw(**record["unfinished"])
        assert finished.replayed and finished.results[0].draw_number == 5
        assert suite.client.redpacket.grab(packet_id="midnight", user_id="latecomer").amount
        assert suite.breaches() == []
