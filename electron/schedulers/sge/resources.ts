// The neutral resources in qsub's words.
import { type JobdeckError, problem } from '../../../shared/model/failure.ts';
import type { Resources } from '../../../shared/model/request.ts';
import { cannotExpress } from '../refusals.ts';
import { LABEL } from './commands.ts';
import { environmentIn, type Option } from './directives.ts';
import {
  type Complex,
  complexNamed,
  GPU_NAMES,
  gpuComplex,
  isOneHost,
  memoryComplex,
  type Traits,
} from './site.ts';
import { megabytesOf, type Settings } from './values.ts';

const MEMORY_LIMITS = ['h_vmem', 'h_data', 'h_rss'];

export interface Slots {
  /** Null for a job of one slot outside any parallel environment. */
  environment: string | null;
  count: number;
  cpusPerTask: number;
  /** The request decides them, not the script. */
  isRequested: boolean;
}

function noEnvironment(): JobdeckError {
  return problem(
    'invalid',
    'More than one slot needs a parallel environment, and Jobdeck knows of none that fits.',
    'Name one; `qconf -spl` lists them.',
    'parallelEnvironment',
  );
}

export function slotsFor(
  { tasks, cpus, parallelEnvironment }: Resources,
  options: Option[],
  traits: Traits,
): Slots {
  const written = environmentIn(options);
  // As the form shows them, the script's slots are ranks or the slots of one rank; the other field multiplies them.
  const isThreaded = written !== null && isOneHost(written.name);
  const ranks = tasks ?? (isThreaded ? 1 : (written?.slots ?? 1));
  const cpusPerTask = cpus ?? (tasks && isThreaded ? written.slots : 1);
  const count = tasks || cpus ? ranks * cpusPerTask : (written?.slots ?? 1);
  const usual = ranks > 1 ? traits.mpiEnvironment || traits.threadsEnvironment : traits.threadsEnvironment;
  const environment = parallelEnvironment ?? written?.name ?? (count > 1 ? usual : null);
  if (environment !== null && !environment) throw noEnvironment();
  // A script's range of slots stays for as long as the request only repeats it.
  const isRequested = environment !== null && (environment !== written?.name || count !== written.slots);
  return { environment, count, cpusPerTask, isRequested };
}

function isSpread({ environment, count }: Slots, traits: Traits): boolean {
  return environment !== null && count > 1 && !isOneHost(environment, traits);
}

/** What to ask of one resource, which may count for each slot. */
function memoryShare(
  { memoryMb, memoryPerCpuMb }: Resources,
  slots: Slots,
  traits: Traits,
  { isPerSlot }: Complex,
): number {
  if (memoryPerCpuMb) return memoryPerCpuMb * (isPerSlot ? 1 : slots.count);
  if (isPerSlot && isSpread(slots, traits))
    throw cannotExpress(
      LABEL,
      `memory per host in the parallel environment ${slots.environment}, which may spread a job over hosts`,
      'Ask for memory per slot instead.',
      'memoryMb',
    );
  return Math.ceil(memoryMb! / (isPerSlot ? slots.count : 1));
}

/** A lower limit in the script is raised too, as it would kill the job whatever the job has reserved. */
function memoryRequest(resources: Resources, slots: Slots, written: Settings, traits: Traits): string[] {
  if (!resources.memoryMb && !resources.memoryPerCpuMb) return [];
  const usual = memoryComplex(traits).name;
  return [usual, ...MEMORY_LIMITS.filter((name) => name !== usual && written[name])].flatMap((name) => {
    const share = memoryShare(resources, slots, traits, complexNamed(name, traits));
    return name === usual || (megabytesOf(written[name]) ?? Infinity) < share ? `${name}=${share}M` : [];
  });
}

function gpuRequest({ gpus }: Resources, slots: Slots, written: Settings, traits: Traits): string[] {
  if (gpus === undefined) return [];
  const complex = gpuComplex(traits);
  if (gpus === 0)
    return Object.keys(written)
      .filter((name) => name === complex?.name || GPU_NAMES.includes(name))
      .map((name) => `${name}=0`);
  if (!complex)
    throw problem(
      'invalid',
      'Jobdeck found no resource for GPUs on this cluster.',
      'Name it in the cluster’s settings; `qconf -sc` lists the resources.',
      'gpus',
    );
  const share = complex.isPerSlot ? gpus / slots.count : gpus;
  if (Number.isInteger(share)) return [`${complex.name}=${share}`];
  throw cannotExpress(
    LABEL,
    `${gpus} GPUs for ${slots.count} slots, as this cluster counts ${complex.name} per slot`,
    'Ask for a multiple of the slots, or write the site’s own request under the qsub options.',
    'gpus',
  );
}

/** As flags, these beat the script's directives; -l does so resource by resource. */
export function resourceFlags(
  resources: Resources,
  slots: Slots,
  written: Settings,
  traits: Traits,
): string[][] {
  const { queue, account, walltimeSeconds, constraint, reservation, nice, mail } = resources;
  const requests = [
    ...(walltimeSeconds ? [`h_rt=${walltimeSeconds}`] : []),
    ...memoryRequest(resources, slots, written, traits),
    ...gpuRequest(resources, slots, written, traits),
    ...(constraint ? [constraint] : []),
  ];
  return [
    queue && ['-q', queue],
    account && ['-P', account],
    slots.isRequested && ['-pe', slots.environment!, `${slots.count}`],
    requests.length > 0 && ['-l', requests.join()],
    reservation && ['-ar', reservation],
    nice && ['-p', `-${nice}`],
    mail && ['-M', mail],
    mail && ['-m', 'ea'],
  ].filter((flag) => Array.isArray(flag));
}
