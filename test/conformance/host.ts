// The suite on the host that run.ts was given.
import { conformance } from './suite.ts';

conformance(JSON.parse(process.env.JOBDECK_CONFORMANCE));
