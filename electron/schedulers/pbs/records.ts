// `qstat -f` and `pbsnodes` print a heading, indented `name = value` lines and an empty line.
// Their JSON and XML forms are not used: both are malformed for some job names and variables.
import { fillShell } from '../shell-template.ts';
import trimTemplate from './trim.sh?raw';

export type Attributes = Partial<Record<string, string>>;

export interface QstatRecord {
  name: string;
  /** By lower-case name, as the dialects differ in their capitals. */
  attributes: Attributes;
  /** False if the text ends within it. */
  isWhole: boolean;
}

// oxfmt-ignore
const JOB_ATTRIBUTES = [
  'job_name', 'job_owner', 'job_state', 'substate', 'queue', 'account_name', 'project', 'comment', 'sched_hint',
  'ctime', 'mtime', 'stime', 'start_time', 'obittime', 'comp_time', 'execution_time', 'estimated.start_time',
  'exit_status', 'stageout_status', 'stagein', 'exec_host', 'hold_types', 'depend', 'output_path', 'error_path',
  'join_path', 'keep_files', 'array_index', 'array_indices_remaining', 'array_indices_submitted', 'max_run_subjobs',
  'resources_used.(cput|mem|walltime)', 'resource_list.(walltime|ncpus|ngpus|mem|nodect|nodes|procs)',
];

/** Defines `jd_trim`, which keeps only these attributes of `qstat -f`, and none of the user's secrets. */
export const TRIM = fillShell(trimTemplate, { attributes: JOB_ATTRIBUTES.join('|') });

/** `heading` captures an entry's name. Lines of other programs are passed over. */
export function entriesIn(text: string, heading: RegExp): QstatRecord[] {
  const entries: QstatRecord[] = [];
  // Without its option for wide output, qstat breaks a long value with a newline and a tab.
  for (const line of text.replaceAll('\n\t', '').split('\n')) {
    const name = heading.exec(line)?.[1];
    const [, key, value = ''] = /^ +([\w.-]+) = (.*)$/s.exec(line) ?? [];
    const last = entries.at(-1);
    if (name !== undefined) entries.push({ name, attributes: {}, isWhole: true });
    else if (key && last) last.attributes[key.toLowerCase()] = value.trimEnd();
  }
  if (entries.length > 0 && !/\n\n/.test(text.slice(text.lastIndexOf(' = '))))
    entries.at(-1)!.isWhole = false;
  return entries;
}

/** One reply may hold entries of several kinds. */
export function entriesOf(kind: 'Job Id' | 'Queue' | 'Server', text: string): QstatRecord[] {
  return entriesIn(text, /^((?:Job Id|Queue|Server): .*)$/)
    .filter(({ name }) => name.startsWith(kind))
    .map((entry) => ({ ...entry, name: entry.name.slice(kind.length + 2).trim() }));
}

export function variableOf({ variable_list: list = '' }: Attributes, name: string): string | null {
  return new RegExp(`(?:^|,)${name}=((?:[^,\\\\]|\\\\.)*)`).exec(list)?.[1]?.replace(/\\(.)/g, '$1') ?? null;
}
