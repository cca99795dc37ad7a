import type { ReadPart } from '../../shared/api/logs.ts';

const BYTES_PER_STEP_BACK = 64 * 1024;
const NEWLINE = 0x0a;

export async function startOfLastLines(read: ReadPart, count: number): Promise<number> {
  const { size } = await read({ offset: -1, bytes: 1 });
  let wanted = count;
  // The last byte ends a line, whatever it is.
  for (let end = size - 1; end > 0 && wanted > 0; end -= BYTES_PER_STEP_BACK) {
    const offset = Math.max(0, end - BYTES_PER_STEP_BACK);
    const { base64, start } = await read({ offset, bytes: end - offset });
    const at = Buffer.from(base64, 'base64').findLastIndex((byte) => byte === NEWLINE && --wanted === 0);
    if (at >= 0) return start + at + 1;
  }
  return count === 0 ? size : 0;
}
