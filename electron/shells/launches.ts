// What to run for a terminal or a command, on the login node or inside a job. No I/O.
import type { TerminalSize } from '../../shared/api/shells.ts';
import { commandLine, quote, withoutComments } from '../../shared/format/shell.ts';
import { clusterLabel } from '../../shared/model/cluster.ts';
import { problem } from '../../shared/model/failure.ts';
import type { Launch } from '../connection/remote-program.ts';
import { type ClusterContext, logContext, remotePath, targetOf } from '../jobs/cluster-context.ts';
import { nodeOf, type Run } from '../jobs/runs.ts';
import { publicId } from '../jobs/summary.ts';
import { activationLines, takeEnvironmentLines } from '../sessions/in-job.ts';
import functions from './user-shell.sh?raw';

export interface Wish {
  /** Without one, the user's own shell. */
  command?: string[];
  terminal?: TerminalSize;
}

const goTo = (folder: string): string => `cd ${quote(folder)} || exit`;

function programLines({ command }: Wish, ready: string, shell: string[]): string {
  return `${withoutComments(functions)}${ready}\n${commandLine(command ? ['jd_command', ...command] : shell)}`;
}

const withoutBashPrefix = (said: string): string => said.replaceAll(/\S+: line \d+: /g, '');

export function onLoginNode(cluster: ClusterContext, wish: Wish, folder = '~'): Launch {
  const what = wish.command ? 'The command' : 'The shell';
  return {
    purpose: wish.command ? 'Run your command' : 'Open a shell',
    terminal: wish.terminal ?? null,
    // A login shell reads the user's profile itself.
    hasEnvironment: wish.command !== undefined,
    script: (ready) =>
      `${goTo(remotePath(cluster, folder))}\n${programLines(wish, ready, ['jd_login_shell'])}`,
    explain: (said) =>
      problem(
        'shell',
        `${what} did not start on ${clusterLabel(cluster.record.name)}: ${withoutBashPrefix(said)}`,
        'Check that the folder exists, and that your profile lets `ssh HOST true` finish.',
      ),
  };
}

export function insideJob(cluster: ClusterContext, wish: Wish, run: Run): Launch & { note?: string } {
  const { job, part } = run;
  const { submission } = part;
  const { workdir } = submission.description;
  const request = job.own?.request;
  const enter = (ready: string): ReturnType<typeof cluster.scheduler.enter> =>
    cluster.scheduler.enter(targetOf(cluster, submission.server), {
      ...logContext(cluster, submission, part.task!),
      token: submission.token,
      host: nodeOf(run),
      isTerminal: wish.terminal !== undefined,
      // A node that has its files staged does not see the working folder.
      goToFolder: workdir && !request?.staging ? goTo(workdir) : 'cd',
      script: [
        ...takeEnvironmentLines(run),
        programLines(wish, ready, ['jd_job_shell', activationLines(request?.session).join('\n')]),
      ].join('\n'),
    });
  const { note, remedy, schedulerCalls } = enter('');
  return {
    purpose: wish.command ? 'Run your command in a job' : 'Open a shell in a job',
    terminal: wish.terminal ?? null,
    hasEnvironment: true,
    schedulerCalls,
    note: [run.task !== null && `This is task ${run.task}.`, note].filter(Boolean).join(' ') || undefined,
    script: (ready) => enter(ready).script,
    explain: (said) =>
      problem('refused', `Job ${publicId(job)} could not be entered: ${withoutBashPrefix(said)}`, remedy),
  };
}
