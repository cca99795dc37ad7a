import { nonEmptyLines, type Query } from '../../../shared/format/shell.ts';
import type { Installation } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import { COMMON_FOLDER, PLAIN_OUTPUT, sectionOf } from './commands.ts';
import { optionText, readOptions } from './directives.ts';
import template from './probe.sh?raw';
import { GPU_NAMES, MEMORY_NAMES, type Traits } from './site.ts';
import { settingsIn } from './values.ts';

const MAX_ENVIRONMENTS = 50;

function resourceTraits(complexes: string): Traits {
  const consumable = settingsIn(complexes);
  const firstOf = (names: string[]): string | undefined =>
    names.find((name) => (consumable[name] ?? 'NO') !== 'NO');
  return {
    memoryResource: firstOf(MEMORY_NAMES) ?? 'h_vmem',
    gpuResource: firstOf(GPU_NAMES) ?? GPU_NAMES.find((name) => consumable[name]) ?? '',
    perJobResources: Object.keys(consumable)
      .filter((name) => /JOB|HOST/.test(consumable[name]!))
      .join(' '),
  };
}

function environmentTraits(environments: string): Traits {
  const rules = settingsIn(environments);
  const ruledBy = (rule: RegExp): string[] => Object.keys(rules).filter((name) => rule.test(rules[name]!));
  const best = (names: string[], usual: RegExp): string =>
    names.find((name) => usual.test(name)) ?? names[0] ?? '';
  const oneHost = ruledBy(/pe_slots/);
  return {
    oneHostEnvironments: oneHost.join(' '),
    threadsEnvironment: best(oneHost, /^(smp|threads?|threaded|omp|openmp|shared(mem)?)$/),
    // Stock installations have `make`, which is for qmake.
    mpiEnvironment: best(
      ruledBy(/fill_up|round_robin/).filter((name) => name !== 'make'),
      /^(mpi|orte|openmpi)$/,
    ),
  };
}

/** Only what the master answered, so that a login during an outage keeps what was known. */
function traitsIn(stdout: string): Traits {
  const home = sectionOf(stdout, 'home').trim();
  const { max_aj_tasks, jsv_url, execd_spool_dir } = settingsIn(sectionOf(stdout, 'configuration'));
  if (!max_aj_tasks) return { home };
  // A site that sets or verifies -A may charge by it.
  const usesAccounts =
    !/^none$/i.test(jsv_url ?? 'none') || /(^|\s)-(A|jsv)\s/.test(sectionOf(stdout, 'defaults'));
  return {
    home,
    defaultLogOptions: readOptions('', sectionOf(stdout, 'defaults'))
      .filter(({ name }) => /^-[oej]$/.test(name))
      .map(optionText)
      .join(' '),
    maxArrayTasks: max_aj_tasks,
    spoolFolder: execd_spool_dir ?? '',
    tokenInAccount: usesAccounts ? 'no' : 'yes',
    ...resourceTraits(sectionOf(stdout, 'complexes')),
    ...environmentTraits(sectionOf(stdout, 'environments')),
  };
}

export function probe(): Query<Installation | null> {
  return {
    purpose: 'Look for Grid Engine',
    script: fillShell(template, {
      environment: PLAIN_OUTPUT,
      commonFolder: COMMON_FOLDER,
      maxEnvironments: MAX_ENVIRONMENTS,
    }),
    parse: ({ stdout }) => {
      const version = /^(?:[A-Z]{0,2}GE|OGS\/GE|OCS|GCS) (\d\S*)/.exec(nonEmptyLines(stdout)[0] ?? '')?.[1];
      return version ? { version, traits: traitsIn(stdout) } : null;
    },
  };
}
