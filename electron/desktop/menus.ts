import { Menu, type MenuItemConstructorOptions } from 'electron';
import { COMMANDS, type PageRequest } from '../../shared/api/commands.ts';

const LINE = { type: 'separator' } as const;

export function applicationMenu(show: (request: PageRequest) => void): Menu {
  const isMac = process.platform === 'darwin';
  const items = (chosen: typeof COMMANDS): MenuItemConstructorOptions[] =>
    chosen.map(({ name, label, keys }) => ({
      label,
      accelerator: keys?.replace('mod', 'CommandOrControl'),
      // The page handles the keys, as it does in a browser. A Mac's menu gets only those that the page lets pass.
      registerAccelerator: false,
      click: () => show({ command: name }),
    }));
  const settings = items(COMMANDS.filter(({ name }) => name === 'settings'));
  const inMenu = (wanted: string): MenuItemConstructorOptions[] =>
    items(COMMANDS.filter(({ name, menu }) => menu === wanted && name !== 'settings'));
  const roles = (...names: MenuItemConstructorOptions['role'][]): MenuItemConstructorOptions[] =>
    names.map((role) => ({ role }));
  const macMenu = {
    label: 'Jobdeck',
    submenu: [
      ...roles('about'),
      LINE,
      ...settings,
      LINE,
      ...roles('services', 'hide', 'hideOthers', 'unhide'),
      LINE,
      ...roles('quit'),
    ],
  };
  return Menu.buildFromTemplate([
    ...(isMac ? [macMenu] : []),
    {
      label: '&File',
      submenu: [
        ...inMenu('file'),
        LINE,
        ...(isMac ? roles('close') : [...settings, LINE, ...roles('close', 'quit')]),
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        ...inMenu('view'),
        LINE,
        ...roles('resetZoom', 'zoomIn', 'zoomOut', 'togglefullscreen'),
        LINE,
        ...roles('forceReload', 'toggleDevTools'),
      ],
    },
    { label: '&Go', submenu: inMenu('go') },
    ...(isMac ? roles('windowMenu') : []),
    { role: 'help', submenu: [...inMenu('help'), ...(isMac ? [] : roles('about'))] },
  ]);
}

/** Electron has none of its own. */
export function textMenu(isEditable: boolean): Menu {
  const roles = isEditable ? (['cut', 'copy', 'paste', 'selectAll'] as const) : (['copy'] as const);
  return Menu.buildFromTemplate(roles.map((role) => ({ role })));
}
