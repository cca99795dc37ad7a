import { z } from 'zod';
import { returns } from './call.ts';

export const supportContract = {
  /** Versions, the clusters' health and the end of the log, with secrets removed. */
  diagnostics: returns<string>()({}),
  logPageError: returns<null>()({ text: z.string() }),
};
