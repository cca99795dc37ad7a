import type { Command } from '../../../shared/format/shell.ts';
import type { Handle, Target } from '../scheduler.ts';
import { forEachJob } from './commands.ts';

export function cancel(_: Target, jobs: Handle[]): Command {
  return { purpose: 'Cancel jobs', script: forEachJob('jd_cancel', jobs) };
}
