// The name decides how a file is first shown. Whatever is not listed here, HTML too, is plain text.

export interface FilePlace {
  cluster: string;
  path: string;
}

const PICTURE_TYPES = new Map([
  ['png', 'image/png'],
  ['jpg', 'image/jpeg'],
  ['jpeg', 'image/jpeg'],
  ['gif', 'image/gif'],
  ['webp', 'image/webp'],
  ['avif', 'image/avif'],
  ['bmp', 'image/bmp'],
  ['svg', 'image/svg+xml'],
]);

export const extensionOf = (path: string): string => /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? '';

export const pictureTypeOf = (path: string): string | undefined => PICTURE_TYPES.get(extensionOf(path));

export const isDrawn = (path: string): boolean =>
  extensionOf(path) === 'pdf' || pictureTypeOf(path) !== undefined;

export const isTable = (path: string): boolean => ['csv', 'tsv', 'tab'].includes(extensionOf(path));

/** Such as train.log, slurm-12.out and align.o12. */
export const isLog = (path: string): boolean => /^(log|out|err|[oe]\d+)$/.test(extensionOf(path));
