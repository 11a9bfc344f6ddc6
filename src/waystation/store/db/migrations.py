"""The schema, as steps that are applied once and in order.

Write SQLite's types in capitals (INTEGER, REAL, TEXT, BLOB, INTEGER PRIMARY KEY AUTOINCREMENT);
`postgres.py` translates them. Money is in nano-dollars, times are Unix seconds, days count from 1970 in UTC.
"""

from waystation.errors import Refusal
from waystation.store.db.database import Database, Engine, Transaction

_TALLY = """
    requests INTEGER NOT NULL, attempts INTEGER NOT NULL, errors INTEGER NOT NULL,
    input INTEGER NOT NULL, output INTEGER NOT NULL, cached INTEGER NOT NULL, cost INTEGER NOT NULL,
    unpriced INTEGER NOT NULL, estimated INTEGER NOT NULL, saving INTEGER NOT NULL, compared INTEGER NOT NULL,
    first_token_ms REAL NOT NULL, timed INTEGER NOT NULL, first_id INTEGER NOT NULL, last_id INTEGER NOT NULL
"""

_CORE = f"""
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE processes (id TEXT PRIMARY KEY, beat INTEGER NOT NULL, batch INTEGER NOT NULL);
CREATE TABLE leases (name TEXT PRIMARY KEY, holder TEXT NOT NULL);

CREATE TABLE ledger (
    id INTEGER PRIMARY KEY, request_id TEXT NOT NULL, provider TEXT NOT NULL, model TEXT NOT NULL,
    key_id TEXT NOT NULL, project TEXT NOT NULL, conversation TEXT NOT NULL, outcome TEXT NOT NULL,
    attempt TEXT NOT NULL
);
CREATE INDEX ledger_request ON ledger (request_id);
CREATE TABLE spend (
    day INTEGER, provider TEXT, model TEXT, key_id TEXT, project TEXT, outcome TEXT, {_TALLY},
    PRIMARY KEY (day, provider, model, key_id, project, outcome)
) WITHOUT ROWID;
CREATE TABLE conversation_spend (
    day INTEGER, conversation TEXT, key_id TEXT, project TEXT, {_TALLY},
    PRIMARY KEY (day, conversation, key_id, project)
) WITHOUT ROWID;
CREATE INDEX conversation_spend_conversation ON conversation_spend (conversation);
CREATE TABLE peer_spend (
    peer TEXT NOT NULL, at REAL NOT NULL, source TEXT NOT NULL, task TEXT,
    tokens INTEGER NOT NULL, cost INTEGER NOT NULL, UNIQUE (peer, task)
);
CREATE INDEX peer_spend_time ON peer_spend (at);
CREATE INDEX peer_spend_peer ON peer_spend (peer, at);

CREATE TABLE client_keys (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, max_tokens INTEGER, max_usd INTEGER, period TEXT NOT NULL,
    task TEXT, peer TEXT, created REAL NOT NULL, state TEXT NOT NULL, digest BLOB NOT NULL UNIQUE
);
CREATE TABLE key_spend (
    key_id TEXT, day INTEGER, tokens INTEGER NOT NULL, cost INTEGER NOT NULL, PRIMARY KEY (key_id, day)
) WITHOUT ROWID;
CREATE TABLE reservations (
    id TEXT PRIMARY KEY, key_id TEXT NOT NULL, holder TEXT NOT NULL, at REAL NOT NULL,
    input INTEGER NOT NULL, output INTEGER NOT NULL, cost INTEGER
);
CREATE TABLE shares (
    id TEXT PRIMARY KEY, key_id TEXT NOT NULL, day INTEGER NOT NULL, tokens INTEGER NOT NULL,
    cost INTEGER NOT NULL
);
CREATE INDEX shares_key ON shares (key_id);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY, at REAL NOT NULL, node TEXT NOT NULL, type TEXT NOT NULL, category TEXT NOT NULL,
    severity TEXT NOT NULL, details TEXT, salt TEXT NOT NULL, link TEXT NOT NULL
);
CREATE INDEX audit_time ON audit (at);
CREATE INDEX audit_notable ON audit (id) WHERE category <> 'model' OR severity <> 'info';
CREATE TABLE vault (
    id TEXT PRIMARY KEY, type TEXT NOT NULL, source TEXT NOT NULL, created REAL NOT NULL, sealed BLOB NOT NULL
);
CREATE TABLE consents (
    kind TEXT, name TEXT, purpose TEXT, granted REAL NOT NULL, PRIMARY KEY (kind, name, purpose)
);
"""

_GATES = """
CREATE TABLE fingerprints (id INTEGER PRIMARY KEY AUTOINCREMENT, sealed BLOB NOT NULL);
CREATE TABLE judgements (rule TEXT PRIMARY KEY, judged INTEGER NOT NULL, wrong INTEGER NOT NULL);
"""

_MEMORY = """
CREATE TABLE memory_notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, namespace TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL,
    at REAL NOT NULL, size INTEGER NOT NULL, UNIQUE (namespace, name)
);
CREATE TABLE memory_terms (
    term TEXT, note INTEGER, times INTEGER NOT NULL, PRIMARY KEY (term, note)
) WITHOUT ROWID;
CREATE INDEX memory_terms_note ON memory_terms (note);
CREATE TABLE memory_shares (namespace TEXT, peer TEXT, PRIMARY KEY (namespace, peer));
"""

_TASKS = """
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, direction TEXT NOT NULL, peer TEXT NOT NULL, parent TEXT, created REAL NOT NULL,
    due REAL, sealed BLOB NOT NULL
);
CREATE INDEX tasks_created ON tasks (created);
CREATE INDEX tasks_due ON tasks (due) WHERE due IS NOT NULL;
CREATE INDEX tasks_parent ON tasks (parent) WHERE parent IS NOT NULL;
"""

_FEDERATION = """
CREATE TABLE peers (node_id TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE trust_history (
    peer TEXT NOT NULL, at REAL NOT NULL, previous TEXT NOT NULL, level TEXT NOT NULL, score REAL NOT NULL,
    reason TEXT NOT NULL
);
CREATE TABLE invites (fingerprint TEXT PRIMARY KEY, level INTEGER NOT NULL, expires REAL NOT NULL);
CREATE TABLE cursors (
    peer TEXT PRIMARY KEY, sent INTEGER NOT NULL, received INTEGER NOT NULL, refused TEXT NOT NULL
);
CREATE TABLE outbox (
    peer TEXT NOT NULL, nonce INTEGER NOT NULL, id TEXT NOT NULL, type TEXT NOT NULL, expires REAL NOT NULL,
    size INTEGER NOT NULL, sealed BLOB NOT NULL, PRIMARY KEY (peer, nonce)
);
CREATE TABLE inbox (
    place INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, peer TEXT NOT NULL, type TEXT NOT NULL,
    tray TEXT NOT NULL, size INTEGER NOT NULL, sealed BLOB NOT NULL
);
CREATE INDEX inbox_tray ON inbox (tray, place);
CREATE TABLE awaited (id TEXT PRIMARY KEY, peer TEXT NOT NULL, expires REAL NOT NULL);
CREATE TABLE proposals (id TEXT PRIMARY KEY, expires REAL NOT NULL, sealed BLOB NOT NULL);
CREATE TABLE used_proposals (id TEXT PRIMARY KEY, expires REAL NOT NULL);
CREATE TABLE calls (
    id TEXT PRIMARY KEY, expires REAL NOT NULL, operation TEXT NOT NULL, sealed BLOB NOT NULL,
    state TEXT NOT NULL
);
"""

# Everything above is migration 1, which is released and never changes. Migration 2 follows.

_LEDGER_2 = """
CREATE TABLE unrecorded (
    id TEXT PRIMARY KEY, at REAL NOT NULL, tries INTEGER NOT NULL, error TEXT NOT NULL, entry TEXT NOT NULL
);
CREATE TABLE disclosures (
    at REAL, request_id TEXT, attempt INTEGER, key_id TEXT NOT NULL, project TEXT NOT NULL,
    provider TEXT NOT NULL, size INTEGER NOT NULL, masked TEXT NOT NULL, passed TEXT NOT NULL,
    digest TEXT NOT NULL, PRIMARY KEY (at, request_id, attempt)
) WITHOUT ROWID;
CREATE TABLE disclosure_sums (
    quarter INTEGER, key_id TEXT, project TEXT, provider TEXT, masked TEXT, passed TEXT,
    calls INTEGER NOT NULL, size INTEGER NOT NULL,
    PRIMARY KEY (quarter, key_id, project, provider, masked, passed)
) WITHOUT ROWID;
"""

_REPORTS_2 = f"""
ALTER TABLE spend ADD COLUMN cache_unknown INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversation_spend ADD COLUMN cache_unknown INTEGER NOT NULL DEFAULT 0;
CREATE TABLE quarter_spend (
    quarter INTEGER, provider TEXT, model TEXT, key_id TEXT, project TEXT, outcome TEXT, {_TALLY},
    cache_unknown INTEGER NOT NULL, PRIMARY KEY (quarter, provider, model, key_id, project, outcome)
) WITHOUT ROWID;
CREATE TABLE quarter_conversation_spend (
    quarter INTEGER, conversation TEXT, key_id TEXT, project TEXT, {_TALLY},
    cache_unknown INTEGER NOT NULL, PRIMARY KEY (quarter, conversation, key_id, project)
) WITHOUT ROWID;
CREATE TABLE asked_spend (
    day INTEGER, asked_model TEXT, {_TALLY}, cache_unknown INTEGER NOT NULL, PRIMARY KEY (day, asked_model)
) WITHOUT ROWID;
CREATE INDEX ledger_masked ON ledger (id) WHERE attempt LIKE '%"masked":[%';
CREATE INDEX ledger_cache_miss ON ledger (id) WHERE attempt LIKE '%"cache_miss":%';
CREATE INDEX audit_of_peers ON audit (id) WHERE details LIKE '%"peer":"%';
"""

# The report of what left reads its sums from these, already in order. The first is partial so that only
# that report can use it: SQLite would choose it for `usage --by key` too, and read every day's rows.
_WHAT_LEFT_2 = """
CREATE INDEX spend_sent ON spend (key_id, project, provider, outcome, attempts, input)
    WHERE outcome <> 'cached';
CREATE INDEX disclosure_sums_sent ON disclosure_sums (key_id, project, provider, masked, passed, calls, size);
"""

_KEYS_2 = """
ALTER TABLE reservations ADD COLUMN attempt TEXT;
UPDATE client_keys SET state = 'active' WHERE state = 'closed';
ALTER TABLE client_keys ADD COLUMN expires REAL;
ALTER TABLE client_keys ADD COLUMN providers TEXT;
ALTER TABLE client_keys ADD COLUMN models TEXT;
ALTER TABLE client_keys ADD COLUMN key_group TEXT;
ALTER TABLE client_keys ADD COLUMN delegates INTEGER NOT NULL DEFAULT 0;
ALTER TABLE client_keys ADD COLUMN old_digest BLOB;
ALTER TABLE client_keys ADD COLUMN old_until REAL;
CREATE INDEX client_keys_group ON client_keys (key_group) WHERE key_group IS NOT NULL;
CREATE TABLE key_groups (name TEXT PRIMARY KEY, max_tokens INTEGER, max_usd INTEGER, period TEXT NOT NULL);
"""

_GATES_2 = """
ALTER TABLE fingerprints ADD COLUMN scoped INTEGER NOT NULL DEFAULT 0;
CREATE INDEX fingerprints_scoped ON fingerprints (scoped, id);
CREATE TABLE masked_values (
    id TEXT PRIMARY KEY, first_seen REAL NOT NULL, last_seen REAL NOT NULL, requests INTEGER NOT NULL,
    allowed INTEGER NOT NULL, sealed BLOB NOT NULL
);
CREATE INDEX masked_values_allowed ON masked_values (id) WHERE allowed = 1;
"""

_BUNDLES_2 = """
CREATE TABLE bundle_parts (
    peer TEXT, direction TEXT, id TEXT, part INTEGER, created REAL NOT NULL, size INTEGER NOT NULL,
    sealed BLOB NOT NULL, PRIMARY KEY (peer, direction, id, part)
);
"""

_A2A_2 = """
CREATE TABLE a2a_tasks (
    id TEXT PRIMARY KEY, peer TEXT NOT NULL, direction TEXT NOT NULL, context TEXT NOT NULL,
    state TEXT NOT NULL, updated INTEGER NOT NULL, due REAL, sealed BLOB NOT NULL
);
CREATE INDEX a2a_tasks_updated ON a2a_tasks (peer, direction, updated);
CREATE INDEX a2a_tasks_context ON a2a_tasks (context, updated);
CREATE INDEX a2a_tasks_due ON a2a_tasks (peer, direction, due) WHERE due IS NOT NULL;
"""

_FEDERATION_2 = """
ALTER TABLE outbox ADD COLUMN level INTEGER;
ALTER TABLE outbox ADD COLUMN ungated BLOB;
ALTER TABLE invites ADD COLUMN name TEXT;
ALTER TABLE inbox ADD COLUMN owner TEXT;
ALTER TABLE outbox ADD COLUMN owner TEXT;
ALTER TABLE awaited ADD COLUMN owner TEXT;
ALTER TABLE tasks ADD COLUMN owner TEXT;
CREATE INDEX tasks_owner ON tasks (owner, created) WHERE owner IS NOT NULL;
ALTER TABLE tasks ADD COLUMN owed_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN owed_cost INTEGER NOT NULL DEFAULT 0;
ALTER TABLE memory_notes ADD COLUMN stemmed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX memory_notes_unstemmed ON memory_notes (id) WHERE stemmed = 0;
"""

# Each migration is a list of scripts.
MIGRATIONS = [
    [_CORE, _FEDERATION, _MEMORY, _TASKS, _GATES],
    [_LEDGER_2, _REPORTS_2, _WHAT_LEFT_2, _KEYS_2, _GATES_2, _BUNDLES_2, _A2A_2, _FEDERATION_2],
]


async def migrate(db: Database) -> None:
    # Looking first lets a store that is locked or on a full disk still open.
    if await db.read(lambda tx: version(tx, db.engine)) < len(MIGRATIONS):
        await db.run(lambda tx: apply(tx, db.engine))


def version(tx: Transaction, engine: Engine) -> int:
    if ("waystation_migrations",) not in tx.query(engine.list_tables):
        return 0
    applied = len(tx.query("SELECT number FROM waystation_migrations"))
    if applied > len(MIGRATIONS):
        raise Refusal(
            "STORE_TOO_NEW",
            f"A newer Waystation has written this store (schema {applied}, not {len(MIGRATIONS)}). "
            "Upgrade this one, and restart its daemon.",
        )
    return applied


def apply(tx: Transaction, engine: Engine) -> None:
    done = version(tx, engine)
    tx.execute("CREATE TABLE IF NOT EXISTS waystation_migrations (number INTEGER PRIMARY KEY)")
    for number, scripts in enumerate(MIGRATIONS[done:], start=done + 1):
        for statement in filter(str.strip, ";".join(scripts).split(";")):
            tx.execute(engine.schema(statement))
        tx.execute("INSERT INTO waystation_migrations (number) VALUES (?)", [number])
