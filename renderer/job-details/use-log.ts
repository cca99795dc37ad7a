import { useEffect, useState } from 'react';
import { type Failure, toFailure } from '../../shared/failure.ts';
import type { LogChunk } from '../../shared/job.ts';
import { api } from '../engine/engine-store.ts';
import { appendLog } from './log-text.ts';

const TAIL_BYTES = 256 * 1024;
const FOLLOW_MS = 1000;
/** While there is no log yet, or no connection. */
const RETRY_MS = 3000;

export interface LogSource {
  id: string;
  task: number | undefined;
  stream: 'stdout' | 'stderr';
}

interface Log {
  /** The latest read; null until the first. */
  chunk: LogChunk | null;
  text: string;
  /** The text does not begin where the file does. */
  isPartial: boolean;
  failure: Failure | null;
}

const EMPTY: Log = { chunk: null, text: '', isPartial: false, failure: null };

/** Opens a log at its end and follows it by offset until the job has ended. Returns the function that stops it. */
function follow(source: LogSource, show: (log: Log) => void): () => void {
  let log = EMPTY;
  let offset = -TAIL_BYTES;
  let decoder = new TextDecoder();
  let timer: number | undefined;
  let isStopped = false;

  const take = (chunk: LogChunk): void => {
    if (chunk.notice !== null || chunk.start !== offset || chunk.path !== log.chunk?.path) {
      decoder = new TextDecoder();
      log = { ...EMPTY, isPartial: chunk.start > 0 };
    }
    const bytes = Uint8Array.from(atob(chunk.base64), (character) => character.charCodeAt(0));
    const { text, dropped } = appendLog(log.text, decoder.decode(bytes, { stream: true }));
    log = { chunk, text, isPartial: log.isPartial || dropped, failure: null };
    // A job that writes faster than we read is rejoined at its end.
    offset = chunk.notice !== null || chunk.end < chunk.size ? -TAIL_BYTES : chunk.end;
  };
  const read = async (): Promise<void> => {
    await api
      .readLog({ ...source, offset })
      .then(take, (error: unknown) => (log = { ...log, failure: toFailure(error) }));
    if (isStopped) return;
    show(log);
    if (log.chunk?.ended && !log.failure && log.chunk.end >= log.chunk.size) return;
    timer = window.setTimeout(() => void read(), log.failure || log.chunk?.notice ? RETRY_MS : FOLLOW_MS);
  };
  void read();
  return () => {
    isStopped = true;
    clearTimeout(timer);
  };
}

/** Starts afresh when `run` changes, as a job that has started or been requeued may write another file. */
export function useLog({ id, task, stream }: LogSource, run: string | null): Log {
  const [log, setLog] = useState(EMPTY);
  // oxlint-disable-next-line react/exhaustive-effect-dependencies
  useEffect(() => follow({ id, task, stream }, setLog), [id, task, stream, run]);
  return log;
}
