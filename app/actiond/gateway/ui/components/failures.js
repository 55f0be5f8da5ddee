// The latest failures, grouped by queue and kind of error.

import { h } from "../lib/dom.js";
import { time } from "../lib/format.js";
import { live } from "../lib/live.js";
import { hashFor } from "../lib/router.js";
import { notice } from "../lib/widgets.js";
import { panel, table } from "./table.js";

const SAMPLE_SIZE = 50;
const GROUPS_SHOWN = 6;

const causeOf = (action) => JSON.stringify([action.execution.queue, action.error?.name]);

export function failures(type, signal) {
  const groups = table({
    name: "failures",
    key: ([latest]) => causeOf(latest),
    empty: notice("empty", "No failed actions", "When one fails, its error shows here."),
    columns: [
      { title: "Latest error", class: "main", cell: ([{ error, execution }]) => [
        h("a", { href: `#/actions/${execution.id}` }, error?.name ?? "Error"),
        !type && h("span", { class: "muted" }, ` in ${execution.queue}`),
        h("div", { class: "clip" }, error?.description?.slice(0, 300)),
      ] },
      { title: "Count", class: "number", cell: (group) => String(group.length) },
      { title: "Submitted", class: "number", cell: ([latest]) => time(latest.execution.submitTime) },
    ],
  });
  const scope = h("span", { class: "muted" });
  const query = new URLSearchParams({ status: "failed", limit: SAMPLE_SIZE, ...(type && { type }) });
  const { state } = live(`/actions?${query}`, ({ itemListElement, next }) => {
    scope.textContent = next ? `among the last ${itemListElement.length}` : "";
    groups.show([...Map.groupBy(itemListElement, causeOf).values()].slice(0, GROUPS_SHOWN));
  }, signal);
  const all = h("a", { href: hashFor("/actions", { status: "failed", type }) }, "See all");
  return panel([h("h2", {}, "Failures"), scope], all, state, groups.node);
}
