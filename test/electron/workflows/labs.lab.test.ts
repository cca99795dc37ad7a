import { describe } from 'vitest';
import { condorLab, sgeLab } from '../../support/chroot-labs.ts';
import { lab } from '../../support/lab.ts';
import { workflowsOn } from './on-a-cluster.ts';

describe.concurrent.each([
  ['Slurm', lab],
  ['Grid Engine', sgeLab],
  ['HTCondor', condorLab],
])('on %s', (_, { connection }) => workflowsOn(connection));
