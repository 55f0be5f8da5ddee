// The pools, and what each of their workers is doing.

import { h, replace, update } from "../lib/dom.js";
import { duration, plural, secondsSince } from "../lib/format.js";
import { live } from "../lib/live.js";
import { badge, notice, progressBar } from "../lib/widgets.js";
import { queueLink } from "../components/queue-state.js";
import { panel, table } from "../components/table.js";

const TONES = { serving: "ok", draining: "warn", silent: "bad", starting: "warn", idle: "plain", busy: "accent", stopping: "warn" };

const stateBadge = ({ state }) => badge(TONES[state], state[0].toUpperCase() + state.slice(1));
const perAction = (line) => (worker) => worker.actions.map((action) => h("div", { class: "line" }, line(action)));

const COLUMNS = [
  { title: "Worker", class: "main", cell: ({ index, pid }) => [`Worker ${index} `, h("span", { class: "muted" }, `pid ${pid}`)] },
  { title: "State", class: "status", cell: stateBadge },
  { title: "Running", class: "detail", cell: perAction(({ id, queue, attempt }) =>
    h("a", { class: "clip", href: `#/actions/${id}` }, `${queue} `, h("code", {}, id.slice(-8)), attempt > 1 && `, attempt ${attempt}`)) },
  { title: "Progress", class: "gauge bare", cell: perAction(({ progress }) =>
    progress != null && h("span", { class: "meter" }, progressBar(progress), `${Math.round(progress)}%`)) },
  { title: "For", class: "number took bare", cell: perAction(({ since }) => duration(Math.ceil(secondsSince(since)))) },
];

export function mount(root, { signal }) {
  const cards = new Map();
  const list = h("div", { class: "stack" });
  const summary = h("span", { class: "muted" });
  let shownIds;

  function show(pools) {
    const workers = pools.flatMap((pool) => pool.workers);
    summary.textContent = `${workers.filter((worker) => worker.state === "busy").length} of ${plural(workers.length, "worker")} busy`;
    const ids = pools.map((pool) => pool.id).join();
    if (ids !== shownIds) {
      shownIds = ids;
      cards.clear();
      for (const pool of pools) cards.set(pool.id, poolCard(pool));
      replace(list, pools.length ? [...cards.values()].map((card) => card.node) : noPools());
    }
    for (const pool of pools) cards.get(pool.id).show(pool);
  }
  replace(root, h("header", { class: "row" }, h("h1", {}, "Pools"), summary), live("/pools", show, signal).state, list);
}

const noPools = () => h("div", { class: "card" },
  notice("empty", "No pool is connected", "Nothing runs until one is. Start one with ", h("code", {}, "actiond pool"), "."));

function poolCard({ name, host, pid, queues }) {
  const state = h("span", { class: "row" });
  const workers = table({
    name: "workers", columns: COLUMNS, key: (worker) => worker.id,
    empty: notice("empty", "No worker is running", "If none starts soon, read this pool's log."),
  });
  return {
    node: panel([h("h2", {}, name), state], h("span", { class: "muted" }, `${host} · pid ${pid}`),
      workers.node, h("footer", { class: "row served" }, h("span", { class: "muted" }, "Serves"), queues.map(queueLink))),
    show(pool) {
      update(state, stateBadge(pool), pool.state === "silent" && h("span", { class: "muted" }, "Not answering: check its host."));
      workers.show(pool.workers.toSorted((a, b) => a.index - b.index));
    },
  };
}
