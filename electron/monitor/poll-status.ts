import type { Asker } from './pacing.ts';

/** What those who send commands to the scheduler may know of its polls. */
export interface PollStatus {
  /** The last poll on this connection was good. */
  readonly isFresh: boolean;
  /** A poll has been tried on this connection. */
  readonly hasPolled: boolean;
  /** On the monotonic clock. */
  readonly lastPollEnd: number;
  /** When the last good poll began, on the monotonic clock. */
  readonly goodPollStart: number;
  /** Whether a job may be sent to that server now. Null is the default server. */
  reaches(server: string | null): boolean;
  /** Whether that server has just shown which jobs its ids stand for, so that one may be cancelled or changed by its id. */
  confirmsIds(server: string | null): boolean;
  /** Asks for a poll before the regular one. Pacing decides when it comes. */
  askEarly(asker: Asker, delayMs?: number): void;
}
