// Reads what `bjobs -UF` and `bhist -l` print: for each job a header, then dated events and a few tables.
import { parseMegabytes } from '../../../shared/format/size.ts';
import { type Limits, limitsIn } from './limits.ts';
import { readStamp, STAMP } from './values.ts';

export interface JobEvent {
  at: number;
  text: string;
}

export interface JobRecord {
  id: string;
  index: number | null;
  name: string | null;
  /** What follows the user's name: `Project <p>, Status <RUN>, …`. */
  header: string;
  submitted: JobEvent;
  /** Those after the submission, in order. */
  events: JobEvent[];
  /** Why it is pending or suspended. */
  reasons: string[];
  limits: Limits;
  peakMemoryMb: number | null;
}

const HEADER = /^Job (?:Id )?<(\d+)(?:\[(\d+)\])?>,(?: Job Name <(.*?)>,)? User <[^<>]*>, (Project <.*)$/m;

/** The value of `Label <value>`, which may itself hold a `>`. */
export function fieldIn(text: string, label: string): string | null {
  return new RegExp(`(?:^|, )${label} <(.*?)>(?=, [A-Za-z\\d]|[;.,]?\\s*$)`).exec(text)?.[1] ?? null;
}

function eventIn(line: string, thisYear: number): JobEvent[] {
  const at = readStamp(line, thisYear);
  return at === null ? [] : [{ at, text: line.replace(STAMP, '').replace(/^:\s*(\[\d+\],? )?/, '') }];
}

export function reasonsIn(text: string): string[] {
  const lines = /^ *(?:PENDING|SUSPENDING) REASONS:\n((?:.+\n?)*)/m.exec(text)?.[1]?.split('\n') ?? [];
  const end = lines.findIndex((line) => /^[A-Z ]+:?$/.test(line) || STAMP.test(line));
  return lines
    .slice(0, end < 0 ? undefined : end)
    .map((line) => line.trim().replace(/[;.]$/, ''))
    .filter(Boolean);
}

function readRecord(block: string, thisYear: number): JobRecord | null {
  const [, id, index, name, header = ''] = HEADER.exec(block) ?? [];
  const all = block.split('\n').flatMap((line) => eventIn(line, thisYear));
  const [submitted, ...others] = all.filter(({ text }) => text.startsWith('Submitted from'));
  // A second submission is that of a job whose header was lost.
  if (!id || !submitted || others.length > 0) return null;
  const [, peak, unit] = /MAX MEM: ([\d.]+) ([KMGT])bytes/.exec(block) ?? [];
  return {
    id,
    index: index ? Number(index) : null,
    name: (index ? name?.replace(/\[[^[]*$/, '') : name) || null,
    header,
    submitted,
    events: all.filter((event) => event !== submitted),
    reasons: reasonsIn(block),
    limits: limitsIn(block),
    peakMemoryMb: parseMegabytes(`${peak}${unit}`),
  };
}

/** One text for each job. bhist breaks long lines anywhere, and indents the rest by 21 spaces. */
export function blocksIn(text: string): string[] {
  return text
    .replace(/\n {21}/g, '')
    .split(/^-{70,}$|^(?=Job (?:Id )?<\d)/m)
    .filter((block) => /Job (Id )?<\d[^>]*>,|Submitted from/.test(block));
}

export function readRecords(text: string, thisYear: number): { records: JobRecord[]; unreadable: string[] } {
  const records: JobRecord[] = [];
  const unreadable: string[] = [];
  for (const block of blocksIn(text)) {
    const record = readRecord(block, thisYear);
    if (record) records.push(record);
    else unreadable.push(block.trim().split('\n')[0]!);
  }
  return { records, unreadable };
}

/** Slots by host, from `<a> <a> <b>`, `<2*a> <b>` or `2*a:b`. */
export function slotsByHost(list: string): Map<string, number> {
  const slots = new Map<string, number>();
  for (const [, count = 1, host = ''] of list.matchAll(/(?:(\d+)\*)?([^\s<>:*]+)/g))
    slots.set(host, (slots.get(host) ?? 0) + Number(count));
  return slots;
}
