"""The shape of a campaign file, as pydantic models. `campaign.Campaign` is the root.

The models' names and docstrings are published in docs/campaign.schema.json.
"""
