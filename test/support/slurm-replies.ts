import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ACCOUNTING_COLUMNS } from '../../electron/schedulers/slurm/accounting.ts';
import { slurm } from '../../electron/schedulers/slurm/index.ts';
import { QUEUE_COLUMNS } from '../../electron/schedulers/slurm/queue.ts';

export const VERSIONS = ['22.05', '24.11'];

export function recorded(version, name) {
  return JSON.parse(
    readFileSync(join(import.meta.dirname, '..', 'fixtures', 'slurm', `${version}.json`), 'utf8'),
  )[name];
}

export const reply = (stdout, stderr = '', status = 0) => ({ status, stdout, stderr });

const line = (columns, fields) => `${columns.map((column) => `${fields[column] ?? ''}\x1f`).join('')}\n`;

/** Made-up rows in the driver's own format. */
export const queueLine = (fields) =>
  line(QUEUE_COLUMNS, { JobID: Number.parseInt(fields.JobArrayID), ...fields });
export const accountingLine = (fields) =>
  line(
    ACCOUNTING_COLUMNS.filter((column) => !column.endsWith('SLUID')),
    { JobIDRaw: Number.parseInt(fields.JobID), ...fields },
  );

export const target = (server = null) => ({ server, user: 'ada', version: '24.11', traits: {} });
export const handle = (schedulerId) => ({ schedulerId, token: null, directory: null });

export const readQueue = (output) => slurm.listQueue(target(), []).parse(output);
export const readAccounting = (output) => slurm.accounting(target(), { ids: ['1'] }).parse(output);

/** What the recordings' commands asked for, under the driver's names. */
const RECORDED_COLUMNS = {
  'squeue-all-states':
    'JobArrayID JobID - - State Reason Partition SubmitTime StartTime EndTime TimeUsed TimeLimit - - - NodeList Name',
  'squeue-long-format':
    'JobArrayID State exit_code RestartCnt - - tres-alloc Dependency Comment STDOUT WorkDir',
  sacct: 'JobID JobIDRaw State ExitCode - - Submit Start End - Timelimit NodeList JobName',
};

/** The driver's reading of a recorded listing, once its values are in the driver's columns. */
export function recordedRows(version, name) {
  const isQueue = name.startsWith('squeue');
  const columns = RECORDED_COLUMNS[isQueue ? name : 'sacct'].split(' ');
  const lines = recorded(version, name)
    .stdout.trimEnd()
    .split('\n')
    .map((text) => Object.fromEntries(text.split('|').map((value, position) => [columns[position], value])))
    .map(isQueue ? queueLine : accountingLine);
  const { rows, unreadable } = (isQueue ? readQueue : readAccounting)(reply(lines.join('')));
  if (unreadable.length > 0) throw new Error(`Unreadable: ${unreadable.join('\n')}`);
  return rows;
}
