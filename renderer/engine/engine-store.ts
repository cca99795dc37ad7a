import { create } from 'zustand';
import { apiOver, engineGone } from '../../shared/api/client.ts';
import type { Api } from '../../shared/api/contract.ts';

interface EngineState {
  client: Api | null;
  /** `lost` keeps the last snapshot on screen while the page reconnects. */
  status: 'connecting' | 'ready' | 'lost';
  hasSnapshot: boolean;
}

export const useEngine = create<EngineState>(() => ({
  client: null,
  status: 'connecting',
  hasSnapshot: false,
}));

export const api: Api = apiOver(
  (name, input) => useEngine.getState().client?.[name](input) ?? Promise.reject(engineGone()),
);
