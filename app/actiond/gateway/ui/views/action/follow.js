// Finds an action and keeps a copy of it up to date.
import { json, stream } from "../../lib/api.js";
import { attemptHistory } from "./attempts.js";

const EXECUTION_ID = /^[0-9a-f-]{32,36}$/;
const REREAD_MS = 2000;

export const isWaiting = (action) => action.actionStatus === "PotentialActionStatus";
export const isRunning = (action) => action.actionStatus === "ActiveActionStatus";
export const hasEnded = (action) => !isWaiting(action) && !isRunning(action);

const isNamedCall = (event) => event["@id"].includes("#step-");

export async function withIri(iri, signal) {
  const list = await json("GET", `/actions?${new URLSearchParams({ id: iri, limit: 1 })}`, { signal });
  return list.itemListElement[0];
}

/** `id` is an `execution.id`, or the `@id` by which other actions name this one. */
export async function find(id, signal) {
  const named = EXECUTION_ID.test(id) ? undefined : await withIri(id, signal);
  return json("GET", `/actions/${encodeURIComponent(named?.execution.id ?? id)}`, { signal });
}

export function follow(first, { steps, workflow, output, signal, onChange }) {
  const live = { action: first, history: attemptHistory(), problem: null, refresh };
  const ended = new AbortController();
  let statuses = 0;

  async function refresh() {
    const before = statuses;
    try {
      const action = await json("GET", first.execution.url, { signal });
      // Events that arrived during the request take precedence, because they may be newer.
      if (statuses === before) live.action = action;
    } catch (problem) {
      // The shell reports an outage, and the next tick asks again.
      if (problem.status === 404) live.problem = problem;
    }
    onChange();
  }

  function onStatus(action) {
    statuses += 1;
    live.history.add(action);
    if (isRunning(action)) steps.startAttempt(action.execution.attempt);
    if (!hasEnded(live.action)) live.action = action;
    workflow.onStatus(action);
    if (hasEnded(action)) ended.abort();
  }

  function onEvent({ type, data }) {
    if (type === "status") onStatus(data);
    else if (type === "progress") (isNamedCall(data) ? workflow.reload : steps.add)(data);
    else if (type === "output") output.add(data);
    else if (type === "reset") for (const part of [live.history, steps, output]) part.clear();
    onChange();
  }

  // No event says that a queue was paused, that a callback arrived, or that a running action has asked a question.
  const timer = setInterval(() => {
    if (live.problem || document.hidden) return;
    const mayAsk = isRunning(live.action) && workflow.hasSteps();
    if (isWaiting(live.action) || mayAsk || live.action.execution.callback?.status === "pending") refresh();
    else if (isRunning(live.action)) onChange();
  }, REREAD_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  stream(first.execution.eventsUrl, onEvent, { signal: AbortSignal.any([signal, ended.signal]) }).catch((problem) => {
    live.problem = problem;
    onChange();
  });
  return live;
}
