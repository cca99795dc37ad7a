// What the menus, the shortcuts and the command palette offer.

interface Command {
  label: string;
  menu: 'file' | 'go' | 'view' | 'help';
  /** `mod` is ⌘ on a Mac and Ctrl elsewhere. */
  keys?: `mod+${string}`;
}

const commands = {
  'new-job': { label: 'New job', menu: 'file', keys: 'mod+N' },
  'new-session': { label: 'New session', menu: 'file' },
  'add-cluster': { label: 'Add cluster', menu: 'file' },
  settings: { label: 'Settings', menu: 'file', keys: 'mod+,' },
  palette: { label: 'Search and commands', menu: 'view', keys: 'mod+K' },
  refresh: { label: 'Refresh jobs', menu: 'view', keys: 'mod+R' },
  notifications: { label: 'Notifications', menu: 'view', keys: 'mod+B' },
  terminal: { label: 'Terminal', menu: 'view', keys: 'mod+J' },
  overview: { label: 'Overview', menu: 'go', keys: 'mod+1' },
  jobs: { label: 'All jobs', menu: 'go', keys: 'mod+2' },
  workflows: { label: 'Workflows', menu: 'go', keys: 'mod+3' },
  history: { label: 'History', menu: 'go', keys: 'mod+4' },
  charts: { label: 'Charts', menu: 'go', keys: 'mod+5' },
  files: { label: 'Files', menu: 'go', keys: 'mod+6' },
  activity: { label: 'Activity', menu: 'go', keys: 'mod+7' },
  shortcuts: { label: 'Keyboard shortcuts', menu: 'help', keys: 'mod+/' },
  diagnostics: { label: 'Copy diagnostics', menu: 'help' },
} satisfies Record<string, Command>;

export type CommandName = keyof typeof commands;

export const COMMANDS = Object.entries<Command>(commands).map(([name, command]) => ({
  name: name as CommandName,
  ...command,
}));

/** What a menu, the tray or a notification asks of the page. */
export type PageRequest = { command: CommandName } | { jobId: string } | { pipelineId: string };
