import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { projectFileText } from '../../../electron/projects/starter-file.ts';
import { failureOf, startEngine } from '../../support/engine.ts';
import { laptopFolder } from '../../support/transfers.ts';

const { api } = startEngine({ closeWith: afterAll });
const SETTINGS = {
  cluster: 'local',
  links: ['data', '007'],
  workdir: '/scratch/a b',
  modules: ['gcc/12'],
  resources: { walltimeSeconds: 93_784, memoryMb: 1536, gpus: 2, queue: 'gpu' },
};

describe.for([
  ['computer', undefined],
  ['cluster', 'local'],
])('a jobdeck.yaml on the %s', ([side, cluster]) => {
  const read = (text) => {
    const folder = laptopFolder({ 'jobdeck.yaml': text, 'scripts/deep/run.sh': '' });
    return { folder, defaults: api.readProject({ cluster, folder: join(folder, 'scripts/deep') }) };
  };

  test.for([
    ['as it is written', (text) => text],
    ['saved on Windows', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ])('is found above a script, and read %s', async ([, save]) => {
    const { folder, defaults } = read(save(projectFileText(SETTINGS)));
    const { links, ...others } = SETTINGS;
    expect(await defaults).toEqual({
      ...others,
      path: join(folder, 'jobdeck.yaml'),
      code: { side, folder, links },
    });
  });

  test('may be absent, or empty', async () => {
    expect(await api.readProject({ cluster, folder: laptopFolder() })).toBe(null);
    expect(await read('links:\n').defaults).toMatchObject({ modules: [], resources: {} });
  });

  test.for([
    ['code: .\nlink: data', 'line 2: “link” is not a key of a project. Did you mean “links”?'],
    ['resources:\n  mem: 4G', 'line 2: “mem” is not a key of the resources. Did you mean “memory”?'],
    ['resources: { time: soon }', '“time” must be a time'],
    ['code: .\nlinks: [../data]', 'must be a path inside the project'],
    ['links: data', 'has links, but no code'],
    [Buffer.from('code: .', 'utf16le'), 'is not UTF-8 text'],
  ])('is refused for %j', async ([text, message]) => {
    expect((await failureOf(read(text).defaults)).message).toContain(message);
  });
});
