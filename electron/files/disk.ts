// Runs the commands of this folder, few at a time.
import PQueue from 'p-queue';
import { type Command, commandLine, withoutComments } from '../../shared/format/shell.ts';
import { type JobdeckError, problem } from '../../shared/model/failure.ts';
import type { RawOutput } from '../connection/remote-shell.ts';
import type { FileLink } from '../transfer/carrier.ts';
import { succeeded } from '../transfer/cluster-side.ts';

/** A link carries eight at once and transfers take four, so one place is always left for polls. */
const MAX_REQUESTS = 3;

/** The exit statuses with which the .sh files here refuse. Programs' own are lower. */
export const REFUSED = { missing: 90, taken: 91, closed: 92, changed: 93, home: 94, damaged: 95 };

/** A listing has this character in place of bytes that are not UTF-8. */
export function adviceOnMissing(path: string): string {
  return path.includes('\uFFFD')
    ? 'Its real name is probably not UTF-8, which Jobdeck cannot use. Rename it in a terminal.'
    : 'Check the path.';
}

/** The files of one cluster. */
export class Disk {
  readonly link: FileLink;
  /** For messages. */
  readonly place: string;
  readonly #requests = new PQueue({ concurrency: MAX_REQUESTS });
  readonly #slowRequests = new PQueue({ concurrency: 1 });

  constructor(link: FileLink, place: string) {
    this.link = link;
    this.place = place;
  }

  run(command: Command): Promise<RawOutput> {
    return this.#requests.add(() => this.link.run(command));
  }

  /** For what may take minutes, and must not keep a file from being opened meanwhile. */
  runSlow(command: Command): Promise<RawOutput> {
    return this.#slowRequests.add(() => this.run(command));
  }

  checked(output: RawOutput): RawOutput {
    return succeeded(this.place, output);
  }

  missing(what: string): JobdeckError {
    return problem('not-found', `There is no ${what} on ${this.place}.`, adviceOnMissing(what), 'path');
  }
}

/** A script that calls one of these shell functions. */
export function calling(functions: string, ...words: (string | number)[]): string {
  return withoutComments(functions) + commandLine(words);
}
