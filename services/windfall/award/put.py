"""PutAward: check an award, and fill in its defaults."""

from windfall.award.webhook import signers_for
from windfall.rpc import Fields
from windfall.settings import Settings
from windfall.values import DAY, MAX_AMOUNT, SECOND

DEFAULT_CLAIM_WITHIN = 30 * DAY
MAX_CLAIM_WITHIN = 3650 * DAY
MAX_URL_LENGTH = 2048


def normalise(given: Fields, settings: Settings) -> None:
    given.id("id")
    given.optional_id("campaign")
    given.display()
    unit = given.unit(settings.units, "cost_unit")
    given.message.cost_unit = unit if given.number("cost", 0, MAX_AMOUNT) else ""
    match given.message.WhichOneof("terms"):
        case None:
            raise given.invalid("terms", "is required: one of credit, code, physical, webhook and nothing")
        case "credit" if given.message.cost:
            raise given.invalid("cost", "is not for a credit award, which costs what it pays")
        case "credit":
            credit = given.nested("credit")
            least = credit.amount("min")
            credit.message.max = credit.number("max", least, MAX_AMOUNT, default=least)
            credit.message.unit = credit.unit(settings.units)
        case "physical":
            within = given.nested("physical").duration("claim_within", SECOND, MAX_CLAIM_WITHIN)
            given.message.physical.claim_within.FromMicroseconds(within or DEFAULT_CLAIM_WITHIN)
        case "webhook":
            _check_webhook(given.nested("webhook"), settings)


def _check_webhook(given: Fields, settings: Settings) -> None:
    given.display()
    try:
        signers_for(settings, given.text("url", MAX_URL_LENGTH))
    except ValueError as error:
        raise given.invalid("url", str(error)) from None
