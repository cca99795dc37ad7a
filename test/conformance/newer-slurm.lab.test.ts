import { newerSlurmLab } from '../support/chroot-labs.ts';
import { conformance } from './suite.ts';

conformance({ connection: newerSlurmLab.connection });
