import { expect, test } from 'vitest';
import {
  alternativesTo,
  overrideResources,
  RESOURCE_FIELDS,
  RESOURCE_NAMES,
} from '../../../shared/model/resource-fields.ts';

test.for([
  [{ memoryMb: 100, cpus: 2 }, { memoryPerCpuMb: 50 }, { cpus: 2, memoryPerCpuMb: 50 }],
  [{ memoryPerCpuMb: 50, cpus: 2 }, { memoryMb: 100 }, { cpus: 2, memoryMb: 100 }],
  [{ memoryMb: 100, cpus: 2 }, { cpus: 4 }, { cpus: 4, memoryMb: 100 }],
  [{ memoryMb: 100 }, { memoryMb: undefined, memoryPerCpuMb: undefined }, { memoryMb: 100 }],
])('%j overridden by %j is %j', ([base, chosen, expected]) => {
  expect(overrideResources(base, chosen)).toStrictEqual(expected);
});

test('both ways of asking for memory stay when both are chosen, so that the request can be refused', () => {
  const both = { memoryMb: 100, memoryPerCpuMb: 50 };
  expect(overrideResources({ memoryMb: 1 }, both)).toStrictEqual(both);
});

test('only memory has an alternative', () => {
  expect(alternativesTo('memoryMb')).toEqual(['memoryPerCpuMb']);
  expect(alternativesTo('memoryPerCpuMb')).toEqual(['memoryMb']);
  expect(alternativesTo('cpus')).toEqual([]);
});

test('no two fields share a flag', () => {
  expect(new Set(RESOURCE_NAMES.map((field) => RESOURCE_FIELDS[field].flag)).size).toBe(
    RESOURCE_NAMES.length,
  );
});
