import { tokenOf } from '../../shared/model/scheduler-status.ts';

/** The token as it is put on a job, in whichever field the scheduler keeps. */
export function tokenLabel(token: string): string {
  return `jobdeck:${token}`;
}

/** Also finds it after `jobdeck=`, `jobdeck.` or `jobdeck_`, for fields that may not hold a colon. */
export function tokenIn(text: string): string | null {
  return /\bjobdeck[:=._]([0-9a-f]{16}-\d+)/i.exec(text)?.[1] ?? null;
}

/** The wrapper's path names its job's key and its submission's number, so it serves where no field is free for the token. */
export function tokenInPath(text: string): string | null {
  const [, key, number] = /\/jobs\/([0-9a-f]{16})\/submission-(\d+)\/wrapper\.sh\b/.exec(text) ?? [];
  return key ? tokenOf(key, Number(number)) : null;
}
