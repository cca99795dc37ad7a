// Opens an xlsx file, and finds its worksheets and what their cells refer to.
import { posix } from 'node:path';
import { unzipSync } from 'fflate';
import { JobdeckError, messageOf } from '../../shared/model/failure.ts';
import { formatBytes } from '../../shared/format/size.ts';
import { sheetProblem } from '../../shared/model/sweep.ts';
import { type NumberFormat, numberFormat } from './cell-values.ts';
import { sharedStrings, worksheetCells } from './worksheet.ts';
import { elementsIn, isTrue } from './xml.ts';

export const MAX_UNPACKED_BYTES = 200 * 1024 * 1024;

export interface Worksheet {
  name: string;
  isHidden: boolean;
  /** It was in view when the file was saved. */
  isActive: boolean;
  read: () => ReturnType<typeof worksheetCells>;
}

type Parts = (path: string | undefined) => string;

/** From the archive's own table; nothing is unpacked. No entry is given more room than the table claims for it. */
function unpackedSize(bytes: Uint8Array): number {
  let total = 0;
  unzipSync(bytes, {
    filter: ({ size, originalSize }) => {
      total += Math.max(size, originalSize);
      return false;
    },
  });
  return total;
}

/** A part that is not there is empty. */
function partsOf(bytes: Uint8Array): Parts {
  const files = unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/i.test(name) });
  const byPath = new Map(Object.entries(files).map(([path, content]) => [path.toLowerCase(), content]));
  return (path = '') => new TextDecoder().decode(byPath.get(path.toLowerCase()));
}

/** The parts that one refers to. The archive as a whole has the path ''. */
function relationsOf(part: Parts, path: string): { id?: string; type: string; path: string }[] {
  const { dir, base } = posix.parse(path);
  const xml = part(posix.join(dir, '_rels', `${base}.rels`));
  return elementsIn(xml, 'Relationships', 'Relationship').map(({ Id, Type = '', Target = '' }) => ({
    id: Id,
    type: posix.basename(Type),
    path: posix.resolve('/', dir, Target).slice(1),
  }));
}

function formatsIn(styles: string): NumberFormat[] {
  const codes = new Map(elementsIn(styles, 'numFmts', 'numFmt').map((one) => [one.numFmtId, one.formatCode]));
  return elementsIn(styles, 'cellXfs', 'xf').map(({ numFmtId }) =>
    numberFormat(Number(numFmtId), codes.get(numFmtId)),
  );
}

function explained<T>(fileName: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof JobdeckError) throw error;
    throw sheetProblem(
      `${fileName} could not be read as an xlsx workbook (${messageOf(error).split('\n')[0]}).`,
      'Save it as xlsx without a password, or as CSV UTF-8.',
    );
  }
}

/** Those that have a value in any cell, in the order of their tabs. */
export function worksheetsIn(bytes: Uint8Array, fileName: string): Worksheet[] {
  return explained(fileName, () => {
    if (unpackedSize(bytes) > MAX_UNPACKED_BYTES)
      throw sheetProblem(
        `${fileName} unpacks to more than the limit of ${formatBytes(MAX_UNPACKED_BYTES)}.`,
        'Save just the sheet that you need, or split it.',
      );
    const part = partsOf(bytes);
    const main = relationsOf(part, '').find(({ type }) => type === 'officeDocument')?.path ?? '';
    const workbook = part(main);
    if (!workbook) throw new Error('it holds no workbook');
    const relations = relationsOf(part, main);
    const related = (wanted: string): string => part(relations.find(({ type }) => type === wanted)?.path);
    const active = Number(elementsIn(workbook, 'bookViews', 'workbookView')[0]?.activeTab ?? 0);
    const epoch = isTrue(elementsIn(workbook, 'workbook', 'workbookPr')[0]?.date1904) ? 1904 : 1900;

    return elementsIn(workbook, 'sheets', 'sheet').flatMap(({ name = '', state = 'visible', id }, tab) => {
      const relation = relations.find((one) => one.id === id);
      if (relation && relation.type !== 'worksheet') return [];
      const xml = part(relation?.path);
      if (!xml) throw new Error(`the worksheet “${name}” is missing`);
      if (!/<(\w+:)?(v|is)[\s>]/.test(xml)) return [];
      const read: Worksheet['read'] = () =>
        explained(fileName, () =>
          worksheetCells(xml, {
            strings: sharedStrings(related('sharedStrings')),
            formats: formatsIn(related('styles')),
            epoch,
          }),
        );
      return { name, isHidden: state !== 'visible', isActive: tab === active, read };
    });
  });
}
