import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/checkout.ts';
import { scratchFolder } from '../support/folders.ts';

const ALLOWED = {
  'electron/desktop/a.ts': "import 'electron';",
  'electron/monitor/a.ts': "import '../jobs/summary.ts'; import '../../shared/model/job.ts';",
  'electron/schedulers/registry.ts': "import './slurm/index.ts';",
  'renderer/history/a.ts': "import '../jobs/jobs-store.ts'; import '@mantine/core';",
};
const FORBIDDEN = {
  'electron/tray/electron.ts': "import 'electron';",
  'electron/monitor/sideways.ts': "import '../transfer/copy.ts';",
  'electron/jobs/upwards.ts': "export type { Monitor } from '../monitor/monitor.ts';",
  'electron/jobs/later.ts': "await import('../monitor/monitor.ts');",
  'electron/engine/one-driver.ts': "import '../schedulers/slurm/index.ts';",
  'electron/schedulers/pbs/other-driver.ts': "import '../slurm/index.ts';",
  'electron/schedulers/pbs/io.ts': "import 'node:fs';",
  'electron/unlisted/folder.ts': "import '../jobs/summary.ts';",
  'renderer/jobs/cycle.ts': "import '../history/history-store.ts';",
  'renderer/jobs/engine.ts': "export * from '../../electron/jobs/summary.ts';",
  'renderer/jobs/node.ts': "import 'node:path';",
  'shared/model/side.ts': "import '../../renderer/ui/clock.ts';",
  'shared/model/package.ts': "import 'unlisted';",
};

test('the linter fails on each import that the rules do not allow, and on no other', () => {
  const cwd = scratchFolder();
  for (const path of ['.oxlintrc.json', 'build/lint-plugin.mjs', 'build/import-rules.mjs'])
    cpSync(join(PROJECT, path), join(cwd, path));
  for (const [path, source] of Object.entries({ ...ALLOWED, ...FORBIDDEN })) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), source);
  }
  const oxlint = join(PROJECT, 'node_modules', 'oxlint', 'bin', 'oxlint');
  const { status, stdout } = spawnSync(process.execPath, [oxlint, '--format=json'], {
    cwd,
    encoding: 'utf8',
  });
  const denied = JSON.parse(stdout).diagnostics.filter(({ code }) => code === 'jobdeck(imports)');
  expect(denied.map(({ filename }) => filename.replaceAll('\\', '/')).sort()).toEqual(
    Object.keys(FORBIDDEN).sort(),
  );
  expect(status).toBe(1);
});
