import { type ResourceField, type Resources, resourcesSchema } from '../../../shared/model/request.ts';
import type { Directive, ScriptReading } from '../../../shared/model/script-reading.ts';
import { directiveLines } from '../directives.ts';
import { type Misspelling, withMisspelt } from '../ignored-lines.ts';
import { type Influence, setBy } from '../set-by.ts';
import {
  environmentIn,
  hardRequests,
  isWish,
  lastValue,
  type Option,
  optionText,
  PREFIX,
  readOptions,
  valuesOf,
} from './directives.ts';
import { GPU_NAMES, isOneHost, MEMORY_NAMES } from './site.ts';
import { megabytesOf, requestsIn, secondsOf } from './values.ts';

const FIELD_OF: Partial<Record<string, ResourceField>> = {
  '-q': 'queue',
  '-P': 'account',
  '-pe': 'parallelEnvironment',
  '-ar': 'reservation',
  '-p': 'nice',
  '-M': 'mail',
};
/** Jobdeck does as these say on any cluster. */
const IMPLIED = /^-(N .*|wd .*|cwd|S \S*\/bash)$/;

const MISSPELT: Misspelling[] = [
  [/^\s+#\$\s*-/, 'it is indented'],
  [/^#\s+\$\s+-[A-Za-z]/, 'it has a space after the #'],
];

/** With the names of the -l requests that it read. */
function resourcesIn(options: Option[]): { resources: Resources; read: (string | undefined)[] } {
  const requests = hardRequests(options);
  const memory = MEMORY_NAMES.find((name) => requests[name]);
  const gpu = GPU_NAMES.find((name) => requests[name]);
  const environment = environmentIn(options);
  const written: Partial<Record<ResourceField, unknown>> = {
    queue: valuesOf(options, '-q').join(),
    account: lastValue(options, '-P'),
    walltimeSeconds: secondsOf(requests.h_rt),
    memoryPerCpuMb: memory && megabytesOf(requests[memory]),
    gpus: gpu && Number(requests[gpu]),
    parallelEnvironment: environment?.name,
    ...(environment && { [isOneHost(environment.name) ? 'cpus' : 'tasks']: environment.slots }),
    reservation: lastValue(options, '-ar'),
    nice: -Number(lastValue(options, '-p')),
    // Without -m, no mail is sent.
    mail: /[ea]/.test(valuesOf(options, '-m').join()) && lastValue(options, '-M'),
  };
  const resources: Resources = Object.fromEntries(
    Object.entries(written).filter(
      ([field, value]) => value && resourcesSchema.safeParse({ [field]: value }).success,
    ),
  );
  const { walltimeSeconds, memoryPerCpuMb, gpus } = resources;
  return {
    resources,
    read: [walltimeSeconds && 'h_rt', memoryPerCpuMb && memory, gpus && gpu].filter((name) => name !== 0),
  };
}

function fieldsOfRequest(name: string): ResourceField[] {
  if (name === 'h_rt' || name === 's_rt') return ['walltimeSeconds'];
  if (MEMORY_NAMES.includes(name)) return ['memoryPerCpuMb'];
  return GPU_NAMES.includes(name) ? ['gpus'] : [];
}

function influenceOf(option: Option): Influence {
  const { name, values } = option;
  const fields = name === '-l' ? Object.keys(requestsIn(values.join())).flatMap(fieldsOfRequest) : [];
  // Without -m, -M sends no mail.
  const field = name === '-a' ? 'startAt' : name !== '-M' && FIELD_OF[name];
  return [optionText(option), isWish(option) ? [] : [...new Set(field ? [field] : fields)]];
}

export function readScript(script: string): ScriptReading | null {
  const options = readOptions(script);
  const { resources, read } = resourcesIn(options);
  const unmappedOf = (option: Option): string[] => {
    if (option.name === '-l' && !isWish(option))
      return option.values
        .flatMap((list) => list.split(','))
        .filter((request) => Object.keys(requestsIn(request)).some((name) => !read.includes(name)))
        .map((request) => `-l ${request}`);
    const field = option.name === '-m' ? 'mail' : FIELD_OF[option.name];
    const text = optionText(option);
    return IMPLIED.test(text) || (field && resources[field] && !isWish(option)) ? [] : [text];
  };
  const byLine = Map.groupBy(options, ({ line }) => line);
  // A comment such as `#$(old command)` does not make it a script for Grid Engine.
  const written = directiveLines(script, PREFIX)
    .filter(({ words }) => words[0]?.startsWith('-'))
    .map(({ line }): Directive => ({
      line,
      unmapped: byLine.get(line)?.flatMap(unmappedOf) ?? [],
      ignoredBecause: null,
    }));
  const directives = withMisspelt(written, script, MISSPELT);
  if (directives.length === 0) return null;
  const name = lastValue(options, '-N');
  const workdir = lastValue(options, '-wd')?.replace(/^\$HOME(?=\/|$)/, '~');
  return {
    ...(name && { name }),
    ...(workdir && { workdir }),
    resources,
    ...setBy(resources, options.map(influenceOf)),
    directives,
  };
}
