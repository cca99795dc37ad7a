import { button, field } from './fixtures.ts';

export const checks = (page) => page.getByRole('region', { name: 'Checks' });
export const openTab = (page, name) => page.getByRole('tab', { name: new RegExp(`^${name}`) }).click();

/** Drags files from the desktop onto the editor. */
export async function drop(page, files) {
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, text] of entries) transfer.items.add(new File([text], name));
    return transfer;
  }, Object.entries(files));
  await field(page, 'Script').dispatchEvent('drop', { dataTransfer });
}

/** A file in the folder at which the picker opens. */
export async function openSheet(page, name) {
  await button(page, 'Open sheet…').click();
  await page.getByRole('dialog').getByText(name, { exact: true }).dblclick();
}

/** Adds a lab as the running app's cluster, and opens the form on it. */
export async function formOn(page, cli, name, { connection }) {
  const { host, sshConfigFile } = connection;
  const options = ['--host', host, '--ssh-config', sshConfigFile, '--poll', '5', '--accept-new-host-key'];
  await cli.json('cluster', 'add', name, ...options);
  await button(page, 'New job').click();
  await field(page, 'Cluster').selectOption(name);
}
