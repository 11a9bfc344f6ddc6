"""Files that a command reads."""

import json
import sqlite3
from contextlib import closing

from support.rig import body_for

from oversize.bench import MB, Trial, nothing
from oversize.jobs import text
from waystation.reporting.signature import public_key, signed

LAB = "providers:\n lab:\n  base_url: http://lab.invalid\n"
THEIRS = {"name": "lab", "api_base_url": "http://lab.invalid/v1", "api_key": "none", "models": ["m"]}


def settings(make):
    return lambda bench, n: bench.command("models", files={"config.yaml": LAB + make(n)})


def mapped(count):
    return "model_mapping:\n" + "".join(f"  name-{i}: lab/m{i}\n" for i in range(count))


def aliased(levels):
    lists = "".join(f"    a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(levels))
    return "  defaults:\n   extra_body:\n    a0: &a0 1\n" + lists


def nested(levels):
    return "  defaults:\n   extra_body:\n    a: " + "[" * (levels - 5) + "1" + "]" * (levels - 5) + "\n"


def patterns(bench, count, length=0):
    rules = [{"type": "ticket", "pattern": f"T{i}-[0-9]{{6}}".ljust(length, "a")} for i in range(count)]
    files = {"policy.yaml": json.dumps({"patterns": rules}), "a": text(MB)}
    bench.command("scan", "--policy", "policy.yaml", "a", files=files)


def scanned(bench, mb):
    bench.command("scan", "a", files={"a": text(mb * 10**6)})


def imported(make):
    def run(bench, n):
        (bench.node.home / "theirs").unlink(missing_ok=True)
        bench.command("import", "theirs", "--dry-run", files=make(bench.node.home, n))

    return run


def padded(_, size):
    return {"theirs": json.dumps({"Providers": [THEIRS]}).ljust(size)}


def commented(_, size):
    return {"theirs": json.dumps({"Providers": [THEIRS]}) + "\n// A comment.".ljust(size - 120)}


def deployments(count):
    entry = {"model": "openai/m", "api_base": "http://lab.invalid/v1", "api_key": "none"}
    return [
        {"model_name": f"m{n}", "litellm_params": entry | {"model": f"openai/m{n}"}} for n in range(count)
    ]


def including(_, count):
    files = {f"{n}.json": json.dumps({"model_list": [one]}) for n, one in enumerate(deployments(count))}
    return files | {"theirs": f"include: {list(files)}"}


def models(_, count):
    return {"theirs": json.dumps({"model_list": deployments(count)})}


def providers(_, count):
    listed = [THEIRS | {"api_key": f"key-{number}"} for number in range(count)]
    return {"theirs": json.dumps({"Providers": listed})}


def database(folder, size):
    with closing(sqlite3.connect(folder / "theirs")) as theirs, theirs:
        theirs.execute("CREATE TABLE app_config (key, value_json)")
        theirs.execute("INSERT INTO app_config VALUES ('default', ?)", [padded(folder, size)["theirs"]])
    return {}


def model_list(bench, mb):
    entry = {"litellm_provider": "deepseek", "mode": "chat", "max_input_tokens": 1000, "note": "a" * 900}
    listed = json.dumps({f"deepseek/m{number}": entry for number in range(mb * 1000)}).ljust(mb * MB)
    bench.command("models", "--from", "list.json", files={"list.json": listed})


def key_list(bench, count, size=0):
    names = "".join(f"key-{count}-{size}-{number}\n" for number in range(count))
    bench.command("keys", "import", "keys.txt", files={"keys.txt": names.ljust(size, "\n")})


def explained(bench, mb):
    body = json.dumps(body_for("messages", "Hi", "lab/m")).ljust(mb * MB)
    bench.command("explain", "request.json", files={"config.yaml": LAB, "request.json": body})


def report(bench, mb):
    files = {"report.html": signed(text(mb * MB), bytes(32))}
    bench.command("report", "verify", "report.html", "--public-key", public_key(bytes(32)), files=files)


TRIALS = [
    Trial(*row, prepare=nothing)
    for row in (
        ("Settings and policies", "bytes", settings(lambda n: "#" * n), MB - 100, MB, "1 MB", True),
        ("Settings and policies", "values", settings(mapped), 10_000, None, "", True),
        ("Settings and policies", "aliases", settings(aliased), 13, 35, "50000 values"),
        ("Settings and policies", "levels", settings(nested), 40, 41, "40 levels"),
        ("A policy's patterns", "count", patterns, 200, 201, "200 patterns", True),
        ("A policy's patterns", "length", lambda bench, n: patterns(bench, 1, n), 2000, 2001, "2000"),
        ("A file to scan", "bytes", scanned, 255, 257, "256 MB", True),
        ("A file to import", "bytes", imported(padded), MB, MB + 1, "1 MB"),
        ("A file to import", "JSON5", imported(commented), 199_000, 201_000, "200 KB", True),
        ("A file to import", "database", imported(database), MB - 100, MB + 100, "1 MB"),
        ("A file to import", "includes", imported(including), 100, 101, "100 files", True),
        ("A file to import", "models", imported(models), 2000, None, "", True),
        ("A file to import", "providers", imported(providers), 1000, None, "", True),
        ("The public list of models", "bytes", model_list, 63, 65, "64 MB", True),
        ("A list of keys", "count", key_list, 5000, 5001, "5000", True),
        ("A list of keys", "bytes", lambda bench, n: key_list(bench, 1, n), MB, MB + 1, "1 MiB"),
        ("A request to explain", "bytes", explained, 63, 65, "64 MB", True),
        ("A report to verify", "bytes", report, 255, 257, "256 MB", True),
    )
]
