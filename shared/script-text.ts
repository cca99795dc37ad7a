import { problem } from './failure.ts';
import { MAX_SCRIPT_BYTES } from './request.ts';
import { formatBytes } from './size.ts';

export function refuseLargeScript(bytes: number): void {
  if (bytes <= MAX_SCRIPT_BYTES) return;
  throw problem(
    'invalid',
    `The script is larger than the limit of ${formatBytes(MAX_SCRIPT_BYTES)}.`,
    'Check that this is the job script, and keep data in files of its own.',
    'script',
  );
}

export function decodeScript(bytes: Uint8Array, fileName: string): string {
  refuseLargeScript(bytes.length);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw problem(
      'invalid',
      `${fileName} is not UTF-8 text.`,
      'Save it with the encoding UTF-8 and try again.',
      'script',
    );
  }
}
