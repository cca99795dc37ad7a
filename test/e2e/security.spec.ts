// The window's sandbox and the check of a message's sender are in desktop.spec.ts, and the fuses in package.lab.spec.ts.
import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { button, details, field, fill, row, test } from './support/fixtures.ts';

const { expect } = test;

const MARKUP = '<img src=x id=planted onerror=alert(1)>';
/** Each of these makes a file if a shell takes it for code, however it is quoted. */
const commandsIn = (folder) =>
  `$(touch ${folder}/ran) \`touch ${folder}/ran\` '; touch ${folder}/ran; ' "; touch ${folder}/ran; "`;

async function expectNothingRan(page, home) {
  await expect(page.locator('#planted, a[href^="javascript"]')).toHaveCount(0);
  expect(readdirSync(home, { recursive: true }).filter((path) => /(^|[\\/])ran$/.test(path))).toEqual([]);
}

test('the page opens no window, hands only its own ports to the browser, and may only copy', async ({
  launch,
}) => {
  const { window, electron } = await launch();
  const ours = 'http://127.0.0.1:8888/';
  const others = [
    'file:///etc/passwd',
    'javascript:alert(1)',
    'ssh://host',
    'http://127.0.0.1:1@example.org/',
  ];
  for (const url of [ours, ...others])
    expect([url, window.mayOpen(url), window.mayNavigate(url)]).toEqual([url, false, false]);
  expect(electron.openedOutside).toEqual([ours]);
  for (const permission of ['media', 'geolocation', 'openExternal', 'clipboard-read', 'fileSystem'])
    expect(electron.permits(permission), permission).toEqual([false, false]);
  expect(electron.permits('clipboard-sanitized-write')).toEqual([true, true]);
  expect((await electron.fetch(String.raw`jobdeck://app/..\..\build\main.cjs`)).status).toBe(404);
});

test('markup that got into the page could run no script and reach no server', async ({ browser, cli }) => {
  const requests = [];
  const other = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${other.address().port}`;
  // The usual context fails a test at the first breach of the policy.
  const page = await browser.newPage();
  try {
    const address = /http\S+/.exec((await once(cli.start('serve').stdout, 'data'))[0])[0];
    await page.goto(address);
    await page.evaluate((elsewhere) => {
      window.refused = new Set();
      document.addEventListener('securitypolicyviolation', (event) =>
        window.refused.add(event.effectiveDirective),
      );
      const markup = `<script>window.ran = 1</script><img src="${elsewhere}/i" onerror="window.ran = 1"><iframe src="${elsewhere}/f"></iframe>`;
      document.body.append(document.createRange().createContextualFragment(markup));
      fetch(`${elsewhere}/c`).catch(() => {});
    }, origin);
    await expect
      .poll(() => page.evaluate(() => [...window.refused].toSorted((a, b) => a.localeCompare(b))))
      .toEqual(['connect-src', 'frame-src', 'img-src', 'script-src-attr', 'script-src-elem']);
    expect([await page.evaluate(() => window.ran), requests]).toEqual([undefined, []]);

    // Even a page that has learnt the secret address is turned away.
    await page.goto(origin);
    const outcome = await page.evaluate(
      (url) =>
        new Promise((resolve) =>
          Object.assign(new WebSocket(url), {
            onopen: () => resolve('open'),
            onclose: () => resolve('refused'),
          }),
        ),
      `${address.replace('http', 'ws')}engine`,
    );
    expect(outcome).toBe('refused');
  } finally {
    await page.close();
    other.close();
  }
});

test('a hostile job name and log stay text', async ({ launch, cli, home }) => {
  const { page } = await launch();
  const name = `${MARKUP} $(touch ran) \`touch ran\``;
  const link = '\u001B]8;;javascript:alert(1)\u001B\\click\u001B]8;;\u001B\\';
  writeFileSync(join(home, 'text'), `${MARKUP} ${link}\nPermission denied ${commandsIn(home)}\n`);
  writeFileSync(join(home, 'job.sh'), 'cat text; exit 1');
  await cli.json('submit', 'job.sh', '--name', name);
  await expect(row(page, name)).toContainText('Failed');
  await button(page, name).click();
  await expect(details(page)).toContainText('Permission denied');
  await expectNothingRan(page, home);
  await details(page).getByRole('tab', { name: /^Log/ }).click();
  await expect(details(page).getByRole('log')).toContainText(`${MARKUP} click`);
  await expectNothingRan(page, home);
});

test('hostile file and folder names stay text when browsed and opened', async ({ launch, home }) => {
  const name = `${MARKUP} $(touch ran) \`touch ran\` ';touch ran;'`;
  mkdirSync(join(home, name));
  writeFileSync(join(home, name, `-${name}.sh`), `touch ${home}/ran`);
  const { page } = await launch();
  await button(page, 'New job').click();
  await button(page, 'Open script…').click();
  await page.getByRole('dialog').getByText(name).dblclick();
  await expect(page.getByRole('dialog').getByText(`-${name}.sh`)).toBeVisible();
  await expectNothingRan(page, home);
  await page.getByRole('dialog').getByText(`-${name}.sh`).dblclick();
  await expect(field(page, 'Script')).toContainText('/ran');
  await expectNothingRan(page, home);
});

test('a hostile template runs nothing when imported, opened, checked and previewed', async ({
  launch,
  cli,
  home,
}) => {
  const text = `${MARKUP} ${commandsIn(home)}`;
  const script = `#!/bin/bash -c 'touch ${home}/ran'\n#SBATCH --job-name=${commandsIn(home)}\ntouch ${home}/ran\n`;
  const template = {
    format: 'jobdeck-template',
    version: 1,
    name: MARKUP,
    description: text,
    parameters: [{ name: 'input', label: MARKUP, help: text, default: text }],
    request: {
      script,
      workdir: `${home}/$(touch ${home}/ran)`,
      environment: [{ name: 'BASH_ENV', value: `$(touch ${home}/ran)` }],
    },
  };
  writeFileSync(join(home, 'shared.json'), JSON.stringify(template));
  writeFileSync(join(home, 'job.sh'), script);
  const { page } = await launch();
  await button(page, 'New job').click();
  await page.getByRole('button', { name: /^Templates/ }).click();
  await page.getByLabel('Template file').setInputFiles(join(home, 'shared.json'));
  await expect(button(page, `Use ${MARKUP}`)).toContainText(text);
  await expectNothingRan(page, home);
  await button(page, `Use ${MARKUP}`).click();
  await expect(field(page, MARKUP)).toHaveValue(text);
  await page.getByRole('tab', { name: /^Exact/ }).click();
  await expect(page.getByRole('tabpanel')).toContainText('BASH_ENV');
  await cli.json('check', 'job.sh', '--cluster', 'local');
  await expectNothingRan(page, home);
});

test('a hostile workflow file runs nothing when opened, checked and planned', async ({ launch, home }) => {
  const touch = `$(touch ${home}/ran)`;
  // A path with $( is refused by the check, so these try the quotes.
  const quotes = `'; touch ${home}/ran; ' "; touch ${home}/ran; "`;
  const workflow = {
    name: 'shared',
    steps: {
      each: {
        run: `touch ${home}/ran # ${MARKUP}`,
        foreach: [MARKUP, commandsIn(home)],
        outputs: [`out/$item`],
      },
      last: { needs: ['each'], run: `echo ${touch}`, inputs: [`in ${quotes}`], outputs: [`out/${quotes}`] },
    },
  };
  const { page } = await launch();
  await button(page, 'Workflows').click();
  await button(page, 'New workflow…').click();
  await button(page, 'Choose this folder').click();
  await fill(page, { Workflow: 'steps: !!js/function "function () { throw 1 }"' });
  await expect(page.getByRole('list', { name: 'Problems' })).toContainText('Line 1');
  await fill(page, { Workflow: JSON.stringify(workflow) });
  await expect(
    page.getByRole('region', { name: 'Graph' }).getByRole('button', { name: 'last' }),
  ).toBeVisible();
  await button(page, 'Save and run…').click();
  await expect(page.getByRole('dialog').getByRole('row', { name: 'each' })).toContainText('2 of 2 rows');
  await expectNothingRan(page, home);
});
