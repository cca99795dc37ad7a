import { id, returns } from './call.ts';

export interface SessionLink {
  /** Signs a browser in and leads on to `address`. It works once, and for a minute. */
  url: string;
  /** The session's server, on 127.0.0.1 of this computer. It stays until the session ends. */
  address: string;
}

export const sessionContract = {
  connectSession: returns<SessionLink>()({ id }),
};
