// An action's attempts, as its status events tell them.
import { h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { statusOf } from "../../lib/widgets.js";
import { isRunning, isWaiting } from "./follow.js";
import { panel } from "./panel.js";

const MAX_SHOWN = 50;

export function attemptHistory() {
  return {
    attempts: [],
    version: 0,
    add(action) {
      const number = action.execution.attempt;
      const last = this.attempts.at(-1);
      const isOpen = last?.outcome === "running";
      if (isRunning(action)) {
        if (isOpen && last.number === number) return;
        if (isOpen) last.outcome = "interrupted";
        this.attempts.push({ number, outcome: "running" });
      } else if (isOpen) {
        last.outcome = outcomeOf(action);
        if (last.outcome === "failed") last.error = action.error;
      }
      this.version += 1;
    },
    clear() {
      this.attempts = [];
      this.version += 1;
    },
  };
}

function outcomeOf(action) {
  if (!isWaiting(action)) return statusOf(action);
  if (["time", "actions", "answer"].includes(action.execution.waitingFor)) return "deferred";
  return action.error ? "failed" : "put back";
}

export function attemptsOf(attempts) {
  if (!attempts.length) return null;
  const hidden = attempts.length - MAX_SHOWN;
  const rows = attempts.slice(-MAX_SHOWN).map(({ number, outcome, error }) =>
    h("li", { "data-state": outcome },
      h("span", { class: "action-dot" }),
      h("span", {}, `Attempt ${number}`),
      h("span", { class: "muted" }, outcome),
      error ? h("p", { class: "muted" }, `${error.name}: ${error.description}`) : ""));
  return panel("Attempts",
    hidden > 0 ? h("p", { class: "muted" }, `${count(hidden)} earlier ones are not shown.`) : "",
    h("ol", { class: "action-attempts" }, ...rows));
}
