import { expect, test } from 'vitest';
import { readSheet } from '../../../electron/sheets/sheet.ts';
import { MAX_SWEEP_ROWS } from '../../../shared/model/request.ts';
import { MAX_SHEET_BYTES } from '../../../shared/model/sweep.ts';
import { failureOf } from '../../support/engine.ts';

const read = (text, name = 'samples.csv') => readSheet(Buffer.from(text), name, { how: '' });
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
    'more comments than rows': ['# a, b', '# c, d', ...lines('\t'), '# e, f', '#', '# g, h'].join('\n'),
    'QIIME’s directives': lines('\t').toSpliced(1, 0, '#q2:types\tnumeric').join('\n'),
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

test('a renamed header is noted', async () => {
  expect((await read('Größe (mm),2nd\n1,2')).notes).toEqual([
    '“Größe (mm)” becomes Grosse_mm.',
    '“2nd” becomes _2nd.',
  ]);
});

test.each([
  ['Run 12\nid,dose\ns1,1', 'Row 2 is taken as the header, which leaves out row 1 (“Run 12”).'],
  [
    'Run,12\nBy,Ann\n\nid,a,b\ns1,1,2',
    'Row 4 is taken as the header, which leaves out rows 1-2 (“Run, 12”).',
  ],
  ['id,dose\n# pilot\ns1,1', 'Comments are left out: row 2 (“# pilot”).'],
  ['[Data]\nid,dose\ns1,1\n[Cloud_Data]\nid\ns2', 'Only the section [Data] is read, not [Cloud_Data].'],
])('a row that is left out is warned of (%#)', async (text, warning) => {
  const { rows, warnings } = await read(text);
  expect([rows.map(([id]) => id), warnings]).toEqual([['s1'], [warning]]);
});

test.each([
  ['May\n\nsample\ns1', 'Row 1 is taken as the header, and row 3 as the first task.'],
  ['Run,May\n\nsample,dose\ns1,low', 'Row 1 is taken as the header, and row 3 as the first task.'],
  ['id,dose\n,mg\ns1,1\ns2,2', 'Row 2 has text where the rows below have numbers.'],
  ['id,dose\ns1,1\nSubtotal,1\ns2,2\nTotal,3', 'totals: rows 3, 5 (“Subtotal, 1”). They run as tasks 2, 4'],
  ['id,dose\ns1,1\n#s2,2', 'commented out: row 3 (“#s2, 2”). It runs as task 2'],
  ['id,dose\ns1,1\n\nSent by Ann,', 'a heading or a note: row 4 (“Sent by Ann”). It runs as task 2'],
  ['id,dose\ns1,1\n\nkit,lot\nk1,7', 'another table: row 4 (“kit, lot”). It runs as task 2'],
])('a row that may be no task is warned of (%#)', async (text, warning) => {
  expect((await read(text)).warnings).toEqual([expect.stringContaining(warning)]);
});

test.each([
  ['SRR001\nSRR002\nSRR003', 1],
  ['reads/a.fq\nreads/b.fq', 1],
  ['s1,liver\ns2,lung', 1],
  ['sample\nSRR002\nSRR003', 0],
  ['sample,fastq_1\ns1,reads/a_1.fq', 0],
])('a header that looks like a sample is warned of (%#)', async (text, count) => {
  const warning = expect.stringContaining('looks like the rows below it');
  expect((await read(text)).warnings).toEqual(Array(count).fill(warning));
});

test('the row labels that pandas writes are refused with the way to leave them out', async () => {
  expect((await failureOf(read(',id\n0,s1'))).nextStep).toContain('index=False');
});

test.each([
  ['id,organ\ns1,liver\n\ns2,lung,redo\ns3,skin', 4, 1],
  ['id,organ,\ns1,liver,\n,,\ns2,lung,redo\ns3,skin,', 4, 1],
  ['id,organ\ns1,liver\n\ns2,lung,redo', 4, 1],
  ['Run 12\n\nid,organ\ns1,liver\n\ns2,lung,redo\ns3,skin', 6, 3],
  ['id,\ns1,\ns2,redo\ns3,', 3, 1],
  ['id,a,b\ns1,x,y\n\ns2,x,y,redo\ns3,x,y,too', 4, 1],
])('a row with a note beside it never becomes the header (%#)', async (text, row, header) => {
  expect(await refusal(text)).toMatch(new RegExp(`^Row ${row} has .*, but the header in row ${header} has`));
});

test('a row is refused if its variables would keep a program from starting', async () => {
  const longest = 'x'.repeat(128 * 1024 - 'seq='.length - 1);
  expect((await read(`seq\n${longest}`)).rows).toEqual([[longest]]);
  expect(await refusal(`seq\na\n\n${longest.slice(1)}é`)).toBe(
    'Row 4: seq is longer than the limit of 128 KB for a variable.',
  );
  expect(await refusal(`a,b,c,d,e,f,g,h,i\n${Array(9).fill(longest).join()}`)).toContain(
    'Row 2 is longer than the limit of 1 MB',
  );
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
  ['```csv\nsample\ns1\n```', 'Row 1 belongs to a Markdown code block.'],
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

test('a sheet wider than a spreadsheet is refused', async () => {
  const row = Array.from({ length: 16_385 }, (_, at) => `c${at}`).join();
  expect(await refusal(`${row}\n${row}`)).toContain('limit of 16,384 columns');
});
