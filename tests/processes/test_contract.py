"""tests/contract with --target, as an operator would run it."""

import sys

from driver.command import ROOT, dev, windfall
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite, certificates
from windfall.cli import services
from windfall.client import Client
from windfall.settings import Settings
from windfall.tokens import Keys


def contract(target, only, **options):
    arguments = "tests/contract", "--target", target, "-k", f"target and ({only})", "-p", "no:cacheprovider"
    return windfall("-m", "pytest", "-q", *arguments, program=sys.executable, cwd=ROOT, **options)


def test_it_runs_twice_against_one_deployment_and_leaves_nothing_switched_on(tmp_path):
    with dev(tmp_path) as suite, Client(suite.address) as client:
        for target in (suite.address, ",".join(f"{name}={suite.address}" for name in services.NAMES)):
            assert " passed" in contract(
                target, "SetToggle or Exchange or Reclaim or ListEntries or ListFrozenUsers"
            )
        assert not any(toggle.overridden for toggle in client.admin.list_toggles())
        assert not list(client.credit.list_frozen_users())
        assert list(client.activity.list_activities()) and not list(
            client.activity.list_activities(open_only=True)
        )
        assert "The books balance" in windfall("audit", "--data", tmp_path)


def test_it_takes_a_token_and_tls_from_the_commands_variables(tmp_path):
    files = certificates.issue(tmp_path)
    tls = {"tls_ca": files.ca, "tls_cert": files.cert, "tls_key": files.key}
    settings = Settings(data=tmp_path, jwt_secrets=["s" * 32], **tls, **TEST_SETTINGS)
    token = Keys(settings).sign("ops", ["admin", "service"], 3600)
    with Suite(settings, names=["credit"]) as suite:
        env = {"WINDFALL_TOKEN": token, "WINDFALL_TLS_CA": str(files.ca)}
        assert " passed" in contract(suite.target, "Spend or Reclaim", env=env)
