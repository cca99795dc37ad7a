import { MAX_SCRIPT_BYTES } from '../../../shared/model/request.ts';
import { type Query, quote } from '../../../shared/format/shell.ts';
import type { Handle, Target } from '../scheduler.ts';
import { fillShell } from '../shell-template.ts';
import template from './fetch-script.sh?raw';

/** No command prints it, but where the nodes' spool is shared, a running job's copy can be read. */
export function fetchScript({ traits }: Target, { schedulerId }: Handle): Query<string | null> {
  return {
    purpose: 'Fetch a job’s script',
    script: fillShell(template, { spool: quote(traits.spoolFolder ?? ''), id: quote(schedulerId ?? '') }),
    maxBytes: 4 * MAX_SCRIPT_BYTES,
    parse: ({ stdout }) => stdout || null,
  };
}
