/** Tests that no lab of ours can run, by a part of their file's path. */
const CANNOT_RUN = {
  'differential/conda': 'it needs conda and Lmod in the folder that JOBDECK_TEST_CONDA names',
  'disk/disk.lab': 'it needs loop devices and FUSE, which a container may lack',
  'pbs/two-servers': 'it needs two PBS servers, described in JOBDECK_PBS_SITE',
  'real-electron': 'it needs a display and Electron’s binary, or an installed app',
};

/** Names each skipped test. False if the labs are required and one was skipped without a listed reason. */
export function reportSkipped(tests) {
  const reasonFor = (file) =>
    Object.entries(CANNOT_RUN).find(([part]) => file.replaceAll('\\', '/').includes(part))?.[1];
  const lines = tests.map(({ file, title }) =>
    reasonFor(file) ? `Not run: ${file}, as ${reasonFor(file)}.` : `Skipped: ${file}: ${title}`,
  );
  for (const line of new Set(lines)) console.log(line);
  if (!process.env.JOBDECK_REQUIRE_LAB || tests.every(({ file }) => reasonFor(file))) return true;
  console.error('The labs are required, so no test may be skipped unless test/support/skipped.ts says why.');
  return false;
}

export const vitestSkips = {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap((module) => {
      const file = module.relativeModuleId;
      const titles = [...module.children.allTests('skipped')].map(({ fullName }) => fullName);
      return (module.state() === 'skipped' ? ['all of it'] : titles).map((title) => ({ file, title }));
    });
    if (!reportSkipped(skipped)) process.exitCode = 1;
  },
};

/** Playwright takes a reporter as a file's default export. */
export default class PlaywrightSkips {
  #skipped = [];

  onTestEnd(test, { status }) {
    if (status === 'skipped') this.#skipped.push({ file: test.titlePath()[2], title: test.title });
  }

  onEnd() {
    return reportSkipped(this.#skipped) ? undefined : { status: 'failed' };
  }
}
