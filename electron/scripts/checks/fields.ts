// What the scheduler gets for each field, once the script, the further options and the request are put together.
import type { Resources } from '../../../shared/model/request.ts';
import { overrideResources, RESOURCE_NAMES } from '../../../shared/model/resource-fields.ts';
import type { FieldReading, ScriptReading, SetBy } from '../../../shared/model/script-reading.ts';
import { optionLines } from '../../schedulers/directives.ts';
import { inWholeMinutes } from '../../schedulers/notation.ts';
import type { Given, Scheduler } from '../../schedulers/scheduler.ts';
import { attributed, type Reading } from './readings.ts';

/** The further options are written as directives are. Each line is read by itself, to tell which sets what. */
function readOptions(
  scheduler: Scheduler,
  options: string | undefined,
): { resources: Resources; byOptions: SetBy } {
  const prefix = scheduler.info.directivePrefix;
  const [resources, byOptions]: [Resources, SetBy] = [{}, {}];
  for (const line of prefix ? optionLines(options, prefix) : []) {
    const reading = scheduler.readScript?.(line);
    Object.assign(resources, reading?.resources);
    for (const field of RESOURCE_NAMES)
      if ((reading?.resources[field] ?? reading?.setBy?.[field]) !== undefined)
        byOptions[field] = line.slice(prefix!.length).trim();
  }
  return { resources, byOptions };
}

/** A given field keeps what the script says of it, to be shown beside what was typed. */
function besideGiven(
  text: string,
  reading: Reading,
  given: Given,
): Pick<ScriptReading, 'resources' | 'setBy'> {
  const beside = reading.scheduler.readScript?.(text, given) ?? reading;
  const pick = (part: 'resources' | 'setBy'): object =>
    Object.fromEntries(
      RESOURCE_NAMES.flatMap((field) => {
        const value = (given.resources[field] === undefined ? beside : reading)[part]?.[field];
        return value === undefined ? [] : [[field, value]];
      }),
    );
  return { resources: pick('resources'), setBy: pick('setBy') };
}

/** `reading` is the first of `readingsOf(text)`. */
export function readFields(
  text: string,
  reading: Reading | undefined,
  scheduler: Scheduler,
  { resources, mpi }: Given,
): FieldReading {
  const options = readOptions(scheduler, resources.options);
  const given = { resources: overrideResources(options.resources, resources), mpi };
  const beside = reading?.scheduler === scheduler && besideGiven(text, reading, given);
  const asked = resources.walltimeSeconds;
  const walltimeSeconds = asked && scheduler.countsWholeMinutes ? inWholeMinutes(asked) : asked;
  return {
    script: reading ? { ...attributed(reading, scheduler), ...beside } : null,
    byOptions: options.byOptions,
    rounded: walltimeSeconds === asked ? {} : { walltimeSeconds },
  };
}

/** The values that the job is known to get, and the fields that something decides without giving a value. */
export function settled(
  { script, byOptions }: FieldReading,
  typed: Resources,
): { resources: Resources; setBy: SetBy } {
  const native = script?.isNative ? script : null;
  const written = Object.entries(native?.resources ?? {}).filter(([field]) => !(field in byOptions));
  const resources = overrideResources(Object.fromEntries(written), typed);
  const decided = Object.entries({ ...native?.setBy, ...byOptions });
  return { resources, setBy: Object.fromEntries(decided.filter(([field]) => !(field in resources))) };
}
