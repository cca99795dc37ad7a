import { COMMANDS } from '../../shared/api/commands.ts';
import { runCommand } from '../palette/commands.ts';
import { IS_MAC } from '../ui/keys.ts';

/** Not Mantine's `mod`, which takes Ctrl on a Mac too, where Ctrl+K, N and B edit text. */
export function runShortcut(event: KeyboardEvent): void {
  const { metaKey, ctrlKey, altKey, shiftKey, key, code } = event;
  if (!(IS_MAC ? metaKey : ctrlKey) || altKey || event.defaultPrevented || (shiftKey && /^[a-z]$/i.test(key)))
    return;
  // Where the key's own character is not Latin, or digits need Shift, its place decides.
  const place = /^[a-z,/]$/i.test(key) ? undefined : /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  const command = COMMANDS.find(({ keys }) => keys === `mod+${place ?? key.toUpperCase()}`);
  if (!command) return;
  event.preventDefault();
  if (!event.repeat) runCommand({ command: command.name });
}
