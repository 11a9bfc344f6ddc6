import { call } from "../api.js";
import { h } from "../dom.js";
import { moment, spend, usd } from "../format.js";
import { t } from "../language.js";
import { card, empty, state, twoLines } from "../parts.js";
import { federationView } from "./federation.js";

export const tasks = federationView(
  "tasks",
  () => call("tasks.list"),
  (roots) => {
    if (roots.length) return card(null, tree(roots));
    const command = `waystation federation send PEER task-assignment '{"task": "Review this"}'`;
    return card(
      null,
      empty(
        t("No tasks yet"),
        t("Tasks that you send or receive appear here, each with its subtasks."),
        command,
      ),
    );
  },
);

const tree = (all) =>
  h(
    "ul.tree",
    all.map((task) => h("li", line(task), task.subtasks.length > 0 && tree(task.subtasks))),
  );

function line(task) {
  const cap = task.budget?.maxUsd;
  return h(
    ".task",
    state(task.state),
    // A peer reports the states and costs of its own subtasks, but not who had them.
    task.peer ? twoLines(task.summary || task.type, origin(task)) : twoLines(t("Passed on by the peer")),
    h(".number", twoLines(spend(task.spent), cap != null && t("cap {0}", usd(cap)))),
  );
}

function origin({ direction, peer, worker, created, failure }) {
  const party = direction === "out" ? t("To {0}", peer) : t("From {0}", peer);
  return [party, worker && t("worker {0}", worker), moment(created), failure?.code]
    .filter(Boolean)
    .join(" · ");
}
