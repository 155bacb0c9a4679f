"""A suite with keys and the console, and a campaign with one of everything."""

from contextlib import contextmanager

from tests.conftest import SELDOM_POLLING, TEST_SETTINGS
from tests.harness import Suite
from windfall.cli import campaign
from windfall.cli.campaign.loading import load_source
from windfall.cli.campaign.source import parse_source
from windfall.settings import Settings

FESTIVAL = """\
campaign: NAME
timezone: Asia/Shanghai
budgets:
  - {total: 500000}
  - {total: 2000000, unit: CNY}
awards:
  - {id: NAME-lamp, title: Desk lamp, physical: {}, cost: 6900, unit: CNY}
  - {id: NAME-card, title: Member card, code: {}, cost: 1500, unit: CNY}
  - {id: NAME-cash, title: Lucky money, credit: {min: 88, max: 888, unit: CNY}}
  - {id: NAME-points, title: Points, credit: {min: 1, max: 20}}
stocks:
  - {id: NAME-cards, title: Member cards, total: 50}
strategies:
  - id: NAME-odds
    fallback: NAME-points
    prizes:
      - {award: NAME-lamp, rate: 3%, stock: 100}
      - {award: NAME-card, rate: 2%, shared_stock: NAME-cards}
      - {award: NAME-cash, rate: 10%}
      - {award: NAME-points, rate: rest}
activities:
  - id: NAME-wheel
    title: Spring wheel
    strategy: NAME-odds
    begins: 2026-01-01 00:00
    ends: 2046-01-01 00:00
    free_per_day: 100
    skus:
      - {id: NAME-ten, title: Ten draws, draws: 10, price: 45, stock: 1000}
shop:
  - {id: NAME-item, award: NAME-lamp, price: 4500, unit: CNY, stock: 20}
lotteries:
  - id: NAME-party
    title: Annual party
    max_tickets: 3
    public_value_source: The index at the close
    tiers:
      - {id: first, title: First prize, award: NAME-lamp}
      - {id: second, title: Second prize, award: NAME-cash, winners: 2}
rebates:
  - {id: NAME-pay, title: Pay and earn, behavior: NAME-payment, rewards: [{credit: 2, per: 100}]}
"""


@contextmanager
def console_suite(folder):
    settings = Settings(data=folder, jwt_secrets=["k" * 32], **TEST_SETTINGS | SELDOM_POLLING)
    with Suite(settings, gateway=True) as suite:
        yield suite


def festival_text(name):
    return FESTIVAL.replace("NAME", name)


def apply_text(suite, text):
    return campaign.apply(suite.client, load_source(parse_source("test", text.encode())))


def new_festival(suite, more=""):
    name = suite.new("spring")
    apply_text(suite, festival_text(name) + more.replace("NAME", name))
    return name


def lamp_of(suite, name):
    return suite.client.strategy.get_strategy(strategy_id=f"{name}-odds").strategy.prizes[0]
