import { networkInterfaces } from 'node:os';

const LOOK_MS = 1000;
/** A timer this late was not merely delayed: the computer slept. */
const SLEEP_MS = 10_000;

function addresses(): string {
  const all = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return all
    .map(({ address }) => address)
    .toSorted()
    .join();
}

/** Calls `onWake` after sleep or a change of network, either of which can kill a link silently. Returns its stop function. */
export function watchForWake(onWake: () => void, readAddresses = addresses): () => void {
  let last = { at: Date.now(), addresses: readAddresses() };
  const timer = setInterval(() => {
    const now = { at: Date.now(), addresses: readAddresses() };
    if (now.at - last.at > SLEEP_MS || now.addresses !== last.addresses) onWake();
    last = now;
  }, LOOK_MS).unref();
  return () => clearInterval(timer);
}
