import { problem } from './failure.ts';
import { MAX_SCRIPT_BYTES } from './request.ts';
import { formatBytes } from '../format/size.ts';

export function refuseLargeScript(bytes: number): void {
  if (bytes <= MAX_SCRIPT_BYTES) return;
  throw problem(
    'invalid',
    `The script is larger than the limit of ${formatBytes(MAX_SCRIPT_BYTES)}.`,
    'Check that this is the job script, and keep data in files of its own.',
    'script',
  );
}

/** A byte-order mark is kept, so that the checks can tell of it. */
export function decodeScript(bytes: Uint8Array, fileName: string): string {
  refuseLargeScript(bytes.length);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw problem(
      'invalid',
      `${fileName} is not UTF-8 text.`,
      'Save it with the encoding UTF-8 and try again.',
      'script',
    );
  }
}

/** A lone CR inside an otherwise Unix file is the script's own business, such as a progress bar. */
export function withUnixLineEndings(script: string): string {
  return script.replace(script.includes('\n') ? /(?<!\r)\r+\n/g : /\r/g, '\n');
}

/** Without a byte-order mark or Windows line endings, which change nothing about what runs. */
export function plainScript(script: string): string {
  return withUnixLineEndings(script.replace(/^\uFEFF+/, ''));
}
