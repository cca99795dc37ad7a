import { condorLab } from '../support/chroot-labs.ts';
import { conformance } from './suite.ts';

conformance({ connection: condorLab.connection });
