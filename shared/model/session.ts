// An interactive session is a job that is there to be connected to.
import { z } from 'zod';
import { singleLine } from './value-schemas.ts';

export const SECRET_PLACEHOLDER = '{secret}';

/** Part of a request, so fields may be added but never changed. */
export const sessionSchema = z.strictObject({
  /** What Connect opens in the browser, such as `/lab?token={secret}`. Without one it opens a shell in the job. */
  path: singleLine.regex(/^\/(?![/\\])\S*$/, 'must start with one / and hold no space').optional(),
  /** For a server with a sign-in form at `path`: the field in which the secret is posted. */
  passwordField: singleLine.optional(),
  /** Is looked for before the job is queued. */
  program: singleLine.optional(),
  /** A conda environment's name or folder, or a virtualenv's folder. */
  activate: singleLine.optional(),
});

export type Session = z.output<typeof sessionSchema>;

export interface SessionStatus {
  opens: 'browser' | 'shell';
  /** It is running, and its server answers. */
  isReady: boolean;
}

export function describeSession({ path }: Session): string {
  const opens = path ? 'the server that listens on $JOBDECK_SESSION_PORT' : 'a shell in it';
  return `This is a session. Connect opens ${opens}.`;
}
