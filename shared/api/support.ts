import { z } from 'zod';
import { returns } from './call.ts';

/** With `no-feed` and `off`, nothing was asked. `url` is null unless the release's page is on the feed's own site. */
export type UpdateStatus =
  | { state: 'no-feed' | 'off'; installed: string }
  | {
      state: 'current' | 'available';
      installed: string;
      latest: string;
      url: string | null;
      checkedAt: string;
    };

export const supportContract = {
  /** Versions, the clusters' health and the end of the log, with secrets removed. */
  diagnostics: returns<string>()({}),
  logPageError: returns<null>()({ text: z.string() }),
  /** The feed's answer stands for a day. So does its failure, unless the user asks to `retry`. */
  checkForUpdate: returns<UpdateStatus>()({ retry: z.boolean().default(false) }),
};
