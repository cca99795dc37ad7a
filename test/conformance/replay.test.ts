import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { schedulersNamed } from '../../electron/schedulers/registry.ts';
import { JobdeckError } from '../../shared/model/failure.ts';
import { isFinal } from '../../shared/model/job.ts';
import { formatRanges } from '../../shared/format/ranges.ts';
import { commandOf, factsOf, isListing, RECORDINGS } from './recorder.ts';

const RUNS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) };
const NOISE = [
  'Warning: your AFS token expires in 2 hours',
  'Disk quota: 12 of 50 GB used',
  '\x1b[1;31m*** Maintenance on Tuesday ***\x1b[0m',
  'tput: No value for $TERM and no -T specified',
  '\uFFFD\0<{["',
  '',
];

const asStored = (value) => JSON.parse(JSON.stringify(value) ?? 'null');
const numberOf = ({ schedulerId }) => /\d+/.exec(schedulerId)[0];
const keyOf = (row) => `${row.schedulerId} ${formatRanges(row.indexes ?? [])}`;

/** Null where the driver says that the reply is no answer, which leaves every job as it was. Anything else that it throws is a fault. */
function answerTo(query, output) {
  try {
    return query.parse(output);
  } catch (error) {
    if (error instanceof JobdeckError) return null;
    throw error;
  }
}

/** Long replies mostly repeat themselves, so each reply gets about the same share of the time rather than of the runs. */
const oneOf = (calls) =>
  fc.oneof(
    ...calls.map((call) => ({
      arbitrary: fc.constant(call),
      weight: Math.ceil(1e6 / (call.output.stdout.length + 2000)),
    })),
  );

const accountsFor = ({ rows, unreadable }, number) =>
  rows.some((row) => numberOf(row) === number) ||
  unreadable.some((text) => text.match(/\d+/g)?.includes(number));

describe.for(readdirSync(RECORDINGS).map((file) => basename(file, '.json')))(
  'the recording of %s',
  (name) => {
    // A recording of another version has that after a dash.
    const [kind] = name.split('-');
    const [driver] = schedulersNamed(kind);
    const { calls } = JSON.parse(readFileSync(join(RECORDINGS, `${name}.json`), 'utf8'));
    const make = ({ method, args }) => driver[method](...args);
    const queries = calls.filter(({ output }) => output);
    const wholeRows = new Map();
    const rowsOf = (call) =>
      wholeRows.get(call) ?? wholeRows.set(call, make(call).parse(call.output).rows).get(call);
    const listings = queries.filter(({ method, facts }) => isListing(method) && facts?.length > 0);

    if (!existsSync(join(import.meta.dirname, `${kind}.lab.test.ts`)))
      test('is of the commands that the driver sends today', ({ onTestFinished }) => {
        onTestFinished(() => vi.useRealTimers());
        for (const call of calls) {
          // A command may depend on whether its start time has passed.
          if (call.at) vi.setSystemTime(call.at);
          expect(asStored(commandOf(call.method, make(call))), call.method).toEqual(call.command ?? null);
        }
      });

    test('reads as it did when the scenarios passed', () => {
      const answered = calls.filter((call) => 'facts' in call);
      expect(answered.map(({ method }) => method)).toEqual(
        expect.arrayContaining(['probe', 'listQueue', 'readSubmitReply']),
      );
      for (const call of answered) {
        const answer = call.output ? make(call).parse(call.output) : make(call);
        expect(asStored(factsOf(call.method, answer)), call.method).toEqual(call.facts);
        if (isListing(call.method)) expect(answer?.unreadable ?? []).toEqual([]);
      }
    });

    test('crashes no parser when any stretch of a reply is replaced', async () => {
      await fc.assert(
        fc.property(
          oneOf(queries),
          fc.nat(),
          fc.nat(200),
          fc.string({ unit: 'binary' }),
          fc.boolean(),
          (call, at, length, text, isCut) => {
            const { stdout } = call.output;
            const start = at % (stdout.length + 1);
            const output = {
              ...call.output,
              stdout: stdout.slice(0, start) + text + (isCut ? '' : stdout.slice(start + length)),
            };
            expect(() => [answerTo(make(call), output), driver.readSubmitReply(output)]).not.toThrow();
          },
        ),
        RUNS,
      );
    });

    test('loses no job silently, and invents no ending, when a listing is cut short', async () => {
      await fc.assert(
        fc.property(oneOf(listings), fc.nat(), fc.nat(), (call, a, b) => {
          const { stdout } = call.output;
          const cutAt = (length) => answerTo(make(call), { ...call.output, stdout: stdout.slice(0, length) });
          const [shorter, longer] = [a % stdout.length, b % stdout.length]
            .toSorted((x, y) => x - y)
            .map(cutAt);
          if (!longer) return;
          const whole = rowsOf(call);
          for (const row of shorter?.rows ?? []) expect(accountsFor(longer, numberOf(row))).toBe(true);
          for (const row of longer.rows.filter(({ status }) => status.state && isFinal(status.state)))
            expect(
              whole.filter((other) => keyOf(other) === keyOf(row)).map(({ status }) => status.state),
            ).toContain(row.status.state);
        }),
        RUNS,
      );
    });

    test('loses no job silently when other programs print between its lines', async () => {
      const noise = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...NOISE)), { minLength: 1, maxLength: 5 });
      await fc.assert(
        fc.property(oneOf(listings), noise, (call, insertions) => {
          const lines = call.output.stdout.split('\n');
          for (const [at, text] of insertions) lines.splice(at % (lines.length + 1), 0, text);
          const noisy = answerTo(make(call), {
            ...call.output,
            stdout: lines.join('\n'),
            stderr: `${call.output.stderr}${NOISE[0]}\n`,
          });
          for (const row of noisy ? rowsOf(call) : []) expect(accountsFor(noisy, numberOf(row))).toBe(true);
        }),
        RUNS,
      );
    });
  },
);
