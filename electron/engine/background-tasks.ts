/** Runs work in the background, one task of each key at a time. */
export class BackgroundTasks<Key = string> {
  readonly #running = new Set<Key>();

  /** Does nothing while a task of this key runs. `work` handles its own failures. `afterwards` may start the next. */
  start(key: Key, work: () => Promise<unknown>, afterwards?: () => void): void {
    if (this.#running.has(key)) return;
    this.#running.add(key);
    void work().finally(() => {
      this.#running.delete(key);
      afterwards?.();
    });
  }
}
