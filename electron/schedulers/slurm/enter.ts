import { commandLine, quote } from '../../../shared/format/shell.ts';
import type { Entrance, Entry, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { CLEAN_ENVIRONMENT, serverOption } from './commands.ts';
import withoutTerminal from './enter-without-terminal.sh?raw';

/** It would otherwise wait for as long as the job's own steps hold what it needs. */
const WAIT_SECONDS = 30;

export function enter({ server, version }: Target, entry: Entry): Entrance {
  const { schedulerId, taskId, index, isTerminal, goToFolder, script } = entry;
  // Before 20.11 there is no such option, and steps share CPUs by themselves.
  const hasOverlap = !(Number.parseFloat(version) < 20.11);
  const inside = isTerminal ? script : fillShell(withoutTerminal, { script });
  // srun knows a task by its own id, and the task may have told of its start before the queue has shown that.
  const lookUp = commandLine([
    'squeue',
    ...serverOption(server),
    '--noheader',
    '--format=%A',
    `--jobs=${schedulerId}_${index}`,
  ]);
  const isUnknown = index !== null && taskId === null;
  const id = isUnknown ? `"$(${CLEAN_ENVIRONMENT}\n${lookUp} | tail -n 1)"` : quote(taskId ?? schedulerId);
  const words = [
    ...serverOption(server),
    ...(hasOverlap ? ['--overlap'] : []),
    '--nodes=1',
    '--ntasks=1',
    '--relative=0',
    '--cpu-bind=none',
    '--export=ALL',
    '--job-name=jobdeck-shell',
    `--immediate=${WAIT_SECONDS}`,
    '--quiet',
    isTerminal ? '--pty' : '--unbuffered',
  ];
  return {
    script: `exec srun --jobid=${id} ${commandLine([...words, 'bash', '-c', `${goToFolder}\n${inside}`])}`,
    schedulerCalls: isUnknown ? 2 : 1,
    remedy: 'If the job is still running, the site may forbid `srun --overlap`; ask its support.',
  };
}
