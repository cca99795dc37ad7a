// Loaded into the app's process, and so into each of its threads. It answers a message with what the process has used
// since the last one, and with the longest stalls of the window's thread and of the engine's.
import { once } from 'node:events';
import { isMainThread, workerData } from 'node:worker_threads';

const RESOLUTION_MS = 5;
const realNow = performance.now.bind(performance);

const NO_STALL = { stallMs: 0, stallWorkMs: 0, stallFaults: 0, longestWorkMs: 0 };
let stall = NO_STALL;
let timer;

function reading() {
  const { user, system } = process.threadCpuUsage();
  return {
    at: realNow(),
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

/** The timer that finds stalls costs CPU itself, so it can be switched off. */
function takeStall(watchesStalls) {
  const taken = stall;
  stall = NO_STALL;
  if (!watchesStalls) clearInterval(timer);
  timer = watchesStalls ? (timer ?? watchStalls()) : undefined;
  return taken;
}

function probeMainThread() {
  const engineThread = new BroadcastChannel('probe');
  let [cpu, since] = [process.cpuUsage(), performance.now()];
  const answer = async (probe) => {
    const { user, system } = process.cpuUsage(cpu);
    const cpuShare = (user + system) / 1000 / (performance.now() - since);
    engineThread.postMessage(probe);
    const [{ data: engine }] = await once(engineThread, 'message');
    const megabytes = process.memoryUsage.rss() / 2 ** 20;
    process.send({
      used: { cpuShare, megabytes, stalls: { window: takeStall(probe.watchesStalls), engine } },
    });
    [cpu, since] = [process.cpuUsage(), performance.now()];
  };
  process.on('message', ({ probe }) => probe && void answer(probe));
}

function probeEngineThread() {
  // Moving the clock on lets polls follow each other without their pause.
  let skippedMs = 0;
  performance.now = () => realNow() + skippedMs;
  const mainThread = new BroadcastChannel('probe');
  mainThread.addEventListener('message', ({ data: { watchesStalls, skipMs } }) => {
    skippedMs += skipMs;
    mainThread.postMessage(takeStall(watchesStalls));
  });
}

if (isMainThread) probeMainThread();
else if (workerData?.isInApp) probeEngineThread();
