import type { ResourceField, Resources } from '../../../shared/model/request.ts';
import type { ScriptReading } from '../../../shared/model/script-reading.ts';
import { parseMegabytes } from '../../../shared/format/size.ts';
import type { Given } from '../scheduler.ts';
import { type Influence, setBy } from '../set-by.ts';
import type { Dialect } from './dialect.ts';
import {
  formatOption,
  obeyedOptions,
  type Option,
  optionLinesIn,
  requirementsOf,
  splitJobName,
  valueOf,
} from './directives.ts';
import { hostsIn, sectionsOf } from './requirements.ts';
import { readRunLimit } from './values.ts';

type Asked = Pick<ScriptReading, 'name' | 'workdir'> & Resources;

export function gpusIn(specification: string | undefined): number | undefined {
  return Number(/(?:^|:)num=(\d+)(?:\/host)?(?::|$)/.exec(specification ?? '')?.[1]) || undefined;
}

/**
 * What one option asks for, and whether that is all it says. Memory is read only where its unit and
 * its scope are spelled out, as the rest depends on the site.
 */
function meaningOf({ isIbm }: Dialect, option: Option, all: Option[]): [asked: Asked, isWhole: boolean] {
  const [value = ''] = option.values;
  const slots = Number(/^[1-9]\d*$/.exec(valueOf(all, 'n') ?? '1')?.[0]) || undefined;
  const only = (asked: Asked): [Asked, boolean] => [asked, Object.values(asked).every(Boolean)];
  switch (option.name) {
    case 'J': {
      const { name, list } = splitJobName(value);
      return [{ name }, list === null];
    }
    case 'q':
      return only({ queue: value });
    case 'P':
      return only({ account: value });
    case 'W':
      return only({ walltimeSeconds: value.includes('/') ? undefined : (readRunLimit(value) ?? undefined) });
    case 'n':
      return only({ tasks: slots });
    case 'cwd':
      return only({ workdir: value.includes('%') ? undefined : value });
    case 'u':
      return only({
        mail: all.some(({ name }) => name === 'N') && /^\w[^\s,]*$/.test(value) ? value : undefined,
      });
    case 'U':
      return only({ reservation: isIbm ? value : undefined });
    case 'sla':
      return only({ qos: isIbm ? value : undefined });
    case 'gpu':
      return [{ gpus: isIbm ? gpusIn(value) : undefined }, isIbm && /^num=\d+$/.test(value)];
    case 'R': {
      const own = sectionsOf([value]);
      const [, amount = '', per] =
        /^mem=([\d.]+[KMGT]B?)\/(task|host)$/i.exec(own?.get('rusage') ?? '') ?? [];
      const nodes = slots && (hostsIn(own?.get('span'), slots) ?? undefined);
      const isEven = nodes !== undefined && slots! % nodes === 0;
      const isRead: Record<string, unknown> = { select: true, span: isEven, rusage: per };
      return [
        {
          constraint: sectionsOf(requirementsOf(all))?.get('select'),
          nodes: isEven ? nodes : undefined,
          [per === 'task' ? 'memoryPerCpuMb' : 'memoryMb']: parseMegabytes(amount),
        },
        own !== null && [...own.keys()].every((name) => isRead[name]),
      ];
    }
    default:
      return [{}, false];
  }
}

const FIELD_OF = new Map<string, ResourceField>([
  ['W', 'walltimeSeconds'],
  ['n', 'tasks'],
  ['nnodes', 'nodes'],
  ['M', 'memoryMb'],
  ['gpu', 'gpus'],
  ['b', 'startAt'],
]);
const IN_REQUIREMENT: [RegExp, ResourceField][] = [
  [/rusage\s*\[[^\]]*\bmem\s*=/, 'memoryMb'],
  [/rusage\s*\[[^\]]*\bngpus/, 'gpus'],
  [/span\s*\[/, 'nodes'],
];

export function influenceOf(option: Option): Influence {
  const requirement = requirementsOf([option]).join();
  const fields = IN_REQUIREMENT.flatMap(([pattern, field]) => (pattern.test(requirement) ? field : []));
  const field = FIELD_OF.get(option.name);
  return [formatOption(option), field ? [field] : fields];
}

/** As `allocate` has it: CPUs per task replace the script's -n, and the slots decide how many hosts a `ptile` makes. */
function beside(obeyed: Option[], { resources, mpi }: Given): Option[] {
  const tasks = resources.tasks ?? (resources.cpus && !mpi ? undefined : valueOf(obeyed, 'n'));
  const slots = tasks === undefined ? [] : [{ name: 'n', values: [`${tasks}`] }];
  return [...obeyed.filter(({ name }) => name !== 'n'), ...slots];
}

export function readScript(dialect: Dialect, script: string, given?: Given): ScriptReading | null {
  const lines = optionLinesIn(script);
  if (lines.length === 0) return null;
  const obeyed = given ? beside(obeyedOptions(lines), given) : obeyedOptions(lines);
  const meanings = new Map(obeyed.map((option) => [option, meaningOf(dialect, option, obeyed)]));
  const { name, workdir, ...resources }: Asked = Object.fromEntries(
    [...meanings.values()].flatMap(([asked]) => Object.entries(asked).filter(([, value]) => value)),
  );
  return {
    ...(name && { name }),
    ...(workdir && { workdir }),
    resources,
    ...setBy(resources, obeyed.map(influenceOf)),
    directives: lines.map(({ line, options }) => ({
      line,
      unmapped: options.filter((option) => meanings.get(option)?.[1] === false).map(formatOption),
      ignoredBecause:
        options[0] && !options.some((option) => meanings.has(option))
          ? `Another line has -${options[0].name} too, and bsub takes that one.`
          : null,
    })),
  };
}
