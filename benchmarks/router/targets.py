"""How each gateway is started. Commands run in BENCH_DIR."""

import os
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = Path(os.environ["BENCH_DIR"])
CONFIG = HERE / "config"
MOCK_PORT, PORT = 9000, 8000
WAYSTATION = os.environ.get("WAYSTATION", str(HERE.parents[1] / ".venv" / "bin" / "waystation"))


@dataclass
class Target:
    command: str | None
    translates: bool = True  # False: it is sent the Chat form of each workload
    model: str = "bench"
    port: int = PORT
    env: dict = field(default_factory=dict)
    warm_up_s: float = 0.4
    start_limit_s: float = 20


LITELLM_ENV = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOG": "ERROR",
    "LITELLM_MODE": "PRODUCTION",
}

TARGETS = {
    "direct": Target(None, translates=False, port=MOCK_PORT),
    "nginx": Target(
        f"peers/nginx/usr/sbin/nginx -e stderr -p {ROOT}/run/nginx -c {CONFIG}/nginx.conf", translates=False
    ),
    "aiohttp": Target(
        f"{Path(WAYSTATION).with_name('python')} {CONFIG}/bare_relay.py {PORT} http://127.0.0.1:{MOCK_PORT}",
        translates=False,
    ),
    "waystation": Target(f"{WAYSTATION} serve --config {CONFIG}/waystation.yaml"),
    "waystation-debug": Target(f"{WAYSTATION} serve --config {CONFIG}/waystation-debug.yaml"),
    "switchyard": Target(
        f"peers/switchyard/bin/python {CONFIG}/switchyard_serve.py {PORT}",
        env={"MOCK_KEY": "none", "RUST_LOG": "error"},
    ),
    "ccr": Target(f"sh {CONFIG}/ccr.sh", model="mock,bench", warm_up_s=3),
    "litellm": Target(
        f"peers/litellm/bin/litellm --config {CONFIG}/litellm.yaml --host 127.0.0.1 --port {PORT}",
        env=LITELLM_ENV,
        warm_up_s=1,
        start_limit_s=120,
    ),
}
