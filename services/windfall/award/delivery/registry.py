"""Every kind of delivery, by the name of its field in the `terms` oneof of the Award proto."""

from windfall.award.delivery import code, credit, nothing, physical, webhook

KINDS = {
    kind.name: kind
    for kind in (
        credit.KIND,
        code.KIND,
        physical.KIND,
        webhook.KIND,
        nothing.KIND,
    )
}
