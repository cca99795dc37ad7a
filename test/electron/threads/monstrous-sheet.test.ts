import { strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test, vi } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { readSheet } from '../../../electron/sheets/sheet.ts';
import { planWorkflow, WorkflowChecker } from '../../../electron/workflows/planning.ts';
import { failureOf } from '../../support/engine.ts';
import { newProject } from '../../support/workflows.ts';

// The threads and their bodies are real. Only the limit is lower, so that it is reached sooner.
vi.mock('../../../electron/threads/limited.ts', async (importOriginal) => {
  const { LimitedThreads } = await importOriginal();
  return {
    LimitedThreads: class extends LimitedThreads {
      constructor(name) {
        super(name, 50);
      }
    },
  };
});

const plain = await writeWorkbook([['id'], ['007']]).toBuffer();

/** A diagonal, whose table has 16 million cells: within that limit, but not within the memory. */
function monstrous() {
  const files = unzipSync(plain);
  const rows = Array.from({ length: 4000 }, (_, at) => {
    const letters = [676, 26, 1].map((unit) => String.fromCharCode(65 + (Math.floor(at / unit) % 26)));
    return `<row><c r="${letters.join('')}${at + 1}"><v>1</v></c></row>`;
  });
  const xml = `<worksheet><sheetData>${rows.join('')}</sheetData></worksheet>`;
  return zipSync({ ...files, 'xl/worksheets/sheet1.xml': strToU8(xml) });
}

const huge = monstrous();
const read = (bytes, name) => readSheet(bytes, name, { how: '' });

test('a sheet that outgrows the memory limit is refused, and the next is read', async () => {
  expect(await failureOf(read(huge, 'huge.xlsx'))).toMatchObject({
    message: 'Reading huge.xlsx takes more than the limit of 50 MB of memory.',
    nextStep: expect.stringContaining('Copy just the rows'),
  });
  expect((await read(plain, 'plain.xlsx')).rows).toEqual([['007']]);
});

test('a workflow that names such a sheet is refused before any cluster is asked, and the next is checked', async () => {
  const text = 'steps: { a: { run: x, foreach: rows.xlsx } }';
  const project = newProject(text, { 'rows.xlsx': huge });
  const reach = vi.fn();
  expect(await failureOf(planWorkflow({ path: project.path }, reach))).toMatchObject({
    message: expect.stringContaining('takes more than the limit of 50 MB of memory'),
    nextStep: expect.stringContaining('split the workflow'),
  });
  expect(reach).not.toHaveBeenCalled();
  project.write('rows.xlsx', plain);
  expect((await new WorkflowChecker().check(project.path, text)).steps).toMatchObject([{ tasks: 1 }]);
});
