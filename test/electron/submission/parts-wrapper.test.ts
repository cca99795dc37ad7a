// The orders of events at a time limit that a real Slurm gives too rarely to test. Its commands are stand-ins here.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { slurm } from '../../../electron/schedulers/slurm/index.ts';
import { partLines } from '../../../electron/submission/parts.ts';
import defaults from '../../../electron/submission/wrapper-defaults.sh?raw';
import wrapper from '../../../electron/submission/wrapper.sh?raw';
import { scratchFolder } from '../../support/folders.ts';
import { planInput } from '../../support/plan-input.ts';

const AROUND = `jd_directory=. jd_files=. jd_task=- jd_restarts=0 jd_limit_seconds=0 SECONDS=60
  squeue() { echo 'COMPLETING|0|N/A|0|TimeLimit|'; }`;

function runPart(script, { whileRequeueing = ':', earlierLog } = {}) {
  const cwd = scratchFolder();
  const input = planInput(script, { resources: { maxParts: 2 } });
  writeFileSync(join(cwd, 'script'), script);
  if (earlierLog) writeFileSync(join(cwd, 'earlier-logs'), `-\x1f${earlierLog}\x1f\n`);
  const lines = [
    AROUND,
    defaults,
    `scontrol() { : >requeued; ${whileRequeueing}; }`,
    'jd_script() { exec sh script; }',
    ...partLines(input, slurm.plan(input)),
    wrapper,
    '',
  ];
  spawnSync('bash', ['-c', `exec >log 2>&1\n${lines.join('\n')}`], { cwd });
  return { isRequeued: existsSync(join(cwd, 'requeued')), log: readFileSync(join(cwd, 'log'), 'utf8') };
}

test('a script that exits with 0 on its signal, before the wrapper has got its own, is continued', () => {
  expect(runPart('touch "$JOBDECK_DONE"')).toEqual({ isRequeued: true, log: '' });
});

test('a script that dies while the job is requeued leaves no line of the wrapper’s shell in the log', () => {
  const script = 'trap "" TERM; kill -TERM $PPID; until [ -e requeued ]; do sleep 0.1; done; kill -KILL $$';
  const whileRequeueing = 'while kill -0 $jd_child 2>/dev/null; do sleep 0.1; done; echo refused >&2';
  expect(runPart(script, { whileRequeueing })).toEqual({ isRequeued: true, log: 'refused\n' });
});

test('the log says so if that of the run that timed out has gone', () => {
  expect(runPart('true', { earlierLog: 'slurm-7.out' }).log).toContain(
    'slurm-7.out, the log of the run that timed out, is gone',
  );
});
