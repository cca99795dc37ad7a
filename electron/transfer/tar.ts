// The little of tar's format that makes plain files. Names stay bytes, as GNU's, BSD's and BusyBox's tar all read them.

const BLOCK_BYTES = 512;
const MAX_SHORT_NAME = 99;
const TYPE = { file: '0', nameOfNext: 'L' };

export interface TarFile {
  path: string;
  mode: number;
  data: Buffer;
}

function entry(type: string, name: Buffer, mode: number, data: Buffer): Buffer[] {
  const header = Buffer.alloc(BLOCK_BYTES);
  const octal = (value: number, digits: number): string => `${value.toString(8).padStart(digits, '0')}\0`;
  name.copy(header, 0, 0, MAX_SHORT_NAME);
  // Mode, owner, group, size, time, blanks for the checksum, and type.
  const fields = [octal(mode, 7), octal(0, 7), octal(0, 7), octal(data.length, 11), octal(0, 11)];
  header.write(`${fields.join('')}${' '.repeat(8)}${type}`, 100);
  header.write('ustar  ', 257);
  const checksum = header.reduce((sum, byte) => sum + byte);
  header.write(octal(checksum, 6), 148);
  return [header, data, Buffer.alloc(-data.length & (BLOCK_BYTES - 1))];
}

export function tarOf(files: TarFile[]): Buffer {
  const entries = files.flatMap(({ path, mode, data }) => {
    const name = Buffer.from(path);
    const longName =
      name.length > MAX_SHORT_NAME
        ? entry(TYPE.nameOfNext, Buffer.from('././@LongLink'), 0, Buffer.from(`${path}\0`))
        : [];
    return [...longName, ...entry(TYPE.file, name, mode, data)];
  });
  return Buffer.concat([...entries, Buffer.alloc(2 * BLOCK_BYTES)]);
}
