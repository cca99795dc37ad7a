import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { parseSheet, parseWorksheetList } from '../../../electron/sheets/parse.ts';
import { MAX_UNPACKED_BYTES } from '../../../electron/sheets/workbook.ts';
import { LIBREOFFICE_WORKBOOK } from '../../support/sheets.ts';

const read = (bytes, name) => parseSheet(bytes, 'samples.xlsx', { name, how: 'Choose.' });
const saved = readFileSync(LIBREOFFICE_WORKBOOK);

function edited(path, edit) {
  const files = unzipSync(saved);
  return zipSync({ ...files, [path]: strToU8(edit(strFromU8(files[path]))) });
}

const withRows = (xml) =>
  edited('xl/worksheets/sheet3.xml', () => `<x:worksheet><x:sheetData>${xml}</x:sheetData></x:worksheet>`);
const inline = (text, place = '') => `<x:c ${place} t="inlineStr"><x:is><x:t>${text}</x:t></x:is></x:c>`;

describe('a workbook that LibreOffice saved', () => {
  test('is read at its active worksheet, with a warning of the others and of hidden rows', () => {
    const { rows, warnings } = read(saved);
    expect(rows.map(([sample]) => sample).join()).toBe('S01,S02,S03,S04,S05,S06,S07,S08');
    expect(warnings).toEqual([
      'The worksheet “Plate 2” is read, not “Old” (hidden), “Plate 1”, “Far”, “Noted”, “Merged”. Choose.',
      expect.stringMatching(/^Hidden or filtered out: rows 4-5 .* They run as tasks 3-4/),
    ]);
  });

  test('is read at a hidden worksheet only by name', () => {
    const onHidden = edited('xl/workbook.xml', (xml) => xml.replace('activeTab="2"', 'activeTab="0"'));
    expect(parseWorksheetList(onHidden, 'samples.xlsx').usual).toBe('Plate 1');
    expect(read(saved, 'old')).toMatchObject({ rows: [['stale']], warnings: [] });
    const allHidden = edited('xl/workbook.xml', (xml) => xml.replaceAll('"visible"', '"veryHidden"'));
    expect(() => read(allHidden)).toThrow('No visible worksheet has any cells.');
    expect(() => read(saved, 'Plate 3')).toThrow('The workbook has “Old” (hidden), “Plate 1”');
  });

  test('gives durations, times, dates and the results of formulas', () => {
    expect(read(saved, 'Plate 1')).toMatchObject({
      rows: [
        ['007', '24:00:00', '13:30:00', '2024-02-01', '0.3'],
        ['R&D é😀', '36:00:00', '36:00:00', '2024-02-01T13:30:00', ''],
        ['_x0041_', '48:00:05', '00:00:00', '1999-12-31', 'ab'],
      ],
      warnings: ['An error is read as an empty cell: E3 (#N/A).'],
    });
  });

  test('may count its days from 1904', () => {
    const bytes = edited('xl/workbook.xml', (xml) => xml.replace('date1904="false"', 'date1904="1"'));
    expect(read(bytes, 'Plate 1').rows[0]).toEqual(['007', '24:00:00', '13:30:00', '2028-02-02', '0.3']);
  });

  test('is read with a space in the very last cell', () => {
    expect(read(saved, 'Far')).toEqual({ columns: ['sample'], rows: [['s1']], warnings: [], notes: [] });
  });

  test('has a note beside the table refused, and merged cells warned of', () => {
    expect(() => read(saved, 'Noted')).toThrow('“Noted”: Row 1: column D has no name, but row 4 has a value');
    expect(read(saved, 'Merged').warnings).toContain(
      'Only the first row of merged cells gets their value: A2:A3.',
    );
  });
});

test('far columns cost no more than near ones', () => {
  const row = (near, far) => `<x:row>${inline(near)}${inline(far, 'r="XFD1"')}</x:row>`;
  const { rows } = read(withRows(row('a', 'b') + row('x', 'y').repeat(5000)));
  expect([rows.length, rows.at(-1)]).toEqual([5000, ['x', 'y']]);
});

test.each([
  ['<x:c><x:v>12345678901234567890</x:v></x:c>', '12345678901234567890'],
  ['<x:c t="d"><x:v>2024-02-01T00:00:00Z</x:v></x:c>', '2024-02-01'],
  [inline('&#128512;&amp;lt;_x000A_<![CDATA[&amp;]]>'), '😀&lt;\n&amp;'],
  ['<x:c t="inlineStr"><is><r><t>a</t></r> <r><t> b</t></r><rPh><t>hint</t></rPh></is></x:c>', 'a b'],
])('a cell as other programs write it is read (%#)', (cell, text) => {
  expect(read(withRows(`<x:row>${inline('a')}</x:row><x:row>${cell}</x:row>`)).rows).toEqual([[text]]);
});

test('a formula that was never calculated is warned of', () => {
  const rows = `<row>${inline('a')}${inline('b')}</row><row>${inline('x')}<c><f>1+1</f><v/></c></row>`;
  expect(read(withRows(rows)).warnings.at(-1)).toContain('no saved result is read as an empty cell: B2.');
});

test.each([
  [0.1 + 0.2, '0.00', '0.3'],
  [1e-7, '0.00E+00', '1e-7'],
  [123_456_789_012_345, '#,##0', '123456789012345'],
  [1.5, '[Red]0.0 "days"\\h', '1.5'],
  [1.5, '[mm]:ss', '36:00:00'],
  [-0.25, '[h]:mm', '-06:00:00'],
  [1.5 / 86_400, 'mm:ss.0', '00:00:01.500'],
  [45_323.5, 'h:mm AM/PM', '2024-02-01T12:00:00'],
  [45_323, '[$-409]mmmm', '2024-02-01'],
  [true, undefined, 'TRUE'],
])('%s in the format %s is %s', async (value, format, text) => {
  expect(read(await writeWorkbook([['a'], [{ value, format }]]).toBuffer()).rows).toEqual([[text]]);
});

test('a cover is passed over', async () => {
  const sheets = [
    { sheet: 'Read me', data: [['Exported'], ['in May']] },
    { sheet: 'Samples', data: [['id'], ['007']] },
  ];
  expect(read(await writeWorkbook(sheets).toBuffer())).toMatchObject({
    rows: [['007']],
    warnings: ['The worksheet “Samples” is read, not “Read me”. Choose.'],
  });
});

test('a workbook that unpacks past the limit is refused unread', () => {
  const packed = Buffer.from(zipSync({ 'xl/worksheets/sheet1.xml': randomBytes(300_000) }));
  // The size that the archive's table gives for its entry.
  packed.writeUInt32LE(MAX_UNPACKED_BYTES + 1, packed.lastIndexOf('PK\x01\x02') + 24);
  expect(() => read(packed)).toThrow('unpacks to more than the limit of 200');
});

test.each([
  ['text', Buffer.from('a,b\n1,2')],
  ['another archive', zipSync({ 'content.xml': strToU8('<a/>') })],
  ['a worksheet that is cut short', edited('xl/worksheets/sheet3.xml', (xml) => xml.split('<row r="5"')[0])],
])('%s is no workbook', (_, bytes) => {
  expect(() => read(bytes)).toThrow('samples.xlsx could not be read as an xlsx workbook');
});
