// Helpers for sleeping, repeating and throttling.

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Calls `tick` at each period, until `signal` aborts. */
export function every(milliseconds, tick, signal) {
  const timer = setInterval(tick, milliseconds);
  signal?.addEventListener("abort", () => clearInterval(timer));
}

/** Runs `work` at once, but never twice at a time, and with a rest between runs. No call is lost. */
export function throttled(work, rest) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
        await sleep(rest);
      }
    } finally {
      running = false;
    }
  };
}
