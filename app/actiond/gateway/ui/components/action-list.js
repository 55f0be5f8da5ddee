// One live page of actions, with cancel and retry for a selection.

import { h, update } from "../lib/dom.js";
import { duration, secondsSince, time } from "../lib/format.js";
import { live } from "../lib/live.js";
import { hashFor } from "../lib/router.js";
import { notice, progressBar, statusBadge, statusOf, whyWaiting } from "../lib/widgets.js";
import { bulkButtons } from "./bulk.js";
import { panel, table } from "./table.js";

const POINTER_HOLD = 1500;

const command = (label, done, verb, statuses, kind) => ({
  label, done, kind,
  applies: (action) => statuses.includes(statusOf(action)),
  path: (action) => `${action.execution.url}/${verb}`,
});
const COMMANDS = [
  command("Retry", "Retried", "retry", ["failed", "canceled"]),
  command("Cancel", "Asked to cancel", "cancel", ["potential", "active"], "danger"),
];

const idOf = (action) => action.execution.id;
const shortId = (action) => idOf(action).slice(-8); // An id starts with a timestamp, which nearby actions share.
const nameOf = (action) =>
  [action.name, action.object?.name].find((name) => typeof name === "string" && name.trim())?.slice(0, 200);

const COLUMNS = [
  { title: "Action", class: "main", cell: (action) =>
    h("a", { class: "clip", href: `#/actions/${idOf(action)}` }, nameOf(action) ?? h("code", {}, shortId(action))) },
  { title: "Status", class: "status", cell: statusBadge },
  { title: "Queue", class: "queue bare", cell: (action) => h("span", { class: "clip" }, action.execution.queue) },
  { title: "Detail", class: "detail", cell: detailOf },
  { title: "Submitted", class: "number when bare", cell: (action) => time(action.execution.submitTime) },
  { title: "Ran for", class: "number took", cell: runTime },
];

function detailOf(action) {
  const { error, execution: { progress, attempt, retryOf } } = action;
  const status = statusOf(action);
  if (status === "active" && progress != null) return h("span", { class: "meter" }, progressBar(progress), `${Math.round(progress)}%`);
  const cause = status === "failed" && [error?.name, error?.description].filter(Boolean).join(": ").slice(0, 300);
  const text = cause || whyWaiting(action) || (attempt > 1 && `Attempt ${attempt}.`) || (retryOf && "Retry of an earlier action.");
  return text && h("span", { class: `clip ${cause ? "danger" : "muted"}`, title: text }, text);
}

function runTime(action) {
  if (statusOf(action) === "active") return duration(Math.ceil(secondsSince(action.startTime)));
  return duration((Date.parse(action.endTime) - Date.parse(action.startTime)) / 1000);
}

/** `filters` are parameters of `GET /actions`. */
export function actionList(heading, filters, signal) {
  let shown = [];
  let pointerMoved = 0;
  const { before, limit, ...selectors } = filters;
  const mode = h("span", { class: "mode" });
  const pages = h("footer", { class: "row" });
  const bulk = bulkButtons("action", COMMANDS, () => {
    rows.clearSelection();
    pointerMoved = 0;
    refresh();
  });
  const rows = table({
    name: "actions", columns: COLUMNS, key: idOf, label: (action) => nameOf(action) ?? shortId(action),
    empty: emptyNotice(Object.keys(selectors).length > 0 || before),
    onSelect(selected) {
      bulk.onSelect(selected);
      showMode();
    },
  });
  for (const node of [rows.node, pages]) node.addEventListener("pointermove", () => (pointerMoved = Date.now()));

  // Rows must not move while the user is about to click one, or has selected some.
  const isHeld = () => shown.length > 0 && Boolean(
    rows.selected().length || Date.now() - pointerMoved < POINTER_HOLD || rows.node.querySelector("tbody :focus-visible"));

  function showMode() {
    mode.classList.toggle("held", isHeld());
    update(mode, isHeld() ? "Held while you choose" : "Live");
  }

  function show({ itemListElement: actions, next }) {
    if (isHeld()) {
      const fresh = new Map(actions.map((action) => [idOf(action), action]));
      return rows.show((shown = shown.map((action) => fresh.get(idOf(action)) ?? action)));
    }
    rows.show((shown = actions));
    const older = next && new URL(next, location.href).searchParams.get("before");
    update(pages,
      before && h("a", { class: "button", href: hashFor("/actions", selectors) }, "Newest"),
      older && h("a", { class: "button push", href: hashFor("/actions", { ...selectors, before: older }) }, "Older"));
  }

  const { state, refresh } = live(`/actions?${new URLSearchParams(filters)}`, show, signal);
  return panel([heading, mode], bulk.nodes, state, rows.node, pages);
}

const emptyNotice = (filtered) => filtered
  ? notice("empty", "No action matches", "New ones appear as they arrive. ", h("a", { href: "#/actions" }, "Show all actions"), ".")
  : notice("empty", "No actions yet", h("a", { href: "#/submit" }, "Submit one"), ", and it appears here.");
