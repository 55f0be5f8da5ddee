// Draws a series from the queue feed, as a chart with axes or as a sparkline.

import { h, svg } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { HISTORY_SECONDS } from "../lib/queue-feed.js";

const SPANS = [30, 60, 120, HISTORY_SECONDS];
const MAX_GAP_SECONDS = 5; // A longer gap breaks the line, because a hidden tab takes no samples.

export const sparkline = (series, field) => h("span", { class: "spark" }, plot(series, [field]).picture);

export function chart(title, series, fields) {
  const { picture, top, span } = plot(series, fields);
  return [
    h("figcaption", { class: "row" }, h("h2", {}, title),
      fields.length > 1 && h("span", { class: "row push" }, fields.map((field) => h("span", { class: `key ${field}` }, field)))),
    h("div", { class: "plot" },
      h("div", { class: "y-axis" }, [top, top / 2, 0].map((value) => h("span", {}, count(value)))),
      picture,
      h("div", { class: "x-axis" }, h("span", {}, `${duration(span)} ago`), h("span", {}, "now"))),
  ];
}

function plot(series, fields) {
  const end = series.at(-1).at;
  const span = SPANS.find((each) => each >= end - series[0].at) ?? HISTORY_SECONDS;
  const peak = Math.max(...series.map((point) => point[fields[0]]));
  const top = roundUp(peak);
  const x = (point) => (100 - (100 * (end - point.at)) / span).toFixed(2);
  const drawn = fields.filter((field, index) => index === 0 || series.some((point) => point[field]));
  const shapes = drawn.map((field) => segments(series).map((run) => {
    const points = run.map((point) => `${x(point)},${(100 - (100 * point[field]) / top).toFixed(1)}`).join(" ");
    return svg("g", { class: field },
      svg("polygon", { points: `${x(run[0])},100 ${points} ${x(run.at(-1))},100` }), svg("polyline", { points }));
  }));
  const description = `${fields[0]}: at most ${count(peak)} in the last ${duration(span)}`;
  const picture = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": description }, shapes);
  return { picture, top, span };
}

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return Math.max(2, unit * [1, 2, 3, 4, 6, 8, 10].find((step) => step * unit >= value));
}

function segments(series) {
  const runs = [];
  series.forEach((point, index) => {
    if (index === 0 || point.at - series[index - 1].at > MAX_GAP_SECONDS) runs.push([]);
    runs.at(-1).push(point);
  });
  return runs;
}
