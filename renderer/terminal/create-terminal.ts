import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { type ITheme, Terminal } from '@xterm/xterm';
import { IS_MAC } from '../ui/keys.ts';
import { theme } from '../ui/theme.ts';

const FONT_SIZE = 13;
const SCROLLBACK_LINES = 10_000;

const COLORS: Record<'light' | 'dark', ITheme> = {
  light: { background: '#ffffff', foreground: '#1b1e28', cursor: '#4245c6', selectionBackground: '#bcc3ff' },
  dark: { background: '#1a1d26', foreground: '#e4e6ee', cursor: '#a3acff', selectionBackground: '#37399f' },
};

/** Every key is the shell's, but the one that hides the terminal and those that copy and paste. */
function isForShell(terminal: Terminal, event: KeyboardEvent): boolean {
  const { ctrlKey, shiftKey, altKey, code, type } = event;
  if (IS_MAC || !ctrlKey || altKey) return true;
  if (!shiftKey) return code !== 'KeyJ';
  if (code === 'KeyC' && type === 'keydown') {
    event.preventDefault();
    if (terminal.hasSelection()) void navigator.clipboard.writeText(terminal.getSelection());
  }
  return code !== 'KeyC' && code !== 'KeyV';
}

/** It follows the size of `box`, until `closed` aborts. */
export function createTerminal(box: HTMLElement, closed: AbortSignal): Terminal {
  const terminal = new Terminal({
    fontFamily: theme.fontFamilyMonospace,
    fontSize: FONT_SIZE,
    scrollback: SCROLLBACK_LINES,
    // Programs choose their colours for a background that they cannot see.
    minimumContrastRatio: 4.5,
    // A link's text need not tell where it leads.
    linkHandler: { activate: () => {} },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.attachCustomKeyEventHandler((event) => isForShell(terminal, event));
  terminal.open(box);
  fit.fit();
  const sizes = new ResizeObserver(() => box.clientHeight > 0 && fit.fit());
  sizes.observe(box);
  closed.addEventListener('abort', () => {
    sizes.disconnect();
    terminal.dispose();
  });
  return terminal;
}

export function setColors(terminal: Terminal, scheme: keyof typeof COLORS): void {
  terminal.options.theme = COLORS[scheme];
}

/** A terminal measures its letters once, so the font must be there first. */
export async function loadFont(): Promise<void> {
  await document.fonts.load(`${FONT_SIZE}px ${theme.fontFamilyMonospace}`);
}
