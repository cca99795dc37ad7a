import type { OtherJob } from '../../../shared/model/capacity.ts';
import { commandLine, type Query } from '../../../shared/format/shell.ts';
import { commandFailed, notAListing } from '../command-errors.ts';
import type { Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { CLEAN_ENVIRONMENT, NO_JOBS } from './commands.ts';
import type { Dialect } from './dialect.ts';
import template from './others.sh?raw';
import { slotsByHost } from './records.ts';
import { liveMeaning } from './states.ts';

/** Up to FROM_HOST, then the host and the name, which may hold spaces, up to the time of submission. */
const ROW = /^(\d+) +(\S+) +([A-Z]+) +(\S+) +\S+ +(.*?) +\d\d\/\d\d-[\d:]{8} (.*)$/;
const START = /(\d\d)\/(\d\d)-(\d\d):(\d\d):(\d\d)/;

function secondsSince(text: string, now: number): number | null {
  const [month, ...rest] = START.exec(text)?.slice(1).map(Number) ?? [];
  if (!month) return null;
  const year = new Date(now).getUTCFullYear();
  // A start that seems to lie ahead was last year's, unless two clocks merely differ.
  const start = [year, year - 1]
    .map((candidate) => Date.UTC(candidate, month - 1, ...rest))
    .find((instant) => instant < now + 3_600_000);
  return start ? Math.max(0, (now - start) / 1000) : null;
}

function readTable(dialect: Dialect, text: string, now: number): OtherJob[] {
  // A job's further hosts may each stand alone on a line.
  const entries = text.split(/\n(?! +\S+ *$)/m);
  return entries.flatMap((entry) => {
    const [line = '', ...moreHosts] = entry.split('\n');
    const [, schedulerId, user = '', status = '', queue = '', middle = '', rest = ''] = ROW.exec(line) ?? [];
    if (!schedulerId) return [];
    const isWaiting = status === 'PEND' || status === 'PSUSP';
    const [, hosts = '', name = ''] = (isWaiting ? /^()(?:- +)?(.*)/ : /^(\S+) *(.*)/).exec(middle) ?? [];
    const slots = [...slotsByHost([hosts, ...moreHosts].join(' ')).values()];
    const index = /\[\d+\]$/.exec(name)?.[0] ?? '';
    return {
      schedulerId: schedulerId + index,
      user,
      name: name.slice(0, name.length - index.length),
      queue,
      state: liveMeaning(dialect, status, []).state,
      cpus: slots.reduce((sum, count) => sum + count, 0) || null,
      elapsedSeconds: isWaiting ? null : secondsSince(rest, now),
      limitSeconds: null,
    };
  });
}

const IBM_FIELDS = "jobid jobindex user stat queue slots run_time runtimelimit job_name delimiter='|'";

function readFields(dialect: Dialect, text: string): OtherJob[] {
  return text.split('\n').flatMap((line) => {
    const [id = '', index, user = '', status = '', queue = '', slots, seconds = '', minutes = '', ...name] =
      line.split('|');
    if (!/^\d+$/.test(id) || name.length === 0) return [];
    const suffix = Number(index) ? `[${index}]` : '';
    return {
      schedulerId: id + suffix,
      user,
      name: name.join('|').replace(suffix, ''),
      queue,
      state: liveMeaning(dialect, status, []).state,
      cpus: Number(slots) || null,
      elapsedSeconds: parseInt(seconds) || null,
      limitSeconds: Math.round(parseFloat(minutes) * 60) || null,
    };
  });
}

/** A table, as the long format of a whole cluster would be hundreds of megabytes. */
export function listOthers(dialect: Dialect, { user }: Target, queue: string | null): Query<OtherJob[]> {
  // IBM's -W tells only of one's own jobs, and volclava's -o can crash.
  const format = dialect.isIbm ? ['-o', IBM_FIELDS] : ['-W'];
  const bjobs = commandLine(['bjobs', ...format, '-u', 'all', ...(queue === null ? [] : ['-q', queue])]);
  return {
    purpose: 'List other users’ jobs',
    script: fillShell(template, { environment: CLEAN_ENVIRONMENT, bjobs }),
    timeoutSeconds: 120,
    maxBytes: 128 * 1024 * 1024,
    schedulerCalls: 1,
    parse: (output) => {
      const { status, stdout, stderr } = output;
      if (NO_JOBS.test(`${stdout}\n${stderr}`)) return [];
      if (status !== 0) throw commandFailed(dialect.label, 'bjobs', output);
      if (!/^JOBID\b/m.test(stdout)) throw notAListing('bjobs', stdout);
      const now = Number(/^Listed at (\d+)/m.exec(stdout)?.[1]) * 1000;
      const jobs = dialect.isIbm ? readFields(dialect, stdout) : readTable(dialect, stdout, now);
      return jobs.filter((job) => job.user !== user);
    },
  };
}
