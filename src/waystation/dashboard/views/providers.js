import { call } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { t } from "../language.js";
import { badge, badges, bar, card, columns, empty, facts, link, state, table } from "../parts.js";

export const providers = {
  title: () => t("Providers"),
  load: () => call("router.providers"),
  render(all) {
    if (all.length) return columns(all.map(provider));
    const advice = t("Set a provider's key and start a client, or add one under `providers` in config.yaml.");
    return card(null, empty(t("No provider is set up"), advice, "waystation doctor"));
  },
};

function provider({ name, protocol, models, keys, active, waiting, maxConcurrency, resting }) {
  const health = resting.length ? badge(t("{0} resting", resting.length), "warn") : badge(t("Ready"), "good");
  const load = maxConcurrency
    ? [t("{0} of {1}", active, maxConcurrency), bar(active / maxConcurrency)]
    : count(active);
  return card(
    [h("span", name), health],
    facts(
      [t("Protocol"), protocol],
      [t("Models"), models.length > 0 && badges(models)],
      [t("Keys"), count(keys)],
      [t("Calls under way"), load],
      [t("In the queue"), waiting ? badge(count(waiting), "warn") : "0"],
    ),
    resting.length > 0 &&
      table(
        resting,
        [t("Resting key"), (rest) => `#${rest.key}`],
        [t("Model"), (rest) => rest.model],
        [t("Cause"), (rest) => state(rest.cause)],
        [t("Next try"), (rest) => t("in {0} s", rest.seconds), "number"],
      ),
    h("p.more", link(`#/requests?${new URLSearchParams({ provider: name })}`, t("See its requests"))),
  );
}
