import { button, details } from './fixtures.ts';
import { openTab } from './form.ts';

/** One of the parts of the open job's Details tab, such as Files. */
export async function openPart(page, name) {
  await openTab(details(page), 'Details');
  await details(page).getByRole('radiogroup').getByText(name, { exact: true }).click();
}

export async function cancelRunningJob(page) {
  await button(details(page), 'Cancel').click();
  await button(page, 'Cancel 1 job').click();
}
