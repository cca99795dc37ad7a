import type { WaitDetails } from '../../../shared/model/job.ts';
import { type Query, quote } from '../../../shared/format/shell.ts';
import { commandFailed } from '../command-errors.ts';
import type { Handle } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { CLEAN_ENVIRONMENT, NO_JOBS } from './commands.ts';
import type { Dialect } from './dialect.ts';
import { fieldIn, readRecords } from './records.ts';
import template from './why-waiting.sh?raw';

const MAX_FINDINGS = 12;

export function whyWaiting({ label }: Dialect, { schedulerId }: Handle): Query<WaitDetails> {
  return {
    purpose: 'Ask why a job waits',
    script: fillShell(template, { environment: CLEAN_ENVIRONMENT, id: quote(schedulerId ?? '') }),
    maxBytes: 64 * 1024 * 1024,
    schedulerCalls: 1,
    parse: (output) => {
      const isGone = NO_JOBS.test(output.stderr) || /is not found/.test(output.stderr);
      if (output.status !== 0 && !isGone) throw commandFailed(label, 'bjobs', output);
      const { records } = readRecords(output.stdout, Number(/^Year (\d+)/m.exec(output.stdout)?.[1]));
      const waiting = records.filter(({ header }) => fieldIn(header, 'Status')?.startsWith('P'));
      const condition = fieldIn(waiting[0]?.submitted.text ?? '', 'Dependency Condition');
      const findings = new Set([
        // A hold has nothing to do with the hosts that LSF lists beside it.
        ...waiting
          .filter(({ header }) => fieldIn(header, 'Status') !== 'PSUSP')
          .flatMap(({ reasons }) => reasons.map((reason) => `${reason.slice(0, 300)}.`)),
        ...(condition ? [`It waits for ${condition}.`] : []),
      ]);
      const estimate = waiting[0]?.events.find(({ text }) => /will (be )?start/i.test(text));
      return { estimatedStartAt: estimate?.at ?? null, findings: [...findings].slice(0, MAX_FINDINGS) };
    },
  };
}
