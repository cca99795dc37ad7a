// Intervals are measured with `performance.now()`, which never jumps. Stored instants must be on the computer's clock, which can.

/** Whether the clock has been set back since this instant was stored. Whatever waits for time to pass since then is due. */
export function isAhead(instant: number, now = Date.now()): boolean {
  return instant > now;
}

export function hasPassed(ms: number, since: number, now = Date.now()): boolean {
  return now - since >= ms || isAhead(since, now);
}
