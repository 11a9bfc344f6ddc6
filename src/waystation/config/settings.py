"""The settings file, as it is written."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from waystation.config.sections.compliance import ComplianceSpec
from waystation.config.sections.federation import FederationSettings
from waystation.config.sections.rules import Profile, RouteSpec, RoutingRule
from waystation.conversation.request import DialectName

Seconds = Annotated[float, Meta(gt=0, le=31_536_000)]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(gt=0)]
Url = Annotated[str, Meta(pattern=r"^https?://[^/\s]\S*\Z", examples=["https://host:8000/v1"])]


class Server(Struct, frozen=True, forbid_unknown_fields=True):
    host: Annotated[
        str,
        Meta(
            description="Where to listen. Beyond loopback, it needs a client key. A change needs a restart."
        ),
    ] = "127.0.0.1"
    port: Annotated[
        int, Meta(ge=0, le=65535, description="The port to listen on. A change needs a restart.")
    ] = 8787
    allowed_hosts: Annotated[
        tuple[str, ...],
        Meta(description="More names to accept in the `Host` header. With any, every request needs a key."),
    ] = ()
    tls_cert: Annotated[
        str | None, Meta(description="A PEM file with the certificate chain. A change needs a restart.")
    ] = None
    tls_key: Annotated[str | None, Meta(description="A PEM file with its private key.")] = None
    keep_alive: Annotated[
        Seconds, Meta(description="Seconds of silence before a client is sent a keep-alive event.")
    ] = 10.0

    def __post_init__(self) -> None:
        if self.host.count(":") == 1 or "/" in self.host:
            raise ValueError("`host` is a name or an address alone; the port goes in `port`")
        if self.tls_key and not self.tls_cert:
            raise ValueError("`tls_key` needs `tls_cert`, or the daemon would serve without TLS")


class ProviderSettings(Struct, frozen=True, forbid_unknown_fields=True):
    base_url: Annotated[
        Url | None, Meta(description="The API's URL. Needed unless the provider is in the catalog.")
    ] = None
    endpoint: Annotated[
        str | None, Meta(description="A region or plan from the catalog, such as `china-plan`.")
    ] = None
    protocol: Annotated[
        DialectName | None,
        Meta(description="The API to call. Default: `chat`, unless the model needs another."),
    ] = None
    api_key: Annotated[
        str | tuple[str, ...] | None,
        Meta(description="One key, or a list to use in turn. Default: the provider's usual variable."),
    ] = None
    auth: Annotated[
        Annotated[
            str, Meta(pattern=r"^(bearer|(header|query):[\w-]+)\Z", examples=["bearer", "header:x-key"])
        ]
        | None,
        Meta(description="Where the key goes: `bearer`, `header:NAME` or `query:NAME`."),
    ] = None
    headers: Annotated[dict[str, str], Meta(description="Added to every request.")] = {}
    proxy: Annotated[
        Annotated[
            str,
            Meta(
                pattern=r"^(direct|(?i:https?|socks(4a?|5h?)?)://[^/\s]\S*)\Z",
                examples=["http://host:7890", "socks5://host:1080", "direct"],
            ),
        ]
        | None,
        Meta(
            description="An HTTP or SOCKS proxy's URL, or `direct`. Default: the environment's or system's."
        ),
    ] = None
    timeout: Annotated[Seconds, Meta(description="Seconds for which the provider may send nothing.")] = 300.0
    max_retries: Annotated[
        Count | None, Meta(description="Retries after the first attempt. Overrides `retry.max_attempts`.")
    ] = None
    max_concurrency: Annotated[Positive | None, Meta(description="The most calls at once. Others wait.")] = (
        None
    )
    requests_per_minute: Annotated[
        Positive | None, Meta(description="The most calls in a minute. Others wait.")
    ] = None
    region: Annotated[str | None, Meta(description="Where it processes data, for GDPR residency.")] = None
    defaults: Annotated[dict[str, Any], Meta(description="Model settings for all of its models.")] = {}
    models: Annotated[dict[str, dict[str, Any] | None], Meta(description="Model settings, by id.")] = {}


class Logging(Struct, frozen=True, forbid_unknown_fields=True):
    level: Annotated[
        Literal["debug", "info", "warning", "error"],
        Meta(description="`debug` adds requests and replies, with secrets removed."),
    ] = "info"
    file: Annotated[
        str | None, Meta(description="The log file. Default: `daemon.log` in the state folder.")
    ] = None
    max_bytes: Annotated[Positive, Meta(description="The size at which the file is rotated.")] = 10 << 20
    backups: Annotated[Positive, Meta(description="How many rotated files are kept.")] = 3
    snapshots: Annotated[
        str | None,
        Meta(description="A folder in which to save each request and reply, before and after translation."),
    ] = None


class Retry(Struct, frozen=True, forbid_unknown_fields=True):
    max_attempts: Annotated[
        int, Meta(ge=1, le=100, description="Attempts at one target, including the first.")
    ] = 3
    backoff_factor: Annotated[
        float, Meta(ge=1, le=100, description="Multiplies the wait after each retry.")
    ] = 1.5
    first_delay: Annotated[float, Meta(ge=0, le=60, description="Seconds before the first retry.")] = 0.5


class Cache(Struct, frozen=True, forbid_unknown_fields=True):
    ttl: Annotated[
        Annotated[float, Meta(ge=0)] | None,
        Meta(description="Seconds for which an identical request gets the same reply. Off unless set."),
    ] = None
    max_bytes: Annotated[Positive, Meta(description="The size of the cache.")] = 64 << 20


class Alerts(Struct, frozen=True, forbid_unknown_fields=True):
    webhook: Annotated[
        Annotated[str, Meta(pattern=r"^https?://\S+$")] | None,
        Meta(description="A URL that is sent JSON when a key or a group has spent 80% of a cap."),
    ] = None


class SearchSettings(Struct, frozen=True, forbid_unknown_fields=True):
    service: Annotated[
        str | None,
        Meta(description="The search to use when the provider has none, such as `searxng` or `tavily`."),
    ] = None
    base_url: Annotated[Url | None, Meta(description="Its address. SearXNG needs one.")] = None
    api_key: Annotated[str | None, Meta(description="Its key. Default: the service's usual variable.")] = None
    price: Annotated[
        Annotated[float, Meta(ge=0, le=1000)] | None,
        Meta(description="USD for one search. Default: the service's list price."),
    ] = None
    region: Annotated[str | None, Meta(description="Where it processes data, for GDPR residency.")] = None


class Gates(Struct, frozen=True, forbid_unknown_fields=True):
    policy: Annotated[
        str | None, Meta(description="A policy file: actions by type, your own patterns and an allow-list.")
    ] = None
    exempt_providers: Annotated[
        tuple[str, ...], Meta(description="Providers that get requests unmasked, such as a local server.")
    ] = ()
    injection: Annotated[
        Literal["off", "audit", "block"],
        Meta(description="What to do when a tool result in a model request has a prompt injection."),
    ] = "off"
    record_passed: Annotated[
        bool | None,
        Meta(
            description="After each call, note for `report` which types of data passed in the clear. "
            "Unless set, this is done for client keys, on a team's store and under a compliance mode."
        ),
    ] = None


class StoreSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: Annotated[
        str | None,
        Meta(description="A `postgresql://` URL, for a team. Default: SQLite. A change needs a restart."),
    ] = None
    secret: Annotated[
        Annotated[str, Meta(min_length=1)] | None,
        Meta(description="A passphrase that encrypts the store's master key. A change needs a restart."),
    ] = None

    def __post_init__(self) -> None:
        if self.url is not None and not self.url.startswith(("postgresql://", "postgres://")):
            raise ValueError("`url` must start with postgresql://; leave it out to use SQLite")


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    server: Server = Server()
    default_model: Annotated[
        str | None,
        Meta(description="The model for clients that ask for their default. `waystation use` sets it."),
    ] = None
    model_mapping: Annotated[
        dict[str, RouteSpec], Meta(description="The route for each model name that a client asks for.")
    ] = {}
    providers: dict[str, ProviderSettings | None] = {}
    providers_from_environment: Annotated[
        bool,
        Meta(description="Also use the providers found in the environment, as well as those in `providers`."),
    ] = False
    vision_model: Annotated[
        RouteSpec | None, Meta(description="The model that describes images for text-only models.")
    ] = None
    rules: tuple[RoutingRule, ...] = ()
    profiles: dict[str, Profile] = {}
    search: SearchSettings = SearchSettings()
    retry: Retry = Retry()
    cache: Cache = Cache()
    alerts: Alerts = Alerts()
    logging: Logging = Logging()
    store: StoreSettings = StoreSettings()
    gates: Gates = Gates()
    compliance: ComplianceSpec = ()
    federation: FederationSettings = FederationSettings()
