"""Settings, read once from WINDFALL_* variables."""

import re
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field, FilePath, model_validator
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from windfall.sharding import SLOTS, Topology
from windfall.values import DEFAULT_UNIT, id_problem
from windfall.values.zones import zone_problem

MIN_SECRET_LENGTH = 32
_WEBHOOK = re.compile(r"[^=/\s]+=whsec_([\w+/]{4}){8,}([\w+/]{2}==|[\w+/]{3}=)?", re.ASCII)
# As a browser writes it in the Origin header, which leaves a default port out.
_ORIGIN = re.compile(
    r"(?!http:.*:80$|https:.*:443$)https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[1-9][0-9]{0,4})?"
)


class CannotStart(Exception):
    """The settings, or the data that they point at, prevent a start. The message says what to do."""


def _split_commas(value: object) -> object:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _split_options(value: object) -> object:
    """Split `name=value` pairs. A comma that no `name=` follows is part of a value, as in a password."""
    if not isinstance(value, str):
        return value
    options = (item.partition("=") for item in re.split(r",\s*(?=[a-z]+(?:\.[a-z0-9]+)*=)", value))
    return {name.strip(): text for name, _, text in options}


def _load_zone(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        return ZoneInfo(value)
    except (ZoneInfoNotFoundError, ValueError, OSError):  # OSError is for a folder, such as Asia
        raise PydanticCustomError("zone", "{problem}", {"problem": zone_problem(value)}) from None


Commas = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)]


class Credentials(BaseSettings):
    """All that a command needs to call a suite, and to show its times."""

    model_config = SettingsConfigDict(env_prefix="WINDFALL_", env_ignore_empty=True, frozen=True)

    token: str = Field("", repr=False, description="A command's bearer token.")
    tls: bool = Field(False, description="Call with TLS, trusting the machine's own authorities.")
    tls_ca: FilePath | None = Field(None, description="Call with TLS, trusting this authority.")
    tls_cert: FilePath | None = Field(None, description="This side's certificate. A service then serves TLS.")
    tls_key: FilePath | None = Field(None, description="Its key.")
    timezone: Annotated[ZoneInfo, BeforeValidator(_load_zone)] = Field(
        ZoneInfo("Asia/Shanghai"), description="The zone of check-in days, and of commands' times."
    )

    @model_validator(mode="after")
    def _check_tls_pair(self) -> Self:
        if bool(self.tls_cert) != bool(self.tls_key):
            raise ValueError("WINDFALL_TLS_CERT and WINDFALL_TLS_KEY go together")
        return self


class Settings(Credentials):
    listen: str = Field("127.0.0.1:50051", description="HOST:PORT to serve gRPC on.")
    probe_listen: str = Field("", description="HOST:PORT to serve health alone on, without TLS.")
    metrics_listen: str = Field("", description="HOST:PORT to serve /metrics on.")
    web_listen: str = Field("", description="HOST:PORT for the query service to serve its pages on.")
    gateway_listen: str = Field(
        "127.0.0.1:50080", description="HOST:PORT for `windfall gateway` to serve on."
    )
    cors_origins: Commas = Field((), description="The other sites whose pages may call the HTTP API.")
    tls_client_ca: FilePath | None = Field(
        None, description="Callers need a certificate from this authority."
    )
    jwt_secrets: Commas = Field((), repr=False, description="Shared secrets. The first signs.")
    jwt_public_keys: Commas = Field((), description="PEM files of other issuers' keys.")
    jwt_own_public_keys: Commas = Field((), description="PEM files of the suite's previous or next keys.")
    jwks_url: str = Field("", description="Where an outside issuer publishes its keys.")
    jwt_issuer: Commas = Field((), description="What the iss claim of an outside issuer's token may be.")
    jwt_issuer_roles: Commas = Field((), description="The roles that an outside issuer may grant.")
    jwt_role_claim: str = Field("role", description="The path of the claim that has its tokens' roles.")
    jwt_segment_claim: str = Field(
        "segments", description="The path of the claim that has a user's segments."
    )
    jwt_private_key: FilePath | None = Field(None, description="A PEM file of the key that signs.")
    jwt_audience: str = Field("windfall", description="What a token's aud claim must hold.")
    peers: str = Field("", description="Where the other services are. Default: this process.")
    namespace: str = Field(
        "windfall",
        pattern=r"^[a-z][a-z0-9_]{0,31}$",
        description="Prefix of schemas, topics, consumer groups and Redis keys.",
    )

    data: Path | None = Field(None, description="The embedded form's folder of SQLite files.")
    mysql_url: str = Field("", repr=False, description="mysql://user:password@host:port of the catalogs.")
    shard_urls: Commas = Field(
        (), repr=False, description="One MySQL server for each user database. Default: the catalogs' server."
    )
    databases: int = Field(2, ge=1, le=SLOTS, description="User databases per service.")
    tables: int = Field(4, ge=1, le=64, description="Parts of each growing table, per database.")
    redis_url: str = Field("", repr=False, description="redis://host:port/0. Without it, SQL does all.")
    redis_cluster: bool = Field(False, description="That URL is of one node of a Redis Cluster.")
    kafka: str = Field("", description="Kafka's bootstrap servers.")
    kafka_options: Annotated[dict[str, str], NoDecode, BeforeValidator(_split_options)] = Field(
        {}, repr=False, description="librdkafka's properties, as name=value with commas between."
    )
    kafka_partitions: int = Field(8, ge=1, description="Partitions of the topics that `migrate` creates.")
    kafka_replication_factor: int | None = Field(
        None, ge=1, description="Their copies. Default: the broker's."
    )
    kafka_min_insync_replicas: int | None = Field(
        None, ge=1, description="The copies that must have an event before it counts as sent."
    )

    zookeeper: str = Field("", description="ZooKeeper's servers. Without them, toggles keep their defaults.")
    zookeeper_auth: str = Field("", repr=False, description="user:password, for digest authentication.")
    zookeeper_tls_ca: FilePath | None = Field(None, description="Connect with TLS, trusting this authority.")
    zookeeper_tls_cert: FilePath | None = Field(None, description="A certificate to show ZooKeeper.")
    zookeeper_tls_key: FilePath | None = Field(None, description="Its key.")

    opensearch_urls: Commas = Field(
        (), repr=False, description="Its nodes. Without them, the index is in SQL."
    )
    opensearch_tls_ca: FilePath | None = Field(None, description="Trust this authority for their https URLs.")

    address_retention_days: int | None = Field(
        None, ge=1, le=36_500, description="An address is erased this long after shipping. Default: never."
    )

    units: Commas = Field((DEFAULT_UNIT, "CNY"), description="The units that amounts may be in.")

    webhooks: Commas = Field((), repr=False, description="HOST=SECRET for each host that awards may call.")
    webhook_timeout_seconds: float = Field(10, gt=0, description="How long a webhook has to answer.")

    call_room: int = Field(1500, ge=1, description="Outside calls in progress before more are refused.")
    queue_seconds: int = Field(
        3, ge=1, description="How long a call may wait to be taken up before it is cancelled."
    )
    viewer_room: int = Field(10_000, ge=1, description="Viewers of live wins before more are refused.")
    lane_batch: int = Field(1000, ge=1, description="The most requests in one transaction.")
    lane_room: int = Field(10_000, ge=1, description="Requests that may wait before more are refused.")
    completer_delay_seconds: float = Field(
        5, ge=0, description="How long unfinished work is left to its caller before it is recovered."
    )
    worker_interval_seconds: float = Field(1, gt=0, description="The pause of a worker with nothing to do.")
    max_clock_skew_seconds: float = Field(
        5,
        gt=0,
        allow_inf_nan=False,
        description="How far a replica's clock may be from MySQL's before it stops serving.",
    )
    summary_delay_seconds: float = Field(
        120, gt=0, description="How long after a minute has ended its records are summarized."
    )
    drain_seconds: float = Field(10, ge=0, description="How long calls in flight get at shutdown.")

    @property
    def topology(self) -> Topology:
        return Topology(self.databases, self.tables)

    @property
    def webhook_secrets(self) -> list[tuple[str, str]]:
        return [(host.lower(), secret) for host, _, secret in (each.partition("=") for each in self.webhooks)]

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.shard_urls and len(self.shard_urls) != self.databases:
            raise ValueError(f"WINDFALL_SHARD_URLS needs {self.databases} servers, one for each database")
        if DEFAULT_UNIT not in self.units or any(map(id_problem, self.units)):
            raise ValueError(f"WINDFALL_UNITS must be a list of short names that includes {DEFAULT_UNIT}")
        if any(len(secret) < MIN_SECRET_LENGTH for secret in self.jwt_secrets):
            raise ValueError(f"each of WINDFALL_JWT_SECRETS needs {MIN_SECRET_LENGTH} characters or more")
        if not all(url.startswith(("http://", "https://")) for url in self.opensearch_urls):
            raise ValueError("WINDFALL_OPENSEARCH_URLS must list http:// or https:// URLs")
        if self.jwks_url and not self.jwks_url.startswith(("http://", "https://")):
            raise ValueError("WINDFALL_JWKS_URL must be an http:// or https:// URL")
        if (copies := self.kafka_replication_factor) and copies < (self.kafka_min_insync_replicas or 0):
            raise ValueError(
                "WINDFALL_KAFKA_MIN_INSYNC_REPLICAS can't exceed WINDFALL_KAFKA_REPLICATION_FACTOR"
            )
        if self.tls_client_ca and not self.tls_cert:
            raise ValueError("WINDFALL_TLS_CLIENT_CA needs WINDFALL_TLS_CERT")
        if mistyped := [origin for origin in self.cors_origins if not _ORIGIN.fullmatch(origin)]:
            raise ValueError(
                f"WINDFALL_CORS_ORIGINS has {mistyped[0]!r}: write each origin like https://shop.example.com,"
                " in lower case, with no path, no wildcard and no default port"
            )
        if not all(map(_WEBHOOK.fullmatch, self.webhooks)):
            raise ValueError("WINDFALL_WEBHOOKS must list HOST[:PORT]=whsec_ and 24 or more bytes in base64")
        return self
