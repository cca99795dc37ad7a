import { fillShell } from './shell-template.ts';
import source from './with-timeout.sh?raw';

/**
 * Defines `jd_briefly COMMAND...`, for answers that we can do without.
 * A scheduler's clients wait for a daemon that hangs, some of them without end.
 */
export const WITH_TIMEOUT = fillShell(source);
