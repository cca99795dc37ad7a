// Reads what `df`, `quota`, `lfs quota` and `mmlsquota` print. `now` dates the times of grace.
import type { Gauge, Quota } from '../../shared/model/disk.ts';

const KB = 1024;
const GRACE_SECONDS: Record<string, number> = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1 };

/** Seconds since 1970, a time such as `6d23h` or `2 days`, or a word that says that it has passed. */
function graceEnd(text: string, now: number): number | null {
  if (/^\d+$/.test(text)) return Number(text) * 1000 || null;
  if (/^(none|expired)$/.test(text)) return now;
  const parts = [...text.matchAll(/(\d+) ?([wdhms])/g)];
  const seconds = parts.reduce((sum, [, count, unit]) => sum + Number(count) * GRACE_SECONDS[unit!]!, 0);
  return parts.length > 0 ? now + seconds * 1000 : null;
}

/** From the columns of use, soft limit, hard limit and grace. Null if they are not that. */
function gaugeOf(columns: string[], scale: number, now: number): Gauge | null {
  const [used = NaN, soft, hard] = columns
    .slice(0, 3)
    .map((text) => Number(/^\[?(\d+)\]?\*?\]?$/.exec(text)?.[1]) * scale);
  if ([used, soft, hard].some((value) => !Number.isFinite(value))) return null;
  const ends = soft && used > soft ? graceEnd(columns[3] ?? '', now) : null;
  return {
    used,
    softLimit: soft || null,
    hardLimit: hard || null,
    graceEndsAt: ends === null ? null : new Date(ends).toISOString(),
  };
}

const OWNERS: Record<string, Quota['owner']> = { u: 'user', g: 'group', p: 'project', f: 'project' };

export interface NumberedQuota extends Quota {
  /** The user's, group's or project's number. */
  id: string;
}

/** `quota -wp` and `lfs quota` print the same table. A long path may have a line to itself. */
export function tablesIn(text: string, source: 'quota' | 'lustre', now: number): NumberedQuota[] {
  return text.split(/^\s*Disk quotas for /m).flatMap((table) => {
    const [, kind, name, id] = /^([ugp])\w+ (.*?) \(\w+ (\d+)\)/.exec(table) ?? [];
    const row = /((?:\s+\[?\d+\S*){3}\s+\S+){2}[ \t]*$/m.exec(table)?.[0].trim().split(/\s+/) ?? [];
    const bytes = gaugeOf(row.slice(0, 4), KB, now);
    if (!kind || !bytes) return [];
    return {
      id: id!,
      owner: OWNERS[kind]!,
      name: kind === 'u' ? null : name!,
      source,
      bytes,
      files: gaugeOf(row.slice(4), 1, now),
      isInexact: row.some((column) => column.startsWith('[')),
    };
  });
}

/** `mmlsquota -Y` names its columns in a header, and may give a row for each fileset. */
export function gpfsQuotasIn(text: string, fileset: string | null, now: number): Quota[] {
  let header: string[] = [];
  return text.split('\n').flatMap((line): Quota[] => {
    const fields = line.split(':');
    if (fields[2] === 'HEADER') header = fields.map((name) => name.toLowerCase());
    const field = (name: string): string => fields[header.indexOf(name)] ?? '';
    const gauge = (kind: 'block' | 'files'): Gauge | null => {
      const [used, soft, hard, grace] = ['usage', 'quota', 'limit', 'grace'].map((it) => field(kind + it));
      // Here, unlike elsewhere, `none` says that no time of grace has begun.
      return gaugeOf([used!, soft!, hard!, grace === 'none' ? '' : grace!], kind === 'block' ? KB : 1, now);
    };
    const [owner, bytes] = [OWNERS[field('quotatype').charAt(0).toLowerCase()], gauge('block')];
    const within = owner === 'project' ? '' : field('filesetname');
    if (!owner || !bytes || (within && fileset && within !== fileset)) return [];
    const name = owner === 'user' ? within || null : field('name');
    return [{ owner, name, source: 'gpfs', bytes, files: gauge('files'), isInexact: false }];
  });
}

/** The last line of `df -P`. What is kept back for the administrator is no part of the limit. */
function dfGauge(text: string, scale: number): Gauge | null {
  const [, used, free] = /\s\d+\s+(\d+)\s+(\d+)\s+\d+%\s+\/.*\s*$/.exec(text) ?? [];
  const total = (Number(used) + Number(free)) * scale;
  return total > 0
    ? { used: Number(used) * scale, softLimit: null, hardLimit: total, graceEndsAt: null }
    : null;
}

export function dfIn(space: string, inodes: string): Quota | null {
  const bytes = dfGauge(space, KB);
  // Only Linux's `df -Pi` counts files alone.
  const files = /\bInodes\b/.test(inodes) ? dfGauge(inodes, 1) : null;
  return bytes && { owner: 'disk', name: null, source: 'df', bytes, files, isInexact: false };
}
