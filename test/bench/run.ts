// npm run bench -- [NAME...]
import { cpus } from 'node:os';
import { ownLab } from '../support/own-lab.ts';
import { markdownTable, report, time } from './report.ts';
import { stalls } from './rig.ts';

/** Each is a file here. Those with settings get an empty Slurm with these lines of slurm.conf. */
const BENCHMARKS = {
  latency: [],
  submitting: ['MinJobAge=2', 'MaxArraySize=1001'],
  commands: [],
  'large-queue': [],
  refresh: [],
  'hung-cluster': [],
  workflows: [],
  inside: ['MinJobAge=2', 'MaxArraySize=1001'],
  moving: [],
  history: null,
};

/** Each running job reads all of /proc for a sample of its usage, which for 200 jobs takes the whole machine. */
const RARE_SAMPLES = 'JobAcctGatherFrequency=task=3600';

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
if (chosen.some((name) => !(name in BENCHMARKS))) {
  console.error(`Usage: npm run bench -- [${Object.keys(BENCHMARKS).join('|')}]...`);
  process.exit(2);
}

for (const name of chosen) {
  const { default: measure } = await import(`./${name}.ts`);
  // The latency jobs must all run at once.
  process.env.LAB_CPUS = name === 'latency' ? '256' : '64';
  const lab = BENCHMARKS[name] && ownLab('bench', [RARE_SAMPLES, ...BENCHMARKS[name]]);
  const interrupt = () => void Promise.resolve(lab?.stop()).finally(() => process.exit(130));
  process.once('SIGINT', interrupt);
  try {
    await lab?.start();
    await measure(lab);
  } finally {
    process.off('SIGINT', interrupt);
    await lab?.stop();
  }
}
for (const [thread, longest] of Object.entries(stalls))
  for (const [where, { stallMs, stallWorkMs, stallFaults, longestWorkMs }] of longest)
    report({
      work: `Longest stall of the ${thread}’s thread: ${where}`,
      measured: `${time(stallMs)}, with ${time(stallWorkMs)} of work and ${stallFaults} major page faults; the longest work took ${time(longestWorkMs)}`,
      ...(thread === 'window' && { target: '≤ 50 ms', isMet: stallMs <= 50 }),
    });
console.log(`${markdownTable()}\n\n${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
process.exit();
