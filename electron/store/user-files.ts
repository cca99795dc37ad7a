import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { messageOf, problem } from '../../shared/model/failure.ts';

/** Reads one byte past `limit` at most, so that a huge file is refused without being read. `kind` is such as `script`. */
export function readUserFile(path: string, limit: number, kind: string): Promise<Buffer> {
  return buffer(createReadStream(path, { end: limit })).catch((error: unknown) => {
    throw problem(
      'invalid',
      `${path} could not be read: ${messageOf(error)}`,
      `Name a ${kind} file that you may read.`,
    );
  });
}
