// Loaded into the engine's process. Answers a message with what the process has used since the last one.
import { monitorEventLoopDelay } from 'node:perf_hooks';

const RESOLUTION_MS = 5;
const delay = monitorEventLoopDelay({ resolution: RESOLUTION_MS });
let [cpu, since] = [process.cpuUsage(), performance.now()];

// Moving the clock on lets polls follow each other without their pause.
let skippedMs = 0;
const realNow = Date.now;
Date.now = () => realNow() + skippedMs;

// The timer that finds stalls costs CPU itself, so it can be switched off.
process.on('message', ({ watchesStalls, skipMs }) => {
  if (skipMs) return void (skippedMs += skipMs);
  const { user, system } = process.cpuUsage(cpu);
  process.send({
    stallMs: Math.max(0, delay.max / 1e6 - RESOLUTION_MS),
    cpuShare: (user + system) / 1000 / (performance.now() - since),
    megabytes: process.memoryUsage.rss() / 2 ** 20,
  });
  delay.reset();
  delay[watchesStalls ? 'enable' : 'disable']();
  [cpu, since] = [process.cpuUsage(), performance.now()];
});
