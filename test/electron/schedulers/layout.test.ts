// Holds every driver to the layout that docs/adding-a-scheduler.md describes.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { schedulers } from '../../../electron/schedulers/registry.ts';

const ROOT = join(import.meta.dirname, '..', '..', '..', 'electron', 'schedulers');
const read = (...path) => readFileSync(join(ROOT, ...path), 'utf8');

const MEMBERS_BY_FILE = {
  'probe.ts': ['probe'],
  'queue.ts': ['listQueue', 'splitListing'],
  'accounting.ts': ['accounting'],
  'plan.ts': ['plan', 'listedName'],
  'submit-reply.ts': ['readSubmitReply'],
  'dry-run.ts': ['dryRun'],
  'read-script.ts': ['readScript', 'readDestination'],
  'control.ts': ['cancel', 'readCancelReply', 'control', 'change'],
  'logs.ts': ['expandLogPattern', 'peekLog', 'endingInLog'],
  'fetch-script.ts': ['fetchScript'],
  'read-command.ts': ['readCommand'],
  'why-waiting.ts': ['whyWaiting'],
  'usage.ts': ['usage'],
  'enter.ts': ['enter'],
  'choices.ts': ['choices'],
  'capacity.ts': ['capacity'],
  'queue-rules.ts': ['queueRules'],
  'allocations.ts': ['allocations'],
  'others.ts': ['listOthers'],
};
const MEMBERS = Object.values(MEMBERS_BY_FILE).flat();
const IN_EVERY_DRIVER = ['index.ts', 'commands.ts', 'states.ts'];
const IN_EVERY_BATCH_DRIVER = ['directives.ts', 'resources.ts', 'records.ts', 'values.ts'];

const families = Map.groupBy(schedulers, ({ info }) => info.family);

test('each folder is a family of registered drivers', () => {
  const folders = readdirSync(ROOT, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(new Set(folders.map(({ name }) => name))).toEqual(new Set(families.keys()));
});

describe.for([...families])('%s', ([family, drivers]) => {
  const files = readdirSync(join(ROOT, family));
  const functions = new Set(
    drivers.flatMap((driver) => Object.keys(driver).filter((name) => typeof driver[name] === 'function')),
  );

  test('has no function that the layout gives no file', () => {
    expect([...functions].filter((name) => !MEMBERS.includes(name))).toEqual([]);
  });

  test.for(Object.entries(MEMBERS_BY_FILE))('keeps in %s what belongs there', ([file, members]) => {
    const present = members.filter((member) => functions.has(member));
    expect(files.includes(file)).toBe(present.length > 0);
    for (const member of present) {
      const definition = new RegExp(`^export function ${member}\\(`, 'm');
      expect(
        files.filter((name) => definition.test(read(family, name))),
        member,
      ).toEqual([file]);
    }
  });

  test('has the helpers of every driver', () => {
    const expected = [...IN_EVERY_DRIVER, ...(drivers[0].info.hasQueue ? IN_EVERY_BATCH_DRIVER : [])];
    expect(files).toEqual(expect.arrayContaining(expected));
  });
});
