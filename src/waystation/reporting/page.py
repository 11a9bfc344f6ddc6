"""The report as one HTML file that loads nothing and runs nothing."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from waystation.reporting import tables

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>What left: a Waystation report</title>
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { margin: 2rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #8884; text-align: left; vertical-align: top }
code { overflow-wrap: anywhere }
</style>
<h1>What left</h1>
"""


def render(report: Mapping[str, Any], public_key: str) -> str:
    filters = dict(report["filters"])
    zone = escape(filters.pop("zone", "UTC"))
    covers = "; ".join(f"{name} {value}" for name, value in filters.items()) or "everything recorded"
    sent = sum(flow["count"] for flow in report["flows"])
    return "".join(
        [
            _HEAD,
            f"<p>Made at {escape(report['made'])}. It covers: {escape(covers)}. Days are in {zone}.</p>\n",
            f"<p>{escape(tables.chain_state(report['audit']))} ",
            f"Its head is <code>{escape(report['auditHead'])}</code>.</p>\n",
            "<h2>By person and recipient</h2>\n",
            "<p>The number after a type of data says in how many calls or messages it was.</p>\n",
            _table(tables.FLOW_HEADINGS, tables.flow_rows(report["flows"])),
            "<h2>Each call and message</h2>\n",
            f"<p>The newest {len(report['items']):,} with a record, of {sent:,}.</p>\n",
            _table(tables.ITEM_HEADINGS, tables.item_rows(report["items"])),
            f"<p>Signed with the key <code>{public_key}</code>. ",
            "To check this file, run <code>waystation report verify FILE</code>.</p>\n</html>\n",
        ]
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        texts = (
            "" if cell is None else f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells
        )
        return f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in texts)}</tr>\n"

    return f"<table>\n{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>\n"
