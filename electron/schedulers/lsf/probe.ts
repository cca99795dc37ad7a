import type { Query } from '../../../shared/format/shell.ts';
import type { Installation } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import type { Dialect } from './dialect.ts';
import historyTemplate from './probe-history.sh?raw';
import template from './probe.sh?raw';

function script({ isIbm }: Dialect): string {
  return fillShell(template, {
    products: isIbm ? '*Spectrum\\ LSF* | *Platform\\ LSF*' : '*[Oo]pen[Ll]ava* | *[Vv]olclava*',
    allParameters: isIbm ? '-a' : '-l',
    probeHistory: isIbm ? null : fillShell(historyTemplate),
  });
}

function traitsIn({ isIbm }: Dialect, stdout: string): Installation['traits'] {
  const setting = (name: string): string | undefined =>
    new RegExp(`^\\s*${name}[ \\t]*=[ \\t]*"?([^\\s"]+)`, 'm').exec(stdout)?.[1];
  const isOn = (name: string): boolean => /^y/i.test(setting(name) ?? '');
  const isPerSlot = isOn('RESOURCE_RESERVE_PER_(?:TASK|SLOT)');
  const periods = ['CLEAN_PERIOD', 'CLEAN_PERIOD_DONE'].map((name) => Number(setting(name))).filter(Boolean);
  const found = {
    memoryUnit:
      setting('LSF_UNIT_FOR_LIMITS')?.toUpperCase() ?? (/volclava/i.test(stdout) ? 'MB' : undefined),
    memoryReservedPer: isPerSlot ? 'slot' : 'job',
    memoryLimitPer: isIbm && isPerSlot && !isOn('LSB_JOB_MEMLIMIT') ? 'slot' : 'job',
    enforcesMemory: isOn(setting('LSB_JOB_MEMLIMIT') ? 'LSB_JOB_MEMLIMIT' : 'LSB_MEMLIMIT_ENFORCE')
      ? 'yes'
      : 'no',
    maxArraySize: /^\d+$/.exec(setting('MAX_JOB_ARRAY_SIZE') ?? '')?.[0],
    rememberedSeconds: periods.length > 0 ? String(Math.min(...periods)) : undefined,
    timeZone: setting('TZ'),
    history: isIbm ? undefined : isOn('HISTORY') ? 'yes' : 'no',
  };
  return Object.fromEntries(Object.entries(found).flatMap(([key, value]) => (value ? [[key, value]] : [])));
}

export function probe(dialect: Dialect): Query<Installation | null> {
  const banner = dialect.isIbm
    ? /(?:Spectrum|Platform) LSF\D*(\d+(?:\.\d+)+)/
    : /(?:openlava|volclava)\D*(\d+(?:\.\d+)+)/i;
  return {
    purpose: `Look for ${dialect.label}`,
    script: script(dialect),
    timeoutSeconds: 60,
    parse: ({ stdout }) => {
      const version = banner.exec(stdout)?.[1];
      return version ? { version, traits: traitsIn(dialect, stdout) } : null;
    },
  };
}
