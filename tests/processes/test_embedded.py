import json
import sqlite3
import subprocess
from contextlib import closing
from importlib.metadata import version
from urllib.request import ProxyHandler, build_opener

import pytest

from driver.command import dev, windfall
from localstack import free_port
from localstack.deployment import WINDFALL
from tests.harness import eventually
from windfall.client import Client


@pytest.mark.core
def test_the_demo_walks_the_journey_and_audits_it():
    chapters = json.loads(
        windfall("demo", "--json", env={"http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": ""})
    )
    assert "no breach" in chapters["The audit"][0]


def test_what_was_acknowledged_survives_a_kill(tmp_path):
    with dev(tmp_path) as suite, Client(suite.address) as client:
        assert "in use" in windfall("dev", "--data", tmp_path, "--port", 0, exits=2)
        client.credit.grant(user_id="sender", amount=100)
        packet = client.redpacket.send(sender_id="sender", total=100, count=2).packet
        won = client.redpacket.grab(packet_id=packet.id, user_id="guest").amount
        suite.kill()
    with dev(tmp_path) as suite, Client(suite.address) as client:
        eventually(lambda: client.credit.get_balance(user_id="guest").balance == won)
        assert "The books balance" in windfall("audit", "--data", tmp_path)
    assert suite.returncode == 0

    for file in tmp_path.glob("credit_?.sqlite"):
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("UPDATE accounts SET balance = balance + 1 WHERE user_id = 'guest'")
    assert "accounts('guest', 'points')" in windfall("audit", "--data", tmp_path, exits=1)


@pytest.mark.parametrize(
    ("command", "env", "cause"),
    [
        (["serve", "credits"], {}, "no service 'credits'"),
        (["serve", "redpacket"], {}, "redpacket calls credit"),
        (["serve", "redpacket"], {"WINDFALL_PEERS": "award=127.0.0.1:1"}, "redpacket calls credit"),
        (["serve", "credit"], {}, "or pass --insecure"),
        (["serve", "credit"], {"WINDFALL_JWT_SECRETS": "hunter2"}, "32 characters"),
        (["token", "--subject", "a", "--role", "admin"], {}, "WINDFALL_JWT_SECRETS"),
        (["migrate"], {}, "WINDFALL_MYSQL_URL"),
        (["migrate"], {"WINDFALL_TABLES": "many"}, "WINDFALL_TABLES"),
        (["migrate"], {"WINDFALL_TIMEZONE": "Mars/Olympus"}, "WINDFALL_TIMEZONE"),
        (["migrate"], {"WINDFALL_WEBHOOKS": "shop.test=hunter2"}, "WINDFALL_WEBHOOKS must list"),
        (["verify", "no-such-file"], {}, "no-such-file: No such file"),
        (["verify"], {}, "takes a file"),
        (["audit", "--data", "no-such-folder"], {}, "holds no Windfall data"),
        (["dev", "--player", "no-such-folder"], {}, "no-such-folder has no index.html"),
        (["demo", "--target", "nowhere"], {}, "HOST:PORT"),
    ],
)
def test_a_mistake_gets_one_line_that_names_its_cause(command, env, cause):
    [line] = windfall(*command, env=env, exits=2).strip().splitlines()
    assert cause in line


def test_the_demo_can_be_kept_running_with_light_traffic_and_prints_the_boards_address():
    with subprocess.Popen([WINDFALL, "demo", "--keep"], stdout=subprocess.PIPE, text=True) as demo:
        try:
            board = next(line.split()[-1] for line in demo.stdout if "The board:" in line)

            def draws():
                with build_opener(ProxyHandler({})).open(board.replace("/board", "/api/board")) as reply:
                    return json.load(reply)["totals"]["data"]["draws"]

            before = draws()
            eventually(lambda: draws() > before)
        finally:
            demo.terminate()
        assert demo.wait(60) == 0


def test_it_prints_its_version():
    assert windfall("--version") == f"windfall {version('windfall')}\n"
