// A one-process pool that counts. Usage: node pool.js [BROKER_URL[,BROKER_URL…]]

import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

import { connect } from "./link.js";

const QUEUE = "CountAction";
const CONCURRENCY = 4;
const TEMPLATE = {
  "@type": QUEUE,
  "to-input": { valueRequired: true, minValue: 1 },
  target: { "@type": "EntryPoint", httpMethod: "POST", urlTemplate: "/count" },
};

async function count(action, { progress, signal }) {
  for (let n = 1; n <= action.to; n++) {
    await sleep(50, undefined, { signal });
    progress((100 * n) / action.to, `${n} of ${action.to}…`);
  }
  return { ...action, result: `counted to ${action.to} ✓` };
}

const urls = (process.argv[2] ?? "tcp://127.0.0.1:5555").split(",");
const pool = randomUUID();
const worker = randomUUID();
const running = new Map(); // by token
let waiting = []; // assignments not yet begun
let unstored = [];
let lastNumber = 0;
let begunThrough = 0;
let recalledThrough = 0;
let registered = false;

function report(type, token, fields) {
  const message = { type, number: ++lastNumber, token, ...fields };
  unstored.push(message);
  asWorker(message);
}

async function run(assign) {
  const { token } = assign;
  const stop = new AbortController();
  running.set(token, { concurrency: assign.concurrency, stop });
  begunThrough = token;
  report("Began", token);
  const action = JSON.parse(assign.action);
  const started = new Date();
  const step = {
    "@context": "https://schema.org",
    "@type": "ProgressEvent",
    "@id": `urn:uuid:${randomUUID()}`,
    about: action["@id"],
    startDate: started.toISOString(),
  };
  const progress = (percent, description) => {
    const value = { "@type": "QuantitativeValue", value: percent, unitText: "%" };
    const event = JSON.stringify({ ...step, description, progress: value });
    report("Progressed", token, { event, percent });
  };
  let ending;
  try {
    const handled = await count(action, { progress, signal: stop.signal });
    ending = { outcome: "completed", document: JSON.stringify(handled) };
  } catch ({ name, message, stack }) {
    const error = JSON.stringify({ "@type": "Error", name, description: message, stack });
    ending = stop.signal.aborted ? { outcome: "stopped" } : { outcome: "failed", error };
  }
  running.delete(token);
  report("Ended", token, { seconds: Math.max(0, Date.now() - started) / 1000, ...ending });
  beginWhatFits();
}

function beginWhatFits() {
  waiting = waiting.filter(({ token }) => token > recalledThrough);
  const allows = ({ concurrency }) => running.size < concurrency;
  while (waiting.length && [waiting[0], ...running.values()].every(allows)) run(waiting.shift());
}

const asWorker = connect(urls, {
  Greeting({ session }) {
    waiting = [];
    const ended = unstored.filter(({ type }) => type === "Ended").map(({ token }) => token);
    const held = { running: [...running.keys()], ended };
    const concurrency = { [QUEUE]: CONCURRENCY };
    asWorker({ type: "WorkerHello", session, pool, worker, concurrency, ...held }, ...unstored);
  },
  Assign(assign) {
    waiting.push(assign);
    beginWhatFits();
  },
  Stop({ token }) {
    running.get(token)?.stop.abort();
    if (waiting.some((each) => each.token === token)) {
      waiting = waiting.filter((each) => each.token !== token);
      report("Ended", token, { outcome: "stopped" });
    }
  },
  Stored({ through }) {
    unstored = unstored.filter(({ number }) => number > through);
  },
});

const heartbeat = { type: "Heartbeat", processes: [{ worker, pid: process.pid, index: 0 }] };
const asSupervisor = connect(urls, {
  Greeting({ session }) {
    const policy = { concurrency: CONCURRENCY };
    const definitions = [{ name: QUEUE, template: JSON.stringify(TEMPLATE), policy }];
    const about = { name: "pool.js", host: hostname(), pid: process.pid, returning: registered };
    asSupervisor({ type: "PoolHello", session, pool, definitions, ...about }, heartbeat);
  },
  Registered() {
    if (!registered) console.log("pool ready");
    registered = true;
  },
  Recall({ through }) {
    recalledThrough = Math.max(recalledThrough, through);
    beginWhatFits();
    asSupervisor({ type: "Recalled", worker, through, begun_through: begunThrough });
  },
  Kill() {
    console.error("the broker ordered this worker killed");
    process.exit(1);
  },
});
setInterval(() => asSupervisor(heartbeat), 1000);
