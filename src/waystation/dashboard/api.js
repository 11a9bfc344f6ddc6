// The admin API, which the command line calls too.

import { t } from "./language.js";

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

// The token stays in this tab. A cookie would also go to every other port on this machine.
const token = () => sessionStorage.getItem("token");

export async function enter(ticket) {
  sessionStorage.setItem("token", (await post("enter", { ticket })).token);
}

export async function call(operation, parameters = {}) {
  if (!token()) throw new Refusal("UNAUTHORIZED", "");
  return post(`../admin/${operation}`, parameters);
}

async function post(path, body) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token()}` };
  let response, answer;
  try {
    response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
    answer = await response.json();
  } catch {
    throw new Refusal(
      "UNREACHABLE",
      t("The daemon does not answer. Run `waystation dashboard` to start it."),
    );
  }
  if (response.ok) return answer;
  throw new Refusal(answer.error, answer.message ?? answer.error.message);
}
