"""The endpoints for those who run campaigns.

`overview` shows campaigns, from `holdings`, `states` and `supplies`. `files` and `form` give a file to edit,
which `simulating` prices, and which `applying` previews and applies unless it has `conflicts`.
"""

from windfall.cli.console.campaigns import applying, ending, files, lists, overview, proofs, simulating

ENDPOINTS = (
    overview.list_campaigns,
    overview.list_low_supplies,
    overview.summarise_campaign,
    files.open_campaign,
    files.edit_campaign,
    files.copy_campaign,
    applying.preview_campaign,
    applying.apply_campaign,
    simulating.simulate_campaign,
    ending.end_campaign,
    lists.upload_codes,
    lists.upload_entrants,
    proofs.download_lottery_proof,
)
