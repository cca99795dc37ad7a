import { sgeLab } from '../support/chroot-labs.ts';
import { conformance } from './suite.ts';

conformance({ connection: sgeLab.connection, lagSeconds: 10 });
