// The headline stats and the two charts, for one queue or for all.

import { h, update } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { seriesOf } from "../lib/queue-feed.js";
import { hashFor } from "../lib/router.js";
import { chart } from "./chart.js";
import { trendOf } from "./queue-state.js";

export function stats(type) {
  const tiles = [["Waiting", "potential"], ["Running", "active"], ["Completed", "completed"], ["Failed", "failed"]]
    .map(([title, status]) => tile(title, hashFor("/actions", { status, type })));
  const [depth, throughput] = [0, 1].map(() => h("figure", { class: "card chart" }));

  function show(queues) {
    const series = seriesOf(queues.map((queue) => queue.name));
    const [waiting, delayed, active, completed, failed] = ["waiting", "delayed", "active", "completed", "failed"]
      .map((field) => queues.reduce((total, queue) => total + queue[field], 0));
    const oldest = Math.max(...queues.map((queue) => (queue.waiting ? queue.oldestWaitingSeconds : 0)));
    const trend = trendOf(series);
    const direction = Math.abs(trend) >= 0.05 && `${trend > 0 ? "up" : "down"} ${count(Math.abs(trend))}/s`;
    const now = series.at(-1);
    const paused = queues.filter((queue) => queue.paused).length;

    tiles[0].show(waiting, [waiting ? [direction, `oldest ${duration(Math.ceil(oldest))}`] : "no backlog", delayed && `${count(delayed)} delayed`]);
    tiles[1].show(active, [paused ? `${paused} of ${queues.length} queues paused` : "right now"]);
    tiles[2].show(completed, [`${count(now.finished - now.failed)} a second`]);
    tiles[3].show(failed, [failed ? `${share(failed, failed + completed)} of those that ran` : "none so far"]);
    tiles[3].node.classList.toggle("failing", now.failed > 0);
    update(depth, chart("Waiting actions", series, ["waiting"]));
    update(throughput, chart("Throughput, per second", series, ["finished", "failed"]));
  }
  return { node: h("div", { class: "stats" }, tiles.map((each) => each.node), depth, throughput), show };
}

const share = (part, whole) => (part < whole / 1000 ? `under ${count(0.1)}%` : `${count((100 * part) / whole)}%`);

function tile(title, href) {
  const [value, note] = [h("strong"), h("small", { class: "muted" })];
  return {
    node: h("a", { class: "card tile", href }, h("span", { class: "muted" }, title), value, note),
    show(number, remarks) {
      update(value, count(number));
      update(note, remarks.flat().filter(Boolean).join(" · "));
    },
  };
}
