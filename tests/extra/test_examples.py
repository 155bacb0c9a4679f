"""The callers' examples, run as examples/README.md says, and judged by what the services then hold."""

import re
import shutil
from contextlib import ExitStack

import pytest

from driver.command import ROOT, dev, windfall
from localstack import tool
from tests.harness import Suite
from tests.harness.examples import script_in, shell
from windfall.api.redpacket.v1.redpacket_pb2 import PACKET_STATE_EXPIRED, PACKET_STATE_SOLD_OUT
from windfall.client import Client
from windfall.tokens import Keys

# A first run downloads and compiles gRPC.
pytestmark = pytest.mark.timeout(900)

TOOLS = {"grpcurl": ["grpcurl", "jq"], "Go": ["go"], "Java": ["java", "mvn"]}
WRITES = ("Grant", "Send", "Grab", "CheckIn", "Exchange", "Draw")
LOYALTY_WRITES = ("Refund", "EnterLottery", "MakeUpCheckIn")
SETTINGS = {"jwt_secrets": ["k" * 32], "worker_interval_seconds": 0.5}  # a worker expires the packet
# An example's sources, how its imports change in the module of docs/callers.md, and what starts it there.
OWN_MODULES = {
    "Go": ("*.go", ("example.com/journey", "example.com/acme/rewards"), "go run ."),
    "Java": (
        "src/**/*.java",
        ("import windfall.", "import com.acme.windfall."),
        "java -cp 'target/classes:target/dependency/*' example.Journey",
    ),
}


def commands_under(heading):
    page = (ROOT / "examples/README.md").read_text()
    return script_in(page.split(f"\n## {heading}\n")[1].split("\n## ")[0])


def steps_under(heading):
    """The first commands under a heading of docs/callers.md."""
    page = (ROOT / "docs/callers.md").read_text()
    return re.search(rf"# {heading}\n.*?```sh\n(.*?)```", page, re.DOTALL)[1]


def run_script(example, script, folder, env, exits=0):
    if example == "Java":
        java_home = str(tool("java").resolve().parents[1])
        # Maven's run is too short to repay the optimizing compiler.
        env = env | {"JAVA_HOME": java_home, "MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    return shell(script, folder, TOOLS[example], env | {"CGO_ENABLED": "0"}, exits)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs an example in a folder that has only protos/ and examples/, with nothing generated."""
    folder = tmp_path_factory.mktemp("caller")
    for name in ("protos", "examples"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("gen", "target"))
    return lambda example, env, exits=0: run_script(example, commands_under(example), folder, env, exits)


def run_in_own_module(example, folder, env):
    """Runs an example's sources on the stubs that the steps of docs/callers.md make."""
    sources, (theirs, ours), start = OWN_MODULES[example]
    for source in (top := ROOT / "examples" / example.lower()).glob(sources):
        (copy := folder / source.relative_to(top)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(source.read_text().replace(theirs, ours))
    script = steps_under("Stubs in your own module") + steps_under(example) + start
    return run_script(example, script, folder, env | {"WINDFALL": str(ROOT)})


@pytest.fixture(scope="module")
def secured(real_settings):
    with Suite(real_settings("examples", **SETTINGS)) as suite:
        shell(commands_under("Set up"), ROOT, env=env_for(suite, "admin"))
        yield suite
        suite.assert_clean_audit()


@pytest.fixture(scope="module")
def stingy(real_settings, tmp_path_factory):
    """A suite where fifty draws are forty-nine."""
    path = tmp_path_factory.mktemp("stingy") / "campaign.yaml"
    campaign = (ROOT / "tools/windfall/cli/spring-festival.yaml").read_text()
    path.write_text(campaign.replace("draws: 50", "draws: 49"))
    with Suite(real_settings("stingy", **SETTINGS)) as suite:
        windfall("apply", path, env=env_for(suite, "admin"))
        yield suite


def env_for(suite, role):
    return {
        # In the form that `make up` gives.
        "WINDFALL_TARGET": ",".join(f"{service.name}={suite.target}" for service in suite.services),
        "WINDFALL_TOKEN": Keys(suite.settings).sign("example", [role], 3600),
        "WINDFALL_KAFKA": suite.settings.kafka,
        "WINDFALL_NAMESPACE": suite.settings.namespace,
    }


def assert_journey(client, story):
    [(mei, run)] = re.findall(r"(mei-(\w+)) is granted", story)
    shared, brief = (
        client.redpacket.get_packet(packet_id=packet_id).packet
        for packet_id in re.findall(r"[Pp]acket ([^\s,]+)(?:, and 5 share| expires)", story)
    )
    assert (shared.sender_id, shared.state, shared.grabbed_count) == (mei, PACKET_STATE_SOLD_OUT, 5)
    for grab in client.redpacket.list_grabs(packet_id=shared.id):
        assert grab.user_id.endswith(run)
        assert f"{grab.user_id} is credited {grab.amount}." in story
    assert f"The luckiest is {shared.luckiest.user_id}, with {shared.luckiest.amount}." in story
    assert brief.state == PACKET_STATE_EXPIRED
    assert f"{brief.returned_amount} of its 500 go back" in story

    quota = client.activity.get_quota(user_id=mei, activity_id="spring").quota
    assert (quota.total_granted, quota.total_used) == (51, 10)
    wins = list(client.award.list_wins(user_id=mei))
    prizes = sum(win.amount for win in wins)
    assert len(wins) == 10
    assert f"The credit prizes are paid: {prizes} points." in story

    balance = client.credit.get_balance(user_id=mei).balance
    assert balance == 2000 - 1000 - 500 + brief.returned_amount + 10 - 100 + prizes
    assert f"refused: INSUFFICIENT_CREDIT, with a balance of {balance}." in story
    return shared


def assert_loyalty(client, story):
    [lin] = re.findall(r"(lin-\w+) has 500 points", story)
    account = client.credit.get_balance(user_id=lin)
    assert (account.balance, account.HasField("next_expiry")) == (500 - 50 - 200 - 20 - 10 + 2 * 5, False)
    [redemption] = client.activity.list_redemptions(user_id=lin)
    assert f"Win {redemption.draw_ids[0]} waits for an address." in story
    [entry] = client.activity.list_lottery_entries(user_id=lin)
    assert f"20 points buy two tickets, under the alias {entry.entrant.alias}." in story
    assert client.rebate.get_check_in(user_id=lin, behavior="check_in_loyalty").streak == 2
    for said in ("as 50 are left.", "but for 200 points.", "A frozen user is refused: USER_FROZEN."):
        assert said in story


@pytest.mark.parametrize("example", ["grpcurl", "Go"])
def test_an_example_needs_only_windfall_dev_and_can_run_twice(run, example, tmp_path):
    with dev(tmp_path) as suite, Client(suite.address, origin="tests", timeout=30) as client:
        env = {"WINDFALL_TARGET": suite.address}
        shell(commands_under("Set up"), ROOT, env=env)
        for _ in range(2):
            assert_journey(client, story := run(example, env))
            if example == "Go":
                assert_loyalty(client, story)


@pytest.mark.parametrize("example", TOOLS)
def test_an_example_completes_the_journey_with_a_token_though_replies_are_lost(
    run, secured, example, tmp_path
):
    env, is_compiled = env_for(secured, "service"), example in OWN_MODULES
    writes = WRITES + LOYALTY_WRITES * is_compiled
    with ExitStack() as faults:
        lost = [faults.enter_context(secured.faults.losing_replies(rpc, only_first=True)) for rpc in writes]
        story = run_in_own_module(example, tmp_path, env) if is_compiled else run(example, env)
    assert all(fault.hits for fault in lost)
    packet = assert_journey(secured.client, story)
    if is_compiled:
        assert_loyalty(secured.client, story)

    if example == "Java":
        [events] = re.findall(r"Kafka has a PacketGrabbed for each winner: \{(.*)\}", story)
        grabs = secured.client.redpacket.list_grabs(packet_id=packet.id)
        assert set(events.split(", ")) == {f"{grab.user_id}={grab.amount}" for grab in grabs}


@pytest.mark.parametrize("example", TOOLS)
def test_an_example_fails_at_a_wrong_result(run, stingy, example):
    assert "Not so: 100 points buy 50 more." in run(example, env_for(stingy, "service"), exits=1)
