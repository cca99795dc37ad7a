// Each site names its own resources and parallel environments.
import type { Description } from '../../../shared/model/scheduler-status.ts';
import type { Installation } from '../scheduler.ts';
import { megabytesOf, secondsOf, type Settings } from './values.ts';

export type Traits = Installation['traits'];

/** In the order in which they are preferred. */
export const MEMORY_NAMES = ['h_vmem', 'm_mem_free', 'mem_free', 'virtual_free', 'h_data', 'h_rss', 'mem'];
export const GPU_NAMES = ['gpu', 'gpus', 'ngpus', 'gpu_card', 'num_gpus', 'cuda'];

export interface Complex {
  name: string;
  /** Grid Engine multiplies a request for it by the job's slots. */
  isPerSlot: boolean;
}

export function complexNamed(name: string, traits: Traits): Complex {
  return { name, isPerSlot: !traits.perJobResources?.split(' ').includes(name) };
}

export function memoryComplex(traits: Traits): Complex {
  return complexNamed(traits.memoryResource || 'h_vmem', traits);
}

export function gpuComplex(traits: Traits): Complex | null {
  return traits.gpuResource ? complexNamed(traits.gpuResource, traits) : null;
}

/** Whether a parallel environment keeps all slots on one host. Without the site's word, its name decides. */
export function isOneHost(environment: string, { oneHostEnvironments }: Traits = {}): boolean {
  return oneHostEnvironments?.split(' ').includes(environment) ?? !/mpi|orte|^dc/i.test(environment);
}

/** What a job's hard requests come to. */
export function sizeOf(
  requests: Settings,
  slots: number,
  environment: string | null,
  traits: Traits,
): Pick<Description, 'cpus' | 'memoryMb' | 'gpus' | 'limitSeconds'> {
  const total = (complex: Complex | null, read: (text?: string) => number | null): number | null =>
    (complex && (read(requests[complex.name]) ?? 0) * (complex.isPerSlot ? slots : 1)) || null;
  const isSpread = slots > 1 && environment !== null && !isOneHost(environment, traits);
  return {
    cpus: slots,
    memoryMb: isSpread ? null : total(memoryComplex(traits), megabytesOf),
    gpus: total(gpuComplex(traits), Number),
    limitSeconds: secondsOf(requests.h_rt) ?? secondsOf(requests.s_rt),
  };
}
