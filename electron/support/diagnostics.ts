// The text that a user pastes into a bug report. It is made of chosen fields, so a new setting cannot leak into it.
import { homedir, hostname, release } from 'node:os';
import { version } from '../../package.json';
import type { Cluster } from '../../shared/model/cluster.ts';
import type { Job } from '../../shared/model/job.ts';
import { describeHealth } from './cluster-log.ts';
import type { LogFile } from './log-file.ts';
import { anonymize, redact } from './redact.ts';

const LOG_LINES = 150;

export interface EngineFacts {
  clusters: Cluster[];
  jobs: Pick<Job, 'cluster' | 'state'>[];
}

export function describeBuild(): string {
  const { electron, node } = process.versions;
  const runtime = electron ? `Electron ${electron}` : `Node ${node}`;
  return `Jobdeck ${version}, ${runtime}, ${process.platform} ${release()} ${process.arch}`;
}

function describeCluster(cluster: Cluster, jobs: EngineFacts['jobs']): string[] {
  const { name, settings, scheduler, host, checkedAt, warnings } = cluster;
  const { connection, pollSeconds } = settings;
  const ownJobs = jobs.filter((job) => job.cluster === name);
  const counts = [...Map.groupBy(ownJobs, ({ state }) => state)].map(
    ([state, all]) => `${all.length} ${state}`,
  );
  const shellLines = (['setup', 'prologue', 'epilogue'] as const).filter((key) => settings[key]);
  return [
    '',
    `Cluster ${name}: ${describeHealth(cluster)}`,
    `  Scheduler: ${scheduler.kind} ${host?.schedulerVersion ?? ''}`.trimEnd(),
    `  Connection: ${connection.kind === 'ssh' ? `ssh (${connection.transport})` : 'local'}`,
    `  Polling: ${pollSeconds === null ? 'manual' : `every ${pollSeconds} s`}, last answered ${checkedAt ?? 'never'}`,
    `  Jobs: ${counts.join(', ') || 'none'}`,
    ...(shellLines.length > 0 ? [`  Set, but not shown: ${shellLines.join(', ')}`] : []),
    ...warnings.map((warning) => `  Warning: ${warning}`),
  ];
}

function standIns(clusters: Cluster[]): Map<string, string> {
  const names = new Map([
    [homedir(), '~'],
    [hostname(), '[this computer]'],
  ]);
  const hide = (name: string | undefined, standIn: string): void => {
    if (name) names.set(name, standIn);
  };
  for (const { name, settings, host } of clusters) {
    const { connection, setup, prologue, epilogue } = settings;
    // A shell quotes the line that it could not run.
    for (const line of [setup, prologue, epilogue].flatMap((text) => text?.split('\n')))
      hide(line?.trim(), '[shell line]');
    hide(host?.home, '~');
    hide(host?.user, '[user]');
    if (connection.kind !== 'ssh') continue;
    hide(connection.user, '[user]');
    if (connection.host !== name) hide(connection.host, '[host]');
  }
  return names;
}

/** Without `engine`, only the log is reported. */
export function diagnostics(log: LogFile, engine: EngineFacts | null): string {
  const state = engine?.clusters.flatMap((cluster) => describeCluster(cluster, engine.jobs));
  const text = [
    ...(state ?? ['The engine did not answer, so host and user names in the log are not replaced.']),
    '',
    `The end of ${log.path}:`,
    ...log.lastLines(LOG_LINES),
  ].join('\n');
  return `${describeBuild()}\n${redact(anonymize(text, standIns(engine?.clusters ?? [])))}`;
}
