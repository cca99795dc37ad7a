import { readFile } from 'node:fs/promises';

const OPENSSH_MAGIC = 'openssh-key-v1\0';

/** The length-prefixed fields that SSH's binary formats are made of. */
export function fieldAt(bytes: Buffer, offset: number): { value: Buffer; end: number } {
  const end = offset + 4 + (bytes.length >= offset + 4 ? bytes.readUInt32BE(offset) : 0);
  return { value: bytes.subarray(offset + 4, end), end };
}

export function keyTypeOf(publicKey: Buffer): string {
  return fieldAt(publicKey, 0).value.toString('latin1');
}

export interface KeyFile {
  text: string;
  /** Known without the passphrase, from the key's own header or its .pub file. */
  publicKey: Buffer | null;
  cipher: string | null;
}

export async function readKeyFile(file: string): Promise<KeyFile> {
  const read = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');
  const text = await read(file);
  const bytes = Buffer.from(text.replace(/^-----.*/gm, ''), 'base64');
  if (bytes.toString('latin1', 0, OPENSSH_MAGIC.length) === OPENSSH_MAGIC) {
    const cipher = fieldAt(bytes, OPENSSH_MAGIC.length);
    const kdfOptions = fieldAt(bytes, fieldAt(bytes, cipher.end).end);
    return { text, publicKey: fieldAt(bytes, kdfOptions.end + 4).value, cipher: cipher.value.toString() };
  }
  const encoded = /^\S+ (AAAA\S+)/.exec((await read(`${file}.pub`)) || text)?.[1];
  return { text, publicKey: encoded ? Buffer.from(encoded, 'base64') : null, cipher: null };
}

export function isLocked({ text, cipher }: KeyFile): boolean {
  return cipher === null ? text.includes('ENCRYPTED') : cipher !== 'none';
}

/** When this certificate runs out; null for a plain key. */
export function certificateExpiry(bytes: Buffer): Date | null {
  const type = keyTypeOf(bytes);
  if (!type.includes('-cert-v01@')) return null;
  // See PROTOCOL.certkeys: type, nonce, the key's own fields, serial, kind, id, principals, then the two times.
  const keyFields =
    (type.startsWith('sk-') ? 1 : 0) + (type.includes('ed25519') ? 1 : type.includes('dss') ? 4 : 2);
  const skip = (offset: number, fields: number): number =>
    fields === 0 ? offset : skip(fieldAt(bytes, offset).end, fields - 1);
  const validBefore = skip(skip(0, 2 + keyFields) + 12, 2) + 8;
  const expiry = new Date(
    bytes.length >= validBefore + 8 ? Number(bytes.readBigUInt64BE(validBefore)) * 1000 : Number.NaN,
  );
  return Number.isNaN(expiry.getTime()) ? null : expiry;
}
