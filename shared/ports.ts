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
