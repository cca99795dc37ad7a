import { MantineProvider } from '@mantine/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { fireEvent, render, screen, waitFor, within } from '@testing-library/react';
import { expect } from 'vitest';
import { queryClient } from '../../../renderer/engine/queries.ts';
import { FilePicker } from '../../../renderer/files/file-picker.tsx';
import { ConfirmDialog } from '../../../renderer/ui/confirm.tsx';
import { theme } from '../../../renderer/ui/theme.ts';

// happy-dom lays nothing out, and a virtual table draws only the rows that fit.
Object.defineProperty(HTMLElement.prototype, 'clientHeight', { get: () => 600 });

/** Renders with the app's providers, and the two dialogs that any screen may open. */
export function show(element) {
  return render(
    <MantineProvider theme={theme} env="test" withCssVariables={false} withGlobalClasses={false}>
      <QueryClientProvider client={queryClient}>
        {element}
        <FilePicker />
        <ConfirmDialog />
      </QueryClientProvider>
    </MantineProvider>,
  );
}

const nameOf = (element) => element.getAttribute('aria-label') ?? element.textContent.trim();

/** The last button of that name, as a dialog comes after its page. Faster than a query by role. */
export const button = (name) =>
  [...document.querySelectorAll('button')].findLast((element) =>
    name instanceof RegExp ? name.test(nameOf(element)) : nameOf(element) === name,
  );

/** Waits until the button is there and enabled. */
export async function press(name) {
  await waitFor(() => expect(button(name)?.disabled, `the button ${name}`).toBe(false));
  fireEvent.click(button(name));
}

export const field = (label) => screen.getByLabelText(label, { selector: 'input, select, textarea' });

export function fill(values) {
  for (const [label, value] of Object.entries(values)) fireEvent.change(field(label), { target: { value } });
}

export const tick = (label) => fireEvent.click(field(label));
export const isMarked = (label) => field(label).getAttribute('aria-invalid') === 'true';
export const sees = (text) => waitFor(() => expect(document.body.textContent).toContain(text));
export const dialog = () => document.querySelector('[role=dialog]');
export const dialogCloses = () => waitFor(() => expect(dialog()?.textContent).toBeUndefined());
export const rowsOf = (table) =>
  within(screen.getByLabelText(table, { selector: 'table' }))
    .getAllByRole('row')
    .slice(1)
    .map((row) => [...row.children].map((cell) => cell.textContent));
