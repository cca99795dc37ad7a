import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Journal, rowsIn } from '../../../electron/workflows/journal.ts';
import { loadWorkflow } from '../../../electron/workflows/load.ts';
import { rowsOf } from '../../../electron/workflows/model.ts';
import { nextBatches } from '../../../electron/workflows/next-steps.ts';
import { assess, openTasks, sumOf } from '../../../electron/workflows/progress.ts';
import { includesIndex } from '../../../shared/format/ranges.ts';
import { hasRunEnded } from '../../../shared/model/workflow.ts';
import { spawnEngine } from '../../support/engine-process.ts';
import { scratchFolder } from '../../support/folders.ts';
import { newProject, startRun } from '../../support/workflows.ts';

const LISTS = [null, ['a', 'b', 'c'], ['x', 'y']];

/** Each step may need any before it, fan out over one of two lists, be empty, share a group, and fail in some rows. */
const graphs = (most) =>
  fc
    .array(
      fc.record({
        needs: fc.array(fc.nat(), { maxLength: 3 }),
        foreach: fc.constantFrom(...LISTS),
        isEmpty: fc.nat(6).map((roll) => roll === 6),
        isGrouped: fc.nat(3).map((roll) => roll === 3),
        fails: fc.array(
          fc.nat(7).map((roll) => roll === 7),
          { minLength: 3, maxLength: 3 },
        ),
      }),
      { minLength: 3, maxLength: most, size: 'max' },
    )
    .map((steps) =>
      steps.map((step, at) => ({
        ...step,
        name: `s${at}`,
        needs: at > 0 ? [...new Set(step.needs.map((parent) => parent % at))] : [],
      })),
    );

function fileOf(graph, cap, run) {
  const steps = graph.map((step) => [
    step.name,
    {
      needs: step.needs.map((parent) => `s${parent}`),
      foreach: step.foreach ?? undefined,
      run: step.isEmpty ? undefined : run(step),
      group: step.isGrouped && !step.isEmpty ? `g${LISTS.indexOf(step.foreach)}` : undefined,
    },
  ]);
  return JSON.stringify({ max_jobs: cap, steps: Object.fromEntries(steps.toReversed()) });
}

/** Worked out from the rules alone: by task, the commands that must come first, and how it must end. */
function expectationsOf(graph) {
  const tasks = new Map();
  for (const step of graph)
    for (const row of (step.foreach ?? ['']).keys()) {
      const parents = step.needs.flatMap((number) => {
        const { name, foreach } = graph[number];
        return (foreach && foreach === step.foreach ? [row] : [...(foreach ?? ['']).keys()]).map(
          (other) => `${name} ${other}`,
        );
      });
      const isFree = parents.every((parent) => tasks.get(parent).state === 'succeeded');
      tasks.set(`${step.name} ${row}`, {
        isEmpty: step.isEmpty,
        before: parents.flatMap((parent) => (tasks.get(parent).isEmpty ? tasks.get(parent).before : parent)),
        state: !isFree ? 'skipped' : step.fails[row] && !step.isEmpty ? 'failed' : 'succeeded',
      });
    }
  return tasks;
}

/** `events` are `start TASK` and `end TASK`, in the order in which they happened. */
function judge(graph, events, states, cap) {
  const expected = expectationsOf(graph);
  const [started, ended] = [new Set(), new Set()];
  for (const event of events) {
    const [, kind, task] = /^(\w+) (.*)$/.exec(event);
    if (kind === 'end') ended.add(task);
    else {
      expect(started.has(task), `${task} ran twice`).toBe(false);
      expect(
        expected.get(task).before.filter((parent) => !ended.has(parent)),
        `${task} ran too early`,
      ).toEqual([]);
      started.add(task);
    }
    expect(started.size - ended.size).toBeLessThanOrEqual(cap);
  }
  expect(started).toEqual(
    new Set(
      [...expected].filter(([, { state, isEmpty }]) => state !== 'skipped' && !isEmpty).map(([task]) => task),
    ),
  );
  expect(states).toEqual(Object.fromEntries([...expected].map(([task, { state }]) => [task, state])));
}

test('the planner keeps order, the cap and at-most-once, however jobs end and whenever it restarts', async () => {
  const property = fc.asyncProperty(
    graphs(9),
    fc.integer({ min: 1, max: 5 }),
    fc.boolean(),
    fc.gen(),
    async (graph, cap, isDetached, draw) => {
      const { workflow } = await loadWorkflow(
        '/nowhere/workflow.yaml',
        fileOf(graph, cap, () => 'true'),
      );
      // Some groups cannot be one job.
      fc.pre(workflow !== null);
      const plan = {
        ...workflow,
        steps: workflow.steps.map((step) => ({ ...step, reused: [], isHandedOver: isDetached })),
      };
      const [entries, events, done] = [[], [], new Set()];
      let journal = new Journal(plan.sets);
      const append = (entry) => journal.add(entries[entries.push(JSON.parse(JSON.stringify(entry))) - 1]);
      // The scheduler: for each batch, the state of each position.
      const jobs = new Map();
      const segmentsOf = ({ number }) =>
        (jobs.get(number) ?? []).map((state, at) => ({ positions: [[at + 1, at + 1]], state }));
      const isOver = (number) => jobs.get(number).every((state) => state !== 'queued');
      const isDead = ({ after }) => after.some((number) => jobs.get(number).includes('ended'));

      const isDone = ({ step, isPerRow }, row) =>
        (isPerRow ? [row] : [...rowsOf(plan.sets, plan.steps[step]).keys()]).every((other) =>
          done.has(`${plan.steps[step].name} ${other}`),
        );

      function carryOut(batch, at) {
        const row = rowsIn(batch)[at];
        const outcomes = batch.steps.map((number) => {
          const { name, parents } = plan.steps[number];
          const unsure = parents.filter(({ step }) =>
            batch.unsure.some((other) => other.step === step && includesIndex(other.rows, row + 1)),
          );
          if (isDead(batch) || !unsure.every((edge) => isDone(edge, row)))
            return { state: 'failed', wasTried: false };
          events.push(`start ${name} ${row}`, `end ${name} ${row}`);
          if (graph[name.slice(1)].fails[row]) return { state: 'failed', wasTried: true, mayRetry: true };
          done.add(`${name} ${row}`);
          return { state: 'succeeded', wasTried: true };
        });
        const isGood = outcomes.every(({ state }) => state === 'succeeded');
        jobs.get(batch.number)[at] = isGood ? 'succeeded' : 'ended';
        if (!isGood)
          append({
            kind: 'report',
            report: { batch: batch.number, positions: [[at + 1, at + 1]], outcomes },
          });
      }

      for (let round = 0; ; round++) {
        if (draw(fc.boolean)) journal = new Journal(plan.sets, entries);
        for (const batch of nextBatches(plan, journal, assess(plan, journal, segmentsOf), 0)) {
          expect(isDetached && round > 0, 'a detached graph goes in at once').toBe(false);
          append({ kind: 'batch', batch });
          jobs.set(
            batch.number,
            rowsIn(batch).map(() => 'queued'),
          );
        }
        const queued = journal.batches.flatMap((batch) =>
          jobs.get(batch.number).flatMap((state, at) => (state === 'queued' ? [[batch, at]] : [])),
        );
        if (!isDetached) expect(queued.length).toBeLessThanOrEqual(cap);
        if (queued.length === 0) break;
        const free = queued.filter(([batch]) => [...batch.after, ...batch.afterEnded].every(isOver));
        for (const [batch, at] of draw(fc.shuffledSubarray, free, { minLength: 1 })) carryOut(batch, at);
      }
      const progress = assess(plan, journal, segmentsOf);
      expect(openTasks(sumOf(progress))).toBe(0);
      judge(
        graph,
        events,
        Object.fromEntries(
          progress.flatMap(({ states }, number) =>
            states.map((state, row) => [`${plan.steps[number].name} ${row}`, state]),
          ),
        ),
        cap,
      );
    },
  );
  await fc.assert(property, { numRuns: Number(process.env.JOBDECK_GRAPHS ?? 100) });
});

test('real processes keep order, the cap and at-most-once while the engine is killed', async () => {
  const folder = scratchFolder();
  let engine = await spawnEngine(folder);
  onTestFinished(() => engine.kill());
  await engine.api.updateCluster({
    cluster: 'local',
    settings: { connection: { kind: 'local' }, lagSeconds: 0, maxActiveJobs: 32 },
  });
  const command = ({ name, fails }) => {
    const task = `${name} $((JOBDECK_ROW - 1))`;
    return `echo "start ${task}" >>events; sleep 0.2; echo "end ${task}" >>events; codes=(0 ${fails.map(Number).join(' ')}); exit \${codes[JOBDECK_ROW]}`;
  };
  const seed = Date.now();
  const cases = [];
  for (const [graph, cap] of await fc.sample(fc.tuple(graphs(5), fc.integer({ min: 2, max: 3 })), {
    seed,
    numRuns: 20,
    unbiased: true,
  })) {
    const project = newProject(fileOf(graph, cap, command));
    const { problems } = await engine.api.checkWorkflow({
      path: project.path,
      text: project.read('workflow.yaml'),
    });
    if (problems.length === 0 && cases.length < 3)
      cases.push({ graph, cap, project, run: await startRun(engine.api, project) });
  }
  try {
    for (const milliseconds of await fc.sample(fc.nat(1500), { seed, numRuns: 3, unbiased: true })) {
      await new Promise((resolve) => setTimeout(resolve, milliseconds));
      await engine.kill();
      engine = await spawnEngine(folder);
    }
    await expect
      .poll(async () => (await engine.api.listRuns({})).runs.every(hasRunEnded), { timeout: 150_000 })
      .toBe(true);
    for (const { graph, cap, project, run } of cases) {
      const states = {};
      for (const { name } of graph)
        for (const [row, { state }] of (
          await engine.api.listRunTasks({ id: run.id, step: name })
        ).tasks.entries())
          states[`${name} ${row}`] = state;
      judge(graph, project.read('events').split('\n').filter(Boolean), states, cap);
    }
  } catch (error) {
    throw new Error(`With seed ${seed}: ${error.message}`, { cause: error });
  }
});
