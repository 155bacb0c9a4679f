"""`windfall player-page`, which copies the player's page for a campaign, and serving such a copy."""

import json
import re
import shutil
from pathlib import Path
from typing import Annotated

import typer
from aiohttp import web
from yarl import URL

from windfall.cli.campaign import Campaign, load
from windfall.cli.options import CampaignFile
from windfall.cli.output import out
from windfall.errors import InvalidArgument

_HERE = Path(__file__).parent
# A wheel has a copy of examples/player beside this file.
PAGE = _HERE / "player" if (_HERE / "player").is_dir() else _HERE.parents[2] / "examples/player"
_CHECK_IN = "check_in"  # a user's token can check in only for a behaviour that starts so


def player_page(
    file: CampaignFile,
    folder: Annotated[Path, typer.Argument(help="A new folder to write it to.")],
    title: Annotated[str, typer.Option(help="The page's heading. Default: the campaign's id.")] = "",
    gateway: Annotated[
        str, typer.Option(help="The URL of the HTTP API. Default: the host that serves the page.")
    ] = "",
) -> None:
    """Write a web page on which users play a campaign. It is plain files, for you to edit and host."""
    if gateway and not _is_web_address(gateway):
        raise InvalidArgument(field="--gateway", problem="must be a URL, such as https://rewards.example.com")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidArgument(field="folder", problem=f"{folder} is in use, so name a new or empty one")
    config = _config(load(file), title, gateway)
    shutil.copytree(PAGE, folder, ignore=shutil.ignore_patterns("*.md", "*.png"), dirs_exist_ok=True)
    (folder / "config.js").write_text(config, encoding="utf-8")
    out.print(f"Wrote the page to {folder}. Its settings are in {folder / 'config.js'}.")
    out.print("To try it, give that folder to `windfall dev --player`.")


def add_page(site: web.Application, folder: Path) -> None:
    async def get_index(request: web.Request) -> web.StreamResponse:
        return web.FileResponse(folder / "index.html")

    async def add_slash(request: web.Request) -> web.StreamResponse:
        raise web.HTTPFound("player/")

    site.router.add_get("/player", add_slash)
    site.router.add_get("/player/", get_index)
    site.router.add_static("/player", folder)


def _config(campaign: Campaign, title: str, gateway: str) -> str:
    """The page's own config.js with this campaign's values, so that its comments stay."""
    check_ins = (each.behavior for each in campaign.rebates if each.behavior.startswith(_CHECK_IN))
    values = {
        "gateway": gateway,
        "campaign": campaign.campaign,
        "checkIn": next(check_ins, _CHECK_IN),
        "packets": [rain.id for rain in campaign.rains],
        "title": dict.fromkeys(("en", "zh"), title or campaign.campaign),
    }
    return re.sub(
        rf"^  ({'|'.join(values)}): .*?,(?= //|$)",
        lambda line: f"  {line[1]}: {json.dumps(values[line[1]], ensure_ascii=False)},",
        (PAGE / "config.js").read_text(encoding="utf-8"),
        flags=re.MULTILINE,
    )


def _is_web_address(text: str) -> bool:
    try:
        url = URL(text)
    except ValueError:
        return False
    return url.scheme in ("http", "https") and bool(url.host) and not (url.query_string or url.fragment)
