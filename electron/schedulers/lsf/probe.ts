import type { Query } from '../../../shared/shell.ts';
import type { Installation } from '../scheduler.ts';
import type { Dialect } from './dialect.ts';

/** `bjobs -V` names the product without asking a daemon. */
function script({ isIbm }: Dialect): string {
  return [
    'command -v bjobs >/dev/null || exit 0',
    'banner=$(bjobs -V 2>&1)',
    `case $banner in ${isIbm ? '*Spectrum\\ LSF* | *Platform\\ LSF*' : '*[Oo]pen[Ll]ava* | *[Vv]olclava*'}) echo "$banner" ;; *) exit 0 ;; esac`,
    'settings=${LSF_ENVDIR:-/etc}/lsf.conf',
    `grep -E '^ *(LSF_UNIT_FOR_LIMITS|LSB_JOB_MEMLIMIT|LSB_MEMLIMIT_ENFORCE) *=' "$settings"`,
    `LSB_NTRIES=1 bparams ${isIbm ? '-a' : '-l'} | grep -E 'MAX_JOB_ARRAY_SIZE|CLEAN_PERIOD|RESOURCE_RESERVE_PER'`,
    'echo "TZ=$TZ"',
    ...(isIbm
      ? []
      : [
          `shared=$(sed -n 's/^ *LSB_SHAREDIR *= *//p' "$settings" | tr -d '"')`,
          'command -v bhist >/dev/null && [ -r "$shared/logdir/lsb.events" ] && echo HISTORY=y',
        ]),
    'true',
  ].join('\n');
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
