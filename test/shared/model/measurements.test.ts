import { expect, test } from 'vitest';
import {
  combineMeasurements,
  MEASUREMENT_NAMES,
  MEASUREMENTS,
  measurementsOf,
  NOT_MEASURED,
} from '../../../shared/model/measurements.ts';

const measured = (known) => ({ ...NOT_MEASURED, ...known });

test('an array has the sum of its tasks’ CPU time and the highest peak, without the tasks that were not measured', () => {
  const tasks = [
    {},
    { cpuSeconds: 10, peakMemoryMb: 300 },
    { cpuSeconds: 2.5 },
    { cpuSeconds: 0, peakMemoryMb: 100 },
  ];
  expect(combineMeasurements(tasks.map(measured))).toEqual(measured({ cpuSeconds: 12.5, peakMemoryMb: 300 }));
});

test('what no task measured is null, and not zero', () => {
  for (const tasks of [[], [NOT_MEASURED, NOT_MEASURED]])
    expect(combineMeasurements(tasks)).toMatchObject({ cpuSeconds: null, peakMemoryMb: null });
});

test('a second source fills only the gaps of the first, and zero is no gap', () => {
  const queue = { state: 'succeeded', cpuSeconds: 0, peakMemoryMb: null };
  expect(measurementsOf(queue, { cpuSeconds: 9, peakMemoryMb: 64 })).toStrictEqual(
    measured({ cpuSeconds: 0, peakMemoryMb: 64 }),
  );
});

test('a record that was stored before a measurement existed has null for it', () => {
  expect(measurementsOf({ cpuSeconds: 3 })).toStrictEqual(measured({ cpuSeconds: 3, peakMemoryMb: null }));
});

test.for(MEASUREMENT_NAMES)('the heading of %s cannot be the name of a sweep’s parameter', (name) => {
  expect(MEASUREMENTS[name].csvHeading).toContain(' ');
});
