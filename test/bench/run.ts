// npm run bench -- [NAME...]
import { cpus } from 'node:os';
import { ownLab } from '../support/own-lab.ts';
import { markdownTable, report, time } from './report.ts';
import { stalls } from './rig.ts';

/** Each is a file here. Those with settings get an empty Slurm with these lines of slurm.conf. */
const BENCHMARKS = {
  // Room for all of its jobs at once.
  latency: ['PartitionName=wide Nodes=node1 Default=YES OverSubscribe=FORCE:4 PreemptMode=OFF'],
  submitting: ['MinJobAge=2', 'MaxArraySize=1001'],
  'large-queue': [],
  'hung-cluster': [],
  workflows: [],
  history: null,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
if (chosen.some((name) => !(name in BENCHMARKS))) {
  console.error(`Usage: npm run bench -- [${Object.keys(BENCHMARKS).join('|')}]...`);
  process.exit(2);
}

for (const name of chosen) {
  const { default: measure } = await import(`./${name}.ts`);
  const lab = BENCHMARKS[name] && ownLab('bench', BENCHMARKS[name]);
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
if (stalls.size > 0) {
  const [[where, longest]] = [...stalls].toSorted((a, b) => b[1] - a[1]);
  report({
    work: 'Longest stall of the engine’s thread',
    measured: `${time(longest)} (${where})`,
    target: '≤ 50 ms',
    isMet: longest <= 50,
  });
}
console.log(`${markdownTable()}\n\n${cpus().length} × ${cpus()[0].model}, Node ${process.version}`);
process.exit();
