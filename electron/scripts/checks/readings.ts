// Finds out whose directives a script holds.
import type { AttributedReading, ScriptReading } from '../../../shared/model/script-reading.ts';
import type { Scheduler } from '../../schedulers/scheduler.ts';

export interface Reading extends ScriptReading {
  scheduler: Scheduler;
}

const isObeyed = ({ directives }: ScriptReading): boolean =>
  directives.some(({ ignoredBecause }) => !ignoredBecause);
const understood = ({ resources }: ScriptReading): number => Object.keys(resources).length;

/** One for each kind of directive in the script. Of dialects that share a prefix, `own` reads, or else the one that understands most. */
export function readingsOf(text: string, schedulers: readonly Scheduler[], own: Scheduler | null): Reading[] {
  const readings = schedulers
    .flatMap((scheduler) => {
      const reading = scheduler.readScript?.(text);
      return reading ? { ...reading, scheduler } : [];
    })
    .toSorted(
      (a, b) =>
        Number(isObeyed(b)) - Number(isObeyed(a)) ||
        Number(b.scheduler === own) - Number(a.scheduler === own) ||
        understood(b) - understood(a),
    );
  const byPrefix = Map.groupBy(readings, ({ scheduler: { info } }) => info.directivePrefix ?? info.family);
  return [...byPrefix.values()].map(([best]) => best!);
}

export function attributed({ scheduler, ...reading }: Reading, own: Scheduler): AttributedReading {
  return { ...reading, schedulerLabel: scheduler.info.label, isNative: scheduler === own };
}

/** The directive that sets a value: the last one without which it would be read differently. */
export function lineOf(
  text: string,
  reading: Reading,
  valueIn: (reading: ScriptReading) => unknown,
): number | null {
  if (valueIn(reading) === undefined) return null;
  const lines = text.split('\n');
  const decides = ({ line }: { line: number }): boolean => {
    const without = reading.scheduler.readScript?.(lines.with(line - 1, '').join('\n'));
    return !without || valueIn(without) !== valueIn(reading);
  };
  // Each try reads the whole script.
  return reading.directives.slice(0, 50).findLast(decides)?.line ?? null;
}
