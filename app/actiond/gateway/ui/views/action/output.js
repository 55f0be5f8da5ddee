// The output that an action has streamed so far.
import { h } from "../../lib/dom.js";
import { panel } from "./panel.js";

const MAX_CHARACTERS = 200_000;

export function outputLog() {
  const log = h("pre", { class: "action-code action-prose", tabindex: "0" });
  const note = h("span", { class: "muted action-aside" });
  const node = panel("Output", note, log);
  let [text, attempt, isCut, isStale] = ["", 0, false, true];

  function clear() {
    [text, isCut, isStale] = ["", false, true];
  }

  function add(event) {
    if (text && event.attempt !== attempt) text += `\n── attempt ${event.attempt} ──\n`;
    attempt = event.attempt;
    text += event.chunks.map((chunk) => (typeof chunk === "string" ? chunk : `${JSON.stringify(chunk)}\n`)).join("");
    if (text.length > MAX_CHARACTERS) [text, isCut] = [text.slice(-MAX_CHARACTERS), true];
    isStale = true;
  }

  function draw() {
    if (!isStale) return;
    isStale = false;
    const followsEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
    node.hidden = !text;
    note.textContent = isCut ? "Only the end is shown" : "";
    log.textContent = text;
    if (followsEnd) log.scrollTop = log.scrollHeight;
  }

  return { node, add, clear, draw };
}
