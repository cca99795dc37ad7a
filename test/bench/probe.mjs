// Loaded into the engine's process. Answers a message with what the process has used since the last one.

const RESOLUTION_MS = 5;
let [cpu, since] = [process.cpuUsage(), performance.now()];

const NO_STALL = { stallMs: 0, stallWorkMs: 0, stallFaults: 0, longestWorkMs: 0 };
let stall = NO_STALL;
let timer;

function reading() {
  const { user, system } = process.threadCpuUsage();
  return {
    at: performance.now(),
    workMs: (user + system) / 1000,
    faults: process.resourceUsage().majorPageFault,
  };
}

/** A late timer shows a stall. The thread's CPU time tells its own work from waiting for a core or the disk. */
function watchStalls() {
  let last = reading();
  return setInterval(() => {
    const now = reading();
    const [stallMs, workMs] = [now.at - last.at - RESOLUTION_MS, now.workMs - last.workMs];
    if (stallMs > stall.stallMs)
      stall = { ...stall, stallMs, stallWorkMs: workMs, stallFaults: now.faults - last.faults };
    if (workMs > stall.longestWorkMs) stall = { ...stall, longestWorkMs: workMs };
    last = now;
  }, RESOLUTION_MS).unref();
}

// Moving the clock on lets polls follow each other without their pause.
let skippedMs = 0;
const realNow = Date.now;
Date.now = () => realNow() + skippedMs;

// The timer that finds stalls costs CPU itself, so it can be switched off.
process.on('message', ({ watchesStalls, skipMs }) => {
  if (skipMs) return void (skippedMs += skipMs);
  const { user, system } = process.cpuUsage(cpu);
  process.send({
    ...stall,
    cpuShare: (user + system) / 1000 / (performance.now() - since),
    megabytes: process.memoryUsage.rss() / 2 ** 20,
  });
  stall = NO_STALL;
  if (!watchesStalls) clearInterval(timer);
  timer = watchesStalls ? (timer ?? watchStalls()) : undefined;
  [cpu, since] = [process.cpuUsage(), performance.now()];
});
