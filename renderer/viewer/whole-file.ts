import { formatBytes } from '../../shared/format/size.ts';
import { problem } from '../../shared/model/failure.ts';
import { api } from '../engine/engine-store.ts';
import type { FilePlace } from './file-kinds.ts';

const MAX_BYTES = 30 * 1024 * 1024;
/** Small enough for a poll not to wait long behind it. A multiple of 3, so that the pieces' base64 can be joined. */
const PIECE_BYTES = 384 * 1024;

/** As base64. */
export async function readWhole(file: FilePlace, signal: AbortSignal): Promise<string> {
  let content = '';
  for (let offset = 0, firstSize: number | undefined; ; offset += PIECE_BYTES) {
    signal.throwIfAborted();
    const { notice, base64, end, size } = await api.readFile({ ...file, offset, bytes: PIECE_BYTES });
    if (notice !== null) throw problem('not-found', notice, 'Read the folder again.');
    if (size > MAX_BYTES)
      throw problem(
        'invalid',
        `It has ${formatBytes(size)}, and Jobdeck shows at most ${formatBytes(MAX_BYTES)}.`,
        'Download it.',
      );
    if (size !== (firstSize ??= size) || end !== Math.min(size, offset + PIECE_BYTES))
      throw problem('storage', 'The file changed while it was read.', 'Open it again once it is complete.');
    content += base64;
    if (end === size) return content;
  }
}
