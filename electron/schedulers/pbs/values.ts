// The notations for ids, times and sizes.

const SIZE_UNITS = ['', 'k', 'm', 'g', 't', 'p'];

/** `22[3].server` is task 3 of `22[].server`. A site may leave the server's name out. */
export function splitId(id: string): { schedulerId: string; index: number | null } | null {
  const match = /^\d+(?:\[(\d*)\])?(?:\.[\w.-]+)?$/.exec(id);
  return match && { schedulerId: id.replace(/\[\d+\]/, '[]'), index: match[1] ? Number(match[1]) : null };
}

export function taskIdOf(schedulerId: string, tasks: string | number): string {
  return schedulerId.replace(/^(\d+)(\[\])?/, `$1[${tasks}]`);
}

export function isArrayId(schedulerId: string): boolean {
  return schedulerId.includes('[]');
}

/** `Fri Dec 25 15:59:41 2026`, as printed under TZ=UTC. */
export function timeOf(text = ''): number | null {
  return /^\w{3} \w{3} +\d+ [\d:]{8} \d{4}$/.test(text) ? Date.parse(`${text} UTC`) || null : null;
}

/** `[[[D:]H:]M:]S`: a bare number is seconds. */
export function secondsOf(text = ''): number | null {
  if (!/^\d+(:\d+){0,3}(\.\d+)?$/.test(text)) return null;
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = text.split(':').map(Number).toReversed();
  return Math.round(((days * 24 + hours) * 60 + minutes) * 60 + seconds);
}

/** OpenPBS takes no days. */
export function formatWalltime(seconds: number): string {
  return [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60]
    .map((amount) => String(amount).padStart(2, '0'))
    .join(':');
}

/** A bare number is bytes, and `w` counts words of eight. */
export function megabytesOf(text = ''): number | null {
  const [, amount, unit = '', kind] = /^(\d+)([kmgtp]?)([bw]?)$/.exec(text.toLowerCase()) ?? [];
  if (!amount) return null;
  return Math.ceil(Number(amount) * (kind === 'w' ? 8 : 1) * 1024 ** (SIZE_UNITS.indexOf(unit) - 2));
}

export function numberOf(text = ''): number | null {
  return /^-?\d+$/.test(text) ? Number(text) : null;
}

/** Either half of `queue@server` may be missing. */
export function splitDestination(text = ''): { queue: string | null; server: string | null } {
  const [queue, server] = text.split('@');
  return { queue: queue || null, server: server || null };
}
