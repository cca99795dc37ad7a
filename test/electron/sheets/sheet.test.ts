import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { readSheet } from '../../../electron/sheets/sheet.ts';
import { MAX_UNPACKED_BYTES } from '../../../electron/sheets/workbook.ts';
import { MAX_SWEEP_ROWS } from '../../../shared/request.ts';
import { MAX_SHEET_BYTES } from '../../../shared/sweep.ts';
import { failureOf } from '../../support/engine.ts';

const read = (text, name = 'samples.csv') => readSheet(Buffer.from(text), name);
const refusal = async (text, name) => (await failureOf(read(text, name))).message;

const CLEAN = {
  columns: ['Sample_ID', 'dose'],
  rows: [
    ['007', '1.10'],
    ['café "x"', '1e5'],
    ['$(x) y', ''],
  ],
};
const lines = (separator) =>
  ['Sample ID|dose', '007|1.10', '"café ""x"""|1e5', '$(x) y|'].map((line) => line.replace('|', separator));

test.each(
  Object.entries({
    clean: lines(',').join('\n'),
    'BOM and CRLF': `\uFEFF${lines(',').join('\r\n')}\r\n`,
    'old Mac line ends': lines(',').join('\r'),
    semicolons: lines(';').join('\n'),
    tabs: lines('\t').join('\n'),
    'Excel’s sep= line': ['sep=;', ...lines(';')].join('\n'),
    'blank rows': `\n${lines(',').join('\n,\n\n')}\n,\n`,
    'a title': ['Run 12', ...lines(',')].join('\n'),
    'a title with a comma, set apart': ['Run 12, March;', '', ...lines(';')].join('\n'),
    'padded headers': [' Sample ID\u00A0, dose ', ...lines(',').slice(1)].join('\n'),
    'empty trailing columns': lines(',')
      .map((line) => `${line},,`)
      .join('\n'),
    'a sequencer’s sections': ['[Header],', 'Date,today', '[Data],', ...lines(','), '[Other],', 'a,b'].join(
      '\n',
    ),
  }),
)('a sheet with %s gives the same cells', async (_, text) => {
  expect(await read(text)).toMatchObject(CLEAN);
});

test('decimal commas and a lone column are not taken for separators', async () => {
  expect((await read('a;b\n1,5;2,5\n3,5;4')).rows).toEqual([
    ['1,5', '2,5'],
    ['3,5', '4'],
  ]);
  expect((await read('file\na;b\nc\nd')).rows).toEqual([['a;b'], ['c'], ['d']]);
  expect((await read('protein\nsp|P1|A\nsp|P2|B')).rows).toEqual([['sp|P1|A'], ['sp|P2|B']]);
});

test('renamed headers and a skipped title are reported', async () => {
  expect((await read('Run 12\nGröße (mm),2nd\n1,2')).notes).toEqual([
    'Row 2 is taken as the header; what stands above it is left out.',
    '“Größe (mm)” becomes Grosse_mm.',
    '“2nd” becomes _2nd.',
  ]);
});

test.each([
  ['May\n\nsample\ns1', 'Row 1 is taken as the header, and row 3 as the first task.'],
  ['Run,May\n\nsample,dose\ns1,low', 'Row 1 is taken as the header, and row 3 as the first task.'],
  ['id,dose\n,mg\ns1,1\ns2,2', 'Row 2 has text where the rows below have numbers.'],
  ['id,dose\ns1,1\ns2,2\nTotal,3', 'Row 4 looks like a row of totals.'],
])('a row that may be no task is pointed out (%#)', async (text, note) => {
  expect((await read(text)).notes).toEqual([expect.stringContaining(note)]);
});

test.each([
  ['a,a\n1,2', 'Row 1: “a” is repeated.'],
  ['a b,a_b\n1,2', 'Row 1: “a b” and “a_b” would both become a_b.'],
  ['a,b\n1,2\n\n3', 'Row 4 has 1 cell, but the header in row 1 has 2.'],
  ['a,b\n1,2\n3,4\n5,6,7', 'Row 4 has 3 cells, but the header in row 1 has 2.'],
  ['a,b\n1,2\na,b', 'Row 3 repeats the header.'],
  ['a,,c\n1,2,3', 'Row 1: column 2 has no name, but row 2 has a value in it.'],
  ['s1,0.5\ns2,0.7', 'Row 1 should name the columns, but holds the number 0.5.'],
  ['a,b\n1,"2\n3,4', 'Row 2 has a quotation mark that is not closed'],
  ['a,b\n', 'There are no rows under the header in row 1.'],
  ['', 'The sheet is empty.'],
  ...['PATH', 'BASH_ENV', 'LD_PRELOAD', 'SLURM_JOB_ID', 'IFS'].map((name) => [
    `a,${name}\n1,2`,
    `Row 1: “${name}” would set the variable ${name}`,
  ]),
  [Buffer.from('\uFEFFa,b\n1,2', 'utf16le'), 'samples.csv is not UTF-8 text.'],
  [Buffer.from('a\ncafé', 'latin1'), 'samples.csv is not UTF-8 text.'],
])('what is ambiguous is refused with its row and cause (%#)', async (text, message) => {
  expect(await refusal(text)).toContain(message);
});

test('the limits are read up to, and refused past', async () => {
  const sheetOf = (count) => `n\n${'x\n'.repeat(count)}`;
  expect((await read(sheetOf(MAX_SWEEP_ROWS))).rows).toHaveLength(MAX_SWEEP_ROWS);
  expect(await refusal(sheetOf(MAX_SWEEP_ROWS + 1))).toContain('limit of 200,000 rows');
  expect(await refusal(Buffer.alloc(MAX_SHEET_BYTES + 1, 'x'))).toContain('larger than the limit');
});

describe('a workbook', () => {
  const workbook = async (...rows) => read(await writeWorkbook(rows).toBuffer(), 'samples.xlsx');
  const date = (text, format) => ({ value: new Date(text), type: Date, format });

  test('keeps text, and converts numbers and dates by the stated rule', async () => {
    const { rows, notes } = await workbook(
      ['Plate 3'],
      ['text', 'sum', 'large', 'day', 'instant', 'flag'],
      [
        '007',
        0.1 + 0.2,
        123_456_789_012_345,
        date('2024-02-01Z', 'dd/mm/yyyy'),
        date('2024-02-01T13:30:00Z', 'dd/mm/yyyy hh:mm'),
        true,
      ],
      [' 1.10', 1e-7, 7],
    );
    expect(rows).toEqual([
      ['007', '0.3', '123456789012345', '2024-02-01', '2024-02-01T13:30:00', 'TRUE'],
      [' 1.10', '1e-7', '7', '', '', ''],
    ]);
    expect(notes.at(-1)).toContain('Task 2 is the first with an empty cell.');
  });

  test('is read past its cover sheet', async () => {
    const sheets = [
      { sheet: 'Read me', data: [['Exported'], ['in May']] },
      { sheet: 'Samples', data: [['id'], ['007']] },
    ];
    expect(await read(await writeWorkbook(sheets).toBuffer(), 'samples.xlsx')).toEqual({
      columns: ['id'],
      rows: [['007']],
      notes: [expect.stringContaining('Only the sheet “Samples” was read, not “Read me”.')],
    });
  });

  test('that unpacks past the limit is refused unread', async () => {
    const packed = zipSync(
      { 'xl/worksheets/sheet1.xml': new Uint8Array(MAX_UNPACKED_BYTES + 1) },
      { level: 1 },
    );
    expect(await refusal(packed, 'samples.xlsx')).toContain('unpacks to more than the limit of 200');
  });

  test('that is none is named', async () => {
    expect(await refusal('a,b\n1,2', 'samples.xlsx')).toContain('could not be read as an xlsx workbook');
  });
});
