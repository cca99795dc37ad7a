import { commandLine } from '../../../shared/format/shell.ts';
import { forAnyShell } from '../node-shell.ts';
import type { Entrance, Entry, Target } from '../scheduler.ts';

/** It starts in the job's folder on the node, which with file transfer is not the one that was submitted from. */
export function enter(_target: Target, { schedulerId, index, isTerminal, script }: Entry): Entrance {
  const ssh = `ssh ${isTerminal ? '-tt' : '-T'} -enone -oLogLevel=ERROR`;
  // For some seconds after a job has started, the pool is not ready to let anyone in.
  const words = [
    'condor_ssh_to_job',
    '-auto-retry',
    '-ssh',
    ssh,
    `${schedulerId}.${index ?? 0}`,
    forAnyShell(script),
  ];
  return {
    script: `exec ${commandLine(words)}`,
    schedulerCalls: 1,
    note: 'HTCondor keeps the job running for as long as this shell is open.',
    remedy: 'If the job is still running, the pool may have switched condor_ssh_to_job off; ask its support.',
  };
}
