import { wholeNumber } from '../model/request.ts';
import { id, returns } from './call.ts';

export interface OpenPort {
  port: number;
  /** On 127.0.0.1 of this computer. */
  localPort: number;
}

export interface JobPorts {
  /** The job's first node, as the login node knows it. */
  host: string;
  ports: OpenPort[];
}

const port = wholeNumber(1, 65_535);

export const portContract = {
  listPorts: returns<JobPorts>()({ id }),
  /** Open until the job ends or this client goes. */
  openPort: returns<OpenPort & { host: string }>()({ id, port, localPort: port.optional() }),
  closePort: returns<null>()({ id, port }),
};
