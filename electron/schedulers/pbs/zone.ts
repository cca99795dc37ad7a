// A site's caching qstat prints times in the zone of the host that filled the cache, whatever TZ says.
import { problem } from '../../../shared/model/failure.ts';
import { timeOf } from './values.ts';

function offsetsIn(timeZone: string): (instant: number) => number {
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    return (instant) => {
      const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(instant)) ?? [];
      return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
    };
  } catch {
    throw problem(
      'invalid',
      `“${timeZone}” is not a time zone.`,
      'Write the zone of the qstat cache like America/Denver, in the cluster’s settings.',
    );
  }
}

/** The output of `qstat -f` in that zone, as it would be under TZ=UTC. */
export function inUtc(stdout: string, zone: string | undefined): string {
  if (!zone) return stdout;
  const offsetAt = offsetsIn(zone);
  return stdout.replace(/(?<= = ).{24}$/gm, (text) => {
    const shown = timeOf(text);
    if (shown === null) return text;
    // Twice, as the clocks may have changed between the two instants.
    const utc = new Date(shown - offsetAt(shown - offsetAt(shown))).toUTCString();
    return utc.replace(/^(\w+), (\d+) (\w+) (\d+) (\S+) GMT$/, '$1 $3 $2 $5 $4');
  });
}
