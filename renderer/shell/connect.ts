import { notifications as toasts } from '@mantine/notifications';
import { createClient } from '../../shared/api/client.ts';
import type { Changes, Channel } from '../../shared/api/contract.ts';
import type { DesktopBridge } from '../../shared/api/desktop-bridge.ts';
import type { UserState } from '../../shared/api/notifications.ts';
import { socketChannel } from '../../shared/api/socket-channel.ts';
import { useClusters } from '../clusters/clusters-store.ts';
import { useNotifications } from '../notifications/notifications-store.ts';
import { useDesktop } from '../settings/desktop-store.ts';
import { useSettings } from '../settings/settings-store.ts';
import { applyJobChanges, replaceJobs } from '../jobs/jobs-store.ts';
import { applyPipelineChanges, replacePipelines } from '../pipelines/pipelines-store.ts';
import { ask } from '../prompts/prompts-store.ts';
import { useEngine } from '../engine/engine-store.ts';

declare global {
  interface Window {
    jobdeck?: DesktopBridge;
  }
}

const RECONNECT_MS = 1500;
const RESTART_TOAST = 'engine-restarted';

function takeUserState({ settings, notifications }: UserState): void {
  useSettings.setState(settings);
  useNotifications.setState({ notifications });
}

function changed(changes: Changes): void {
  const {
    clusters,
    checks,
    jobs = [],
    removedJobIds = [],
    pipelines,
    removedPipelineIds = [],
    desk,
  } = changes;
  if (pipelines) applyPipelineChanges(pipelines, removedPipelineIds);
  if (desk) takeUserState(desk);
  // First, so that a cluster which is removed takes its last changes along.
  if (jobs.length + removedJobIds.length > 0) applyJobChanges(jobs, removedJobIds);
  if (clusters) useClusters.setState({ clusters });
  if (checks)
    useClusters.setState((state) => ({
      clusters: state.clusters.map((cluster) =>
        Object.hasOwn(checks, cluster.name) ? { ...cluster, ...checks[cluster.name] } : cluster,
      ),
    }));
}

async function synchronise(channel: Channel): Promise<void> {
  const client = createClient(channel, { changed, ask });
  const { clusters, schedulers, jobs, pipelines, desk } = await client.watch({});
  takeUserState(desk);
  useClusters.setState({ clusters, schedulers });
  replacePipelines(pipelines);
  replaceJobs(jobs);
  useEngine.setState({ client, status: 'ready', hasSnapshot: true });
}

function lose(): void {
  useEngine.setState({ client: null, status: 'lost' });
}

function connectOverSocket(): void {
  const socket = new WebSocket(new URL('engine', location.href.replace(/^http/, 'ws')));
  socket.addEventListener('open', () => void synchronise(socketChannel(socket)).catch(() => socket.close()));
  socket.addEventListener('close', () => {
    lose();
    setTimeout(connectOverSocket, RECONNECT_MS);
  });
}

function announceRestart(): void {
  toasts.show({
    id: RESTART_TOAST,
    color: 'yellow',
    title: 'The Jobdeck engine stopped, and has started again',
    message:
      'No job or draft was lost. Clusters sign in again. File transfers, terminals and forwarded ports have stopped; start them again if you need them.',
    autoClose: 20_000,
    closeButtonProps: { 'aria-label': 'Close' },
  });
}

function connectOverBridge(bridge: DesktopBridge): void {
  /** Stands for the connection to one run of the engine. */
  let connection: EventTarget | null = null;
  const connect = async (events: EventTarget): Promise<void> => {
    const isRestart = useEngine.getState().hasSnapshot;
    await synchronise({
      send: (message) => bridge.send(message),
      onMessage: (listener) =>
        events.addEventListener('message', (event) => listener((event as MessageEvent<string>).data)),
      onClose: (listener) => events.addEventListener('close', listener),
    });
    if (isRestart) announceRestart();
  };
  bridge.open(
    (status) => {
      useDesktop.setState(status);
      if (status.engine.state !== 'running') {
        connection?.dispatchEvent(new Event('close'));
        connection = null;
        toasts.hide(RESTART_TOAST);
        lose();
      } else if (!connection) connect((connection = new EventTarget())).catch(lose);
    },
    (data) => connection?.dispatchEvent(new MessageEvent('message', { data })),
  );
}

export function connectToEngine(): void {
  if (window.jobdeck) connectOverBridge(window.jobdeck);
  else connectOverSocket();
}
