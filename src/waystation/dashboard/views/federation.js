// What the four views under Peers have in common.

import { call } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { card, empty, notice } from "../parts.js";

/** A view of what `load` returns, shown once this installation is a node. */
export const federationView = (name, load, render) => ({
  title: () => t("Peers"),
  async load() {
    const node = await call("federation.status");
    return { node, data: node.initialised ? await load() : null };
  },
  render({ node, data }) {
    if (node.initialised) return [tabs(name, node), render(data, node)];
    const advice = t(
      "Peers are other people's agents, with which yours can exchange tasks. Make this installation a node to begin.",
    );
    return card(null, empty(t("The federation is off"), advice, "waystation federation init"));
  },
});

export const problems = (node) => node.problems.map(({ message, fix }) => notice(`${message} ${fix}`));

function tabs(current, node) {
  const tab = (name, label, waiting) =>
    h(
      "a",
      { href: `#/${name}`, "data-key": name, "aria-current": name === current && "page" },
      label,
      waiting > 0 && h("span.badge.busy", waiting),
    );
  return h(
    "nav.tabs",
    { "aria-label": t("Peers") },
    tab("peers", t("Trust")),
    tab("tasks", t("Tasks")),
    tab("inbox", t("Inbox"), node.inbox),
    tab("quarantine", t("Quarantine"), node.quarantined),
  );
}
