import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeTree } from '../support/transfers.ts';
import { button, field, test } from './support/fixtures.ts';

const { expect } = test;

const SCRIPT = 'top.document.title="ran"';
/** One red page. PDF.js does without the table of offsets. */
const PDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R/OpenAction<</S/JavaScript/JS(${SCRIPT})>>>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 90 30]/Contents 4 0 R>> endobj
4 0 obj <</Length 25>> stream
1 0 0 rg 0 0 90 30 re f
endstream endobj
trailer <</Root 1 0 R>>`;

test('files are viewed, followed, edited and deleted, and none of them runs', async ({ launch, home }) => {
  writeTree(home, {
    'a.html': `<img src=x onerror='${SCRIPT}'>\n`,
    'a.svg': `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30" onload='${SCRIPT}'/>`,
    'a.pdf': PDF,
    'a.csv': '\uFEFFid,n\r\nx,1\r\n',
  });
  const { page } = await launch();
  const dialog = page.getByRole('dialog');
  const open = (name) => button(page.getByRole('main'), name).click();
  const close = () => button(dialog, 'Close').click();
  await button(page, 'Files').click();

  await open('a.html');
  await expect(dialog.getByRole('log')).toContainText('<img src=x');
  await field(dialog, 'Follow as it grows').check();
  appendFileSync(join(home, 'a.html'), 'more\n');
  await expect(dialog.getByRole('log')).toContainText('more');
  await close();
  await open('a.svg');
  await expect(dialog.getByAltText('a.svg')).toHaveJSProperty('naturalWidth', 40);
  await close();
  await open('a.pdf');
  await expect
    .poll(() =>
      dialog.locator('canvas').evaluate((canvas) => {
        // A copy, as asking the canvas itself for a context would come before PDF.js does.
        const copy = new OffscreenCanvas(1, 1).getContext('2d');
        copy.drawImage(canvas, 0, 0, 1, 1);
        return [...copy.getImageData(0, 0, 1, 1).data].slice(0, 2).map((value) => value > 200);
      }),
    )
    .toEqual([true, false]);
  await close();
  expect(await page.title()).not.toBe('ran');

  await open('a.csv');
  await expect(dialog.getByRole('cell', { name: 'x' })).toBeVisible();
  await dialog.getByText('Edit').click();
  await field(dialog, 'Text of the file').press('ControlOrMeta+End');
  await page.keyboard.type('y,2\n');
  writeFileSync(join(home, 'a.csv'), 'theirs');
  await close();
  await page.reload();
  // The unsaved text follows its file to a new name.
  await field(page, 'Choose a.csv').check();
  await button(page, 'Rename…').click();
  await page.getByRole('dialog').getByRole('textbox').fill('b.csv');
  await button(page, 'Rename').click();
  const path = join(home, 'b.csv');
  await open('b.csv');
  await button(dialog, 'Save').click();
  await button(dialog, 'Save mine anyway…').click();
  expect(readFileSync(path, 'utf8')).toBe('theirs');
  await button(page, 'Replace it').click();
  await expect.poll(() => readFileSync(path, 'utf8')).toBe('\uFEFFid,n\r\nx,1\r\ny,2\r\n');
  await close();

  await field(page, 'Choose b.csv').check();
  await button(page, 'Delete…').click();
  await button(page, 'Delete 1 file').click();
  await expect(button(page, 'b.csv')).toBeHidden();
  expect(existsSync(path)).toBe(false);
});
