// Moving through a long list, newest first. The first page is the live one.

import { h } from "./dom.js";
import { t } from "./language.js";
import { link } from "./parts.js";

const PAGE = 50;

/** An operation's parameters, from the address. Only the named filters are passed on. */
export const filtersOf = (query, names) =>
  Object.fromEntries(names.map((name) => [name, query[name] || null]));

export const pageOf = (query) => ({ limit: PAGE, before: Number(query.before) || null });

/** `rows` are oldest first, as the operations give them. */
export function pager(path, { before, ...filters }, rows) {
  const to = (label, more) => link(`#${path}?${new URLSearchParams({ ...filters, ...more })}`, label);
  const links = [
    before && to(t("← Newest")),
    rows.length === PAGE && to(t("Older →"), { before: rows[0].id }),
  ];
  return links.some(Boolean) && h("p.pager", links);
}
