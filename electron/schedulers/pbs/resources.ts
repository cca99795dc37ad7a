// The neutral request as options of qsub, and the other way round.
import { isDeepStrictEqual } from 'node:util';
import { problem } from '../../../shared/model/failure.ts';
import type { ResourceField, Resources } from '../../../shared/model/request.ts';
import { cannotExpress } from '../refusals.ts';
import type { Influence } from '../set-by.ts';
import type { Dialect } from './dialect.ts';
import { byKey, type Setting, type Settings, textOf } from './directives.ts';
import {
  given,
  mergeShapes,
  type Shape,
  SHAPE_FIELDS,
  SHAPE_KEYS,
  shapeIn,
  writeShape,
  writeWithoutSelect,
} from './shape.ts';
import { formatWalltime, numberOf, secondsOf } from './values.ts';

/** `mapped` are the settings that the resources say in full. */
export function resourcesIn(settings: Settings): { resources: Resources; mapped: string[] } {
  const priority = numberOf(settings.get('p')) ?? 0;
  const address = settings.get('M') ?? '';
  const isMailed = /^(ae|ea)$/.test(settings.get('m') ?? '') && /^\w[^\s,]*$/.test(address);
  const read: [keys: string[], Resources | null][] = [
    [['q'], given<Resources>({ queue: settings.get('q') })],
    [['A'], given<Resources>({ account: settings.get('A') })],
    [['l walltime'], given<Resources>({ walltimeSeconds: secondsOf(settings.get('l walltime')) })],
    [['l qos'], given<Resources>({ qos: settings.get('l qos') })],
    [['l advres'], given<Resources>({ reservation: settings.get('l advres') })],
    [['p'], priority < 0 && priority >= -1000 ? { nice: -priority } : null],
    [['m', 'M'], isMailed ? { mail: address } : null],
    [SHAPE_KEYS, shapeIn(settings)],
  ];
  const understood = read.filter(([, fields]) => Object.keys(fields ?? {}).length > 0);
  return {
    resources: Object.assign({}, ...understood.map(([, fields]) => fields)),
    mapped: understood.flatMap(([keys]) => keys),
  };
}

const FIELDS_OF = new Map<string, readonly ResourceField[]>([
  ['q', ['queue']],
  ['A', ['account']],
  ['l walltime', ['walltimeSeconds']],
  ['l qos', ['qos']],
  ['l advres', ['reservation']],
  ['l gpus', ['gpus']],
  ['p', ['nice']],
  ['a', ['startAt']],
  ['M', ['mail']],
]);

/** Nodes that are asked for in more detail than the fields have decide all of those fields. */
export function influencesOf(settings: Setting[]): Influence[] {
  const isDetailed = shapeIn(byKey(settings)) === null;
  return settings.map((setting) => [
    textOf(setting),
    isDetailed && SHAPE_KEYS.includes(setting.key)
      ? ['nodes', 'tasks', 'cpus', 'memoryMb', 'gpus']
      : (FIELDS_OF.get(setting.key) ?? []),
  ]);
}

export function shapeOf(resources: Resources): Shape {
  const entries = SHAPE_FIELDS.map((field) => [field, resources[field]]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export interface Allocation {
  /** As far as it is known. */
  shape: Shape;
  flags: string[];
  /** The script's settings that the flags replace. */
  replaced: string[];
}

const asFlags = (values: string[]): string[] => values.flatMap((value) => ['-l', value]);

/** The script's own words stay, unless the form asks for something else. */
export function allocation(dialect: Dialect, resources: Resources, settings: Settings): Allocation {
  const form = shapeOf(resources);
  const written = shapeIn(settings);
  const [field] = Object.keys(form);
  if (!field) return { shape: written ?? {}, flags: [], replaced: [] };
  if (!written)
    throw problem(
      'invalid',
      'The script asks for its nodes in more detail than the form has, so the two cannot be combined.',
      'Change the script’s #PBS -l line instead, or remove it.',
      field,
    );
  if (form.gpus === 0 && settings.has('l gpus'))
    throw cannotExpress(
      dialect.label,
      '0 GPUs beside the script’s -l gpus',
      'Remove that from the script.',
      'gpus',
    );
  const shape = mergeShapes(written, form);
  if (isDeepStrictEqual(shape, written)) return { shape, flags: [], replaced: [] };
  const inOwnStyle = writeWithoutSelect(dialect, shape, written, settings);
  if (inOwnStyle) return { shape, flags: asFlags(inOwnStyle.values), replaced: inOwnStyle.replaced };
  // Left to itself, OpenPBS may put several chunks on one node.
  const scatters =
    dialect.kind === 'openpbs' &&
    (shape.nodes ?? 1) > 1 &&
    !settings.has('l place') &&
    !(settings.has('l select') && shape.nodes === written.nodes);
  const values = [
    ...writeShape(dialect, shape, settings.has('l procs')),
    ...(scatters ? ['place=scatter'] : []),
  ];
  return { shape, flags: asFlags(values), replaced: SHAPE_KEYS };
}

/** In OpenPBS, a reservation is a queue of its own. */
export function destinationOf(dialect: Dialect, { queue, reservation }: Resources): string | undefined {
  if (dialect.kind === 'torque' || !reservation) return queue;
  if (!queue) return reservation.replace(/\..*/, '');
  throw cannotExpress(
    dialect.label,
    'both a queue and a reservation',
    'Leave one of them out.',
    'reservation',
  );
}

/** All but the allocation, the queue and the account. */
export function otherFlags(dialect: Dialect, resources: Resources): string[] {
  const { walltimeSeconds, qos, reservation, nice, startAt, mail } = resources;
  const listed = (name: string, value: string, field: string): string[] => {
    if (/^[\w.-]+$/.test(value)) return ['-l', `${name}=${value}`];
    throw cannotExpress(dialect.label, `the name “${value}”`, 'Use letters, digits, dots and dashes.', field);
  };
  return [
    ...(walltimeSeconds ? ['-l', `walltime=${formatWalltime(walltimeSeconds)}`] : []),
    ...(qos ? listed('qos', qos, 'qos') : []),
    ...(reservation && dialect.kind === 'torque' ? listed('advres', reservation, 'reservation') : []),
    ...(nice ? ['-p', `${-nice}`] : []),
    // Unlike -a, this does not depend on the login node's zone.
    ...(startAt ? ['-W', `Execution_Time=${Math.ceil(Date.parse(startAt) / 1000)}`] : []),
    ...(mail ? ['-m', 'ae', '-M', mail] : []),
  ];
}
