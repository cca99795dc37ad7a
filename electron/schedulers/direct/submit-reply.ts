import { complaint, type Output } from '../../../shared/format/shell.ts';
import type { SubmitOutcome } from '../../../shared/model/scheduler-status.ts';

export function readSubmitReply(reply: Output): SubmitOutcome {
  const pid = /^\d+$/m.exec(reply.stdout)?.[0];
  return reply.status === 0 && pid
    ? { kind: 'accepted', schedulerId: pid, server: null }
    : { kind: 'unclear', reason: complaint(reply), transient: false };
}
