import { download, toast } from "../actions.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { count, moment } from "../format.js";
import { t } from "../language.js";
import { filtersOf, pageOf, pager } from "../pages.js";
import { anyOf, badge, button, card, choice, empty, field, note, state, table, twoLines } from "../parts.js";

const FILTERS = ["category", "severity", "type", "peer", "since", "until"];
const CATEGORIES = ["discovery", "handshake", "message", "pii", "security", "consensus", "model", "admin"];
const CHECKED_ON_SIGHT = 1000;
const MOST_EXPORTED = 100_000;

// The last walk of the whole chain, which can take seconds and so runs only on request.
let walk = null;

export const audit = {
  title: () => t("Audit"),
  filters: () => [
    choice(t("Category"), "category", anyOf(CATEGORIES)),
    choice(t("Severity, at least"), "severity", anyOf(["warn", "error", "critical"])),
    field(t("Type"), "type"),
    field(t("Peer"), "peer"),
    field(t("From (UTC)"), "since", { type: "date" }),
    field(t("To (UTC)"), "until", { type: "date" }),
  ],
  async load(query) {
    const [events, chain] = await Promise.all([
      call("audit.events", { ...filtersOf(query, FILTERS), ...pageOf(query) }),
      call("audit.verify", { newest: CHECKED_ON_SIGHT }),
    ]);
    return { events, chain, walk };
  },
  render: ({ events, chain, walk }, query) => [chainCard(chain, walk), eventsCard(events, query)],
};

function chainCard(chain, walk) {
  const problem = chain.problem ?? (chain.whole ? null : walk?.problem);
  const checked = chain.whole
    ? t(
        "Events checked: {0}. Erased: {1}. Expired: {2}.",
        count(chain.events),
        count(chain.erased),
        count(chain.expired),
      )
    : t("Only the newest {0} events are checked as you watch.", count(chain.events));
  const verify = action(t("Verify it all"), walkAll);
  return card(
    [
      h("span", t("The chain")),
      problem ? badge(t("Broken"), "bad") : badge(t("Intact"), "good"),
      !chain.whole && h("span.buttons", verify),
    ],
    problem ? h("p.notice.bad", problem) : note(checked),
    walk?.ok &&
      !problem &&
      note(t("All {0} events were checked at {1}.", count(walk.events), moment(walk.at))),
  );
}

async function walkAll() {
  toast(t("Verifying…"));
  walk = { ...(await call("audit.verify")), at: Date.now() / 1000 };
  dispatchEvent(new Event("refresh"));
  return walk.problem ?? t("The chain is intact.");
}

function eventsCard(events, query) {
  if (!events.length && Object.keys(query).length) {
    return card(
      null,
      empty(t("Nothing matches"), t("A filter matches the whole name. Clear one to see more.")),
    );
  }
  if (!events.length) {
    const advice = t("Requests, peers' messages and what the gates find are all recorded here.");
    return card(null, empty(t("No events yet"), advice, "waystation claude"));
  }
  const exports = ["csv", "json", "ndjson"].map((format) =>
    action(t("Export {0}", format.toUpperCase()), () => save(format, query)),
  );
  return card(
    [h("span", t("Events")), h("span.buttons", exports)],
    table(
      events.toReversed(),
      [t("Time"), (event) => twoLines(moment(event.time), `#${event.id}`), "time"],
      [t("Severity"), (event) => state(event.severity)],
      [t("Type"), (event) => twoLines(event.type, event.category), "wide time"],
      [t("Details"), (event) => (event.details ? details(event.details) : badge(t("Erased"))), "wide"],
    ),
    pager("/audit", query, events),
  );
}

const details = (fields) =>
  h(
    ".fields",
    Object.entries(fields).map(([name, value]) => h("span", h("small", name), " ", plain(value))),
  );

const plain = (value) =>
  [value]
    .flat()
    .map((one) => (typeof one === "string" ? one : JSON.stringify(one)))
    .join(", ");

async function save(format, query) {
  const { text, events } = await call("audit.export", {
    ...filtersOf(query, FILTERS),
    format,
    limit: MOST_EXPORTED,
  });
  download(`waystation-audit.${format}`, text);
  if (events < MOST_EXPORTED) return t("Events exported: {0}.", count(events));
  return t("Only the newest {0} events were exported. Use waystation audit --export for all.", count(events));
}

const action = (label, run) => button(label, () => run().then(toast, (error) => toast(error.message)));
