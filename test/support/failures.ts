// Notes each failure in the file that `npm test` prints once all of its suites have ended.
import { appendFileSync } from 'node:fs';

function note(what, errors, printed = '') {
  const file = process.env.JOBDECK_TEST_FAILURES;
  const lines = errors.flatMap(({ stack, message, diff = '' }) => [
    ...String(stack ?? message)
      .split('\n')
      .slice(0, 8),
    ...diff.split('\n').filter(Boolean).slice(0, 30),
  ]);
  lines.push(...printed.split('\n').filter(Boolean).slice(-30));
  if (file)
    appendFileSync(file, `Failed: ${what}\n${lines.map((line) => `    ${line.slice(0, 300)}\n`).join('')}`);
}

export const vitestFailures = {
  onTestRunEnd(modules, unhandled) {
    for (const module of modules) {
      for (const suite of [module, ...module.children.allSuites()])
        if (suite.errors().length > 0) note(module.relativeModuleId, suite.errors());
      for (const test of module.children.allTests('failed'))
        note(`${module.relativeModuleId}: ${test.fullName}`, test.result().errors);
    }
    if (unhandled.length > 0) note('outside any test', unhandled);
  },
};

/** Playwright takes a reporter as a file's default export. */
export default class PlaywrightFailures {
  onTestEnd(test, { status, errors, stderr }) {
    // When a test's process aborts, only what it printed says why.
    if (status === 'failed' || status === 'timedOut')
      note(test.titlePath().slice(2).join(': '), errors, stderr.join(''));
  }
}
