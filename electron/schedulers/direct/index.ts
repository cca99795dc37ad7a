import type { Scheduler } from '../scheduler.ts';
import { cancel } from './control.ts';
import { enter } from './enter.ts';
import { expandLogPattern } from './logs.ts';
import { plan } from './plan.ts';
import { probe } from './probe.ts';
import { listQueue } from './queue.ts';
import { readSubmitReply } from './submit-reply.ts';
import whyStopped from './why-stopped.sh?raw';

/** Plain processes, on this computer or a workstation. */
export const direct: Scheduler = {
  info: {
    kind: 'direct',
    family: 'direct',
    label: 'No scheduler',
    fields: { walltimeSeconds: 'Walltime', cpus: 'Slots', apptainerImage: 'Apptainer image' },
    ownOptions: {},
    actions: [],
    changes: [],
    mpiLauncher: null,
    staging: [],
    directivePrefix: null,
    traits: [],
    hasQueue: false,
  },
  probe,
  listQueue,
  plan,
  temporaryFiles: ['supervisor.sh', 'cancel'],
  readSubmitReply,
  cancel,
  enter,
  expandLogPattern,
  whyStopped,
};
