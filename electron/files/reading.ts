// Reads any file with the functions that read logs.
import { type LogPart, MAX_CHUNK_BYTES } from '../../shared/api/logs.ts';
import { problem } from '../../shared/model/failure.ts';
import { type Opener, readPart, withPlainFile } from '../logs/log-reader.ts';
import type { Disk } from './disk.ts';

export function openerOf(disk: Disk, path: string): Opener {
  return (request) => withPlainFile(disk, path, request);
}

export function readFile(disk: Disk, path: string, offset: number, bytes: number): Promise<LogPart> {
  return readPart(openerOf(disk, path), 'Read a file', offset, bytes);
}

/** At most so many of its first bytes, and its whole size. */
export async function readStart(
  disk: Disk,
  path: string,
  most: number,
): Promise<{ bytes: Buffer; size: number }> {
  const chunks: Buffer[] = [];
  for (let offset = 0; ;) {
    const wanted = Math.min(MAX_CHUNK_BYTES, most - offset);
    const { notice, base64, start, end, size } = await readFile(disk, path, offset, wanted);
    if (notice !== null) throw problem('not-found', notice, 'Check the path and its permissions.', 'path');
    if (start !== offset) throw problem('storage', `${path} was cut short while it was read.`, 'Try again.');
    chunks.push(Buffer.from(base64, 'base64'));
    if (end === start || end >= Math.min(most, size)) return { bytes: Buffer.concat(chunks), size };
    offset = end;
  }
}
