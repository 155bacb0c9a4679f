"""A lottery's proof, as `windfall verify` reads it."""

from windfall.cli.console.endpoints import Download, Input, endpoint
from windfall.cli.output import to_json
from windfall.cli.verify.lottery import LotteryProof
from windfall.client import Client


class Lottery(Input):
    lottery_id: str


@endpoint("admin", "support")
def download_lottery_proof(client: Client, asked: Lottery) -> Download:
    proof = LotteryProof.fetch(client, asked.lottery_id)
    return Download(f"{asked.lottery_id}-proof.json", to_json(proof).encode())
