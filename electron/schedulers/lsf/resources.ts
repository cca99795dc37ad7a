// LSF counts slots. This turns nodes, tasks, CPUs and memory into -n, -M and one -R.
import { cannotExpress } from '../refusals.ts';
import type { PlanInput } from '../scheduler.ts';
import type { Dialect } from './dialect.ts';
import { type Option, requirementsOf, valueOf } from './directives.ts';
import { isPerSlot, readMemory, writeMemory } from './memory.ts';
import { formatSections, hostsIn, reservedMemoryIn, sectionsOf, withMemory } from './requirements.ts';

export interface Allocation {
  flags: { n?: string; M?: string; R?: string };
  slots: number;
  /** Per node. */
  memoryMb: number | null;
}

interface Layout {
  slots: number;
  /** Null leaves the script's own. */
  span: string | null;
}

function layoutOf(
  { label, isIbm }: Dialect,
  { resources, request }: PlanInput,
  scriptSlots: number | null,
): Layout {
  const { nodes, cpus = 1 } = resources;
  // A script's -n is its number of threads unless it is started through MPI.
  const scriptTasks = resources.cpus && !request.mpi ? null : scriptSlots;
  const tasks = resources.tasks ?? scriptTasks ?? nodes ?? 1;
  const slots = tasks * cpus;
  if (nodes === 1 || (!nodes && tasks === 1 && cpus > 1)) return { slots, span: 'hosts=1' };
  // A task's slots must not be spread over two hosts.
  if (!nodes) return { slots, span: cpus === 1 ? null : `${isIbm ? 'block' : 'ptile'}=${cpus}` };
  const tasksPerNode = Math.ceil(tasks / nodes);
  if (Math.ceil(tasks / tasksPerNode) !== nodes)
    throw cannotExpress(
      label,
      `${tasks} tasks on ${nodes} nodes`,
      'Make the number of tasks a multiple of the number of nodes.',
      'nodes',
    );
  return { slots, span: `ptile=${tasksPerNode * cpus}` };
}

export function allocate(dialect: Dialect, input: PlanInput, options: Option[]): Allocation {
  const { resources, target } = input;
  const { traits } = target;
  const { memoryMb, memoryPerCpuMb, constraint } = resources;
  const layout = layoutOf(dialect, input, parseInt(valueOf(options, 'n') ?? '') || null);
  const { slots } = layout;
  const written = requirementsOf(options);
  const sections = sectionsOf(written);
  const flags: Allocation['flags'] =
    (resources.nodes ?? resources.tasks ?? resources.cpus) ? { n: String(slots) } : {};
  const span = layout.span ?? sections?.get('span');
  const hosts = slots === 1 ? 1 : hostsIn(span, slots);
  const slotsPerHost = Number(/^ptile\s*=\s*(\d+)$/.exec(span ?? '')?.[1]) || slots;

  const field = (['memoryMb', 'memoryPerCpuMb', 'constraint', 'nodes', 'cpus'] as const).find((name) =>
    name === 'cpus' ? layout.span : resources[name],
  );
  if (field) {
    if (!sections)
      throw cannotExpress(
        dialect.label,
        'this beside the script’s compound -R',
        'Leave it out, and put it into that line.',
        field,
      );
    if (constraint) {
      const [name, ...others] = sectionsOf([constraint])?.keys() ?? [];
      if (name !== 'select' || others.length > 0)
        throw cannotExpress(
          dialect.label,
          `the selection “${constraint}”`,
          'Give only what belongs in select[…], and the rest as an -R among the options.',
          'constraint',
        );
      sections.set('select', sectionsOf([constraint])!.get('select')!);
    }
    if (layout.span) sections.set('span', layout.span);
    const perHost = memoryMb ?? (memoryPerCpuMb && memoryPerCpuMb * slotsPerHost);
    if (perHost) {
      // Which slots share a host is not known until the job starts.
      if (hosts === null && isPerSlot(traits, 'reservation') === Boolean(memoryMb))
        throw cannotExpress(
          dialect.label,
          `memory per ${memoryMb ? 'node' : 'CPU'} on this cluster without a number of nodes`,
          `Give the number of nodes, or the memory per ${memoryMb ? 'CPU' : 'node'}.`,
          field,
        );
      const perSlot = perHost / slotsPerHost;
      const total = memoryMb ? memoryMb * (hosts ?? slots) : perSlot * slots;
      const reserved = writeMemory(
        dialect,
        target,
        isPerSlot(traits, 'reservation') ? perSlot : perHost,
        'reservation',
      );
      sections.set('rusage', withMemory(sections.get('rusage'), reserved));
      const perSlotLimit = hosts === null && memoryMb ? memoryMb : perSlot;
      flags.M = writeMemory(dialect, target, isPerSlot(traits, 'limit') ? perSlotLimit : total, 'limit');
      return { flags: { ...flags, R: formatSections(sections) }, slots, memoryMb: perHost };
    }
  }
  // OpenLava takes only one -R.
  if (sections && (field || (!dialect.isIbm && written.length > 1))) flags.R = formatSections(sections);
  const reserved = reservedMemoryIn(written.join(' '), traits);
  const limit = readMemory(valueOf(options, 'M')?.replace('!', '') ?? '', traits, 'limit');
  const asked = reserved ?? (limit ? { megabytes: limit, isPerSlot: isPerSlot(traits, 'limit') } : null);
  return { flags, slots, memoryMb: asked && asked.megabytes * (asked.isPerSlot ? slotsPerHost : 1) };
}
