import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { labAt } from './lab.ts';

/** One per user of `ownLab`, as test files run side by side. */
const SLOTS = [
  'chaos',
  'short-chaos',
  'protocol',
  'lifecycle',
  'bad-answers',
  'outages',
  'polling',
  'sweeps',
  'stories',
  'two-nodes',
  'bench',
  'identity',
  'parts',
  'places',
  'allocations',
  'reports',
];

/** An empty lab whose daemons, queue and accounting belong to one test file. `settings` are lines of slurm.conf. */
export function ownLab(name, settings = [], nodes = 1) {
  const slot = SLOTS.indexOf(name);
  if (slot < 0) throw new Error(`Add ${name} to the slots in own-lab.ts.`);
  const lab = labAt(`/tmp/jobdeck-lab-${name}`, 2210 + slot, 17_000 + 10 * slot);
  const stop = async () => {
    await lab.control('down');
    rmSync(lab.folder, { recursive: true, force: true, maxRetries: 5 });
  };
  const write = (lines) => writeFileSync(join(lab.folder, 'extra.conf'), [...lines, ''].join('\n'));
  return {
    ...lab,
    async start() {
      // An interrupted run may have left it up.
      await stop();
      mkdirSync(lab.folder);
      write(settings);
      await lab.control('up', ...(nodes > 1 ? [String(nodes)] : []));
    },
    stop,
    /** Changes the running lab to the settings that it started with, followed by `more`. */
    async reconfigure(more = []) {
      write([...settings, ...more]);
      await lab.admin('scontrol', 'reconfigure');
    },
    /** A new folder of the lab's user, which goes with the lab. */
    userFolder() {
      const folder = mkdtempSync(join(lab.folder, 'work-'));
      execFileSync('chown', ['ada:', folder]);
      return folder;
    },
  };
}
