// Keeps the driver's commands and the scheduler's real replies from a run in which every scenario passed.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, vi } from 'vitest';
import { schedulers } from '../../electron/schedulers/registry.ts';

export const RECORDINGS = join(import.meta.dirname, 'recordings');
const METHODS = [
  'probe',
  'listQueue',
  'accounting',
  'plan',
  'readSubmitReply',
  'dryRun',
  'cancel',
  'control',
  'change',
  'fetchScript',
  'whyWaiting',
  'choices',
  'capacity',
  'listOthers',
];

export const isListing = (method) => method === 'listQueue' || method === 'accounting';

/** What a call sends to the cluster. */
export function commandOf(method, made) {
  if (method === 'plan')
    return {
      argv: made.argv,
      stdin: made.stdin,
      header: made.header,
      prelude: made.prelude,
      files: made.files,
    };
  return made.script;
}

/** The facts of an answer, without our own wording. */
export function factsOf(method, answer) {
  if (method === 'readSubmitReply')
    return { kind: answer.kind, schedulerId: answer.schedulerId, field: answer.failure?.field };
  if (method === 'whyWaiting') return { estimatedStartAt: answer.estimatedStartAt };
  if (method === 'dryRun') return { field: answer.refusal?.field };
  if (method === 'capacity') return answer.nodes;
  if (!isListing(method) || !answer) return answer;
  return answer.rows.map(
    ({ schedulerId, token, indexes, status: { state, exitCode, signal, startedAt, endedAt, hosts } }) =>
      JSON.stringify([schedulerId, token, indexes, state, exitCode, signal, startedAt, endedAt, hosts]),
  );
}

/** A call is kept only if it shows something that no earlier one did. */
function noveltiesOf(method, args, made, answer) {
  if (isListing(method) && answer)
    return answer.rows.map(({ indexes, status }) =>
      [indexes !== null, status.state, status.exitCode, status.signal].join(),
    );
  if (method === 'plan')
    return [
      [
        Object.keys(args[0].resources),
        args[0].array !== null,
        args[0].after.length,
        args[0].request.args.length,
      ].join(),
    ];
  if (method === 'readSubmitReply') return [made.kind + made.schedulerId?.replace(/\d+/, '')];
  if (method === 'cancel') return [args[1].some(({ indexes }) => indexes)];
  return [method === 'control' ? args[1] : method === 'dryRun' ? answer.refusal === null : ''];
}

export function recordDrivers(siteOf) {
  const calls = [];
  const seen = new Set();
  let hasFailed = false;

  function keep(kind, method, args, made, output, answer) {
    const novelties = noveltiesOf(method, args, made, answer).map(
      (novelty) => `${kind} ${method} ${novelty}`,
    );
    if (novelties.every((novelty) => seen.has(novelty))) return;
    novelties.forEach((novelty) => seen.add(novelty));
    const facts =
      output || method === 'readSubmitReply' ? factsOf(method, output ? answer : made) : undefined;
    calls.push({ kind, method, at: Date.now(), args, command: commandOf(method, made), output, facts });
  }

  for (const driver of schedulers) {
    for (const method of METHODS.filter((name) => driver[name])) {
      const original = driver[method];
      vi.spyOn(driver, method).mockImplementation((...args) => {
        const made = original(...args);
        if (!made?.parse) {
          if (made) keep(driver.info.kind, method, args, made);
          return made;
        }
        const parse = ({ status, stdout, stderr }) => {
          const answer = made.parse({ status, stdout, stderr });
          keep(driver.info.kind, method, args, made, { status, stdout, stderr }, answer);
          return answer;
        };
        return { ...made, parse };
      });
    }
  }

  afterEach(({ task }) => void (hasFailed ||= task.result?.state === 'fail'));
  afterAll(() => {
    const { info, target } = siteOf();
    if (hasFailed || !info) return;
    const file = join(RECORDINGS, `${info.kind}.json`);
    const own = calls.flatMap(({ kind, ...call }) => (kind === info.kind ? JSON.stringify(call) : []));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `{"version":${JSON.stringify(target.version)},"calls":[\n${own.join(',\n')}\n]}\n`);
  });
}
