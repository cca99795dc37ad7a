// Slurm's lists of generic resources, such as `gpu:a100:4(S:0-1),scratch:10G`.

export interface Gpus {
  type: string | null;
  count: number;
}

const GPU_ENTRY = /^(?:gres[/:])?gpu(?::|$)/;

function entriesOf(gres: string): string[] {
  return gres
    .replace(/\([^)]*\)/g, '')
    .split(',')
    .filter((entry) => entry !== '' && !/^none$/i.test(entry));
}

/** Reads `2`, `a100:2` or `a100`, as --gpus takes them. */
export function gpusOf(text: string): Gpus {
  const parts = text.split(':').filter((part) => part !== '' && part !== 'no_consume');
  const count = /^\d+$/.test(parts.at(-1) ?? '') ? Number(parts.pop()) : 1;
  return { type: parts[0] ?? null, count };
}

export function gpusIn(gres: string): Gpus[] {
  return entriesOf(gres)
    .filter((entry) => GPU_ENTRY.test(entry))
    .map((entry) => gpusOf(entry.replace(GPU_ENTRY, '')));
}

export function otherThanGpus(gres: string): string[] {
  return entriesOf(gres).filter((entry) => !GPU_ENTRY.test(entry));
}
