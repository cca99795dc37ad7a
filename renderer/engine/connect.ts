import { createClient } from '../../shared/client.ts';
import type { Changes, Channel } from '../../shared/contract.ts';
import type { DesktopBridge } from '../../shared/desktop-bridge.ts';
import { socketChannel } from '../../shared/socket-channel.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { useDesk } from '../desk/desk-store.ts';
import { applyJobChanges, replaceJobs } from '../jobs/jobs-store.ts';
import { ask } from '../prompts/prompts-store.ts';
import { useEngine } from './engine-store.ts';

declare global {
  interface Window {
    jobdeck?: DesktopBridge;
  }
}

const RECONNECT_MS = 1500;

function changed({ clusters, checks, jobs = [], removedJobIds = [], desk }: Changes): void {
  if (desk) useDesk.setState(desk);
  if (clusters) useClusters.setState({ clusters });
  if (checks)
    useClusters.setState((state) => ({
      clusters: state.clusters.map((cluster) =>
        Object.hasOwn(checks, cluster.name) ? { ...cluster, ...checks[cluster.name] } : cluster,
      ),
    }));
  if (jobs.length + removedJobIds.length > 0) applyJobChanges(jobs, removedJobIds);
}

async function converse(channel: Channel): Promise<void> {
  const client = createClient(channel, { changed, ask });
  const { clusters, schedulers, jobs, desk } = await client.watch({});
  useDesk.setState(desk);
  useClusters.setState({ clusters, schedulers });
  replaceJobs(jobs);
  useEngine.setState({ client, status: 'ready', hasSnapshot: true });
}

function lose(): void {
  useEngine.setState({ client: null, status: 'lost' });
}

function connectOverSocket(): void {
  const socket = new WebSocket(new URL('engine', location.href.replace(/^http/, 'ws')));
  socket.addEventListener('open', () => void converse(socketChannel(socket)).catch(() => socket.close()));
  socket.addEventListener('close', () => {
    lose();
    setTimeout(connectOverSocket, RECONNECT_MS);
  });
}

export function connectToEngine(): void {
  const bridge = window.jobdeck;
  if (!bridge) return connectOverSocket();
  // In the desktop app the engine outlives the page, so that line never closes.
  converse({
    send: (message) => bridge.send(message),
    onMessage: (listener) => bridge.open(listener),
    onClose: () => {},
  }).catch(lose);
}
