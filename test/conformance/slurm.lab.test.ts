import { lab } from '../support/lab.ts';
import { conformance } from './suite.ts';

conformance({ connection: lab.connection });
