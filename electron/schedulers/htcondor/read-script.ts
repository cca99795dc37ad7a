import { type ResourceField, type Resources, resourcesSchema } from '../../../shared/model/request.ts';
import type { Directive, ScriptReading } from '../../../shared/model/script-reading.ts';
import { parseMegabytes } from '../../../shared/format/size.ts';
import { type Influence, setBy } from '../set-by.ts';
import { descriptionIn, hasMacros, settingsOf, type Statement } from './directives.ts';

type Reader = (value: string, settings: Map<string, string>) => string | number | null;

const whole: Reader = (value) => (/^\d+$/.test(value) ? Number(value) : null);
const text: Reader = (value) => value;

export const DURATION_KEYS = ['allowed_job_duration', 'allowed_execute_duration'];

const READERS: [key: string, field: ResourceField, read: Reader][] = [
  ['request_cpus', 'cpus', whole],
  ['request_gpus', 'gpus', whole],
  ['request_memory', 'memoryMb', parseMegabytes],
  ['requirements', 'constraint', text],
  ['accounting_group', 'account', text],
  ['priority', 'nice', (value) => (/^-\d+$/.test(value) ? -Number(value) : null)],
  [
    'notify_user',
    'mail',
    (value, settings) => (/^complete$/i.test(settings.get('notification') ?? '') ? value : null),
  ],
  ...DURATION_KEYS.map((key): [string, ResourceField, Reader] => [key, 'walltimeSeconds', whole]),
];

/** What has a neutral form, and the keys that gave it. An expression has none, and stays in the description. */
export function resourcesIn(settings: Map<string, string>): { resources: Resources; mapped: Set<string> } {
  const resources: Resources = {};
  const mapped = new Set<string>();
  for (const [key, field, read] of READERS) {
    const value = settings.get(key);
    if (value === undefined || hasMacros(value) || field in resources) continue;
    const checked = resourcesSchema.safeParse({ [field]: read(value, settings) });
    if (!checked.success) continue;
    Object.assign(resources, checked.data);
    mapped.add(key);
  }
  return { resources, mapped };
}

export function nameIn(settings: Map<string, string>): string | undefined {
  const name = (settings.get('batch_name') ?? settings.get('my.jobbatchname'))?.replace(/^"(.*)"$/, '$1');
  return name && !hasMacros(name) && !/\p{Cc}/u.test(name) ? name : undefined;
}

/** Settings after the last queue statement apply to no job. */
export function inEffect(statements: Statement[]): Statement[] {
  const last = statements.findLastIndex(({ kind }) => kind === 'queue');
  return last < 0 ? statements : statements.slice(0, last + 1);
}

export function readScript(script: string): ScriptReading | null {
  const statements = descriptionIn(script);
  if (!statements) return null;
  const obeyed = inEffect(statements);
  const settings = settingsOf(obeyed);
  const { resources, mapped } = resourcesIn(settings);
  const name = nameIn(settings);
  if (name) mapped.add('batch_name').add('my.jobbatchname');
  const directives = statements.map(({ line, text: written, key }, position): Directive => {
    const isLate = position >= obeyed.length;
    return {
      line,
      unmapped: isLate || mapped.has(key) ? [] : [written],
      ignoredBecause: isLate ? 'it comes after the queue statement' : null,
    };
  });
  const influences = READERS.flatMap(([key, field]): Influence[] =>
    settings.has(key) ? [[`${key} = ${settings.get(key)}`, [field]]] : [],
  );
  return { ...(name && { name }), resources, ...setBy(resources, influences), directives };
}
