import '@xyflow/react/dist/base.css';
import dagre from '@dagrejs/dagre';
import { useElementSize } from '@mantine/hooks';
import {
  type Edge,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
} from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type ReactElement, useEffect, useMemo } from 'react';
import { plural } from '../../shared/format/words.ts';
import { describeCounts, isPartlyDone, type RunStep, type StepOutline } from '../../shared/model/workflow.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { Badge, StepBar, LOOKS } from './task-looks.tsx';

/** A run's cards hold more than the editor's. */
const SIZES = { live: { width: 236, height: 68 }, outline: { width: 144, height: 50 } };
const MARGIN = 20;
/** Beyond this a drawing tells nothing, and takes seconds to lay out. */
const MAX_DRAWN = 200;
const PLACES = { cluster: null, login: 'on the login node', computer: 'on this computer' };

type Step = StepOutline | RunStep;

interface GraphProps {
  steps: Step[];
  chosen: string | null;
  onChoose: (step: Step) => void;
}

type CardProps = { step: Step; isChosen: boolean; onChoose: GraphProps['onChoose'] };

const sizeOf = (step: Step): typeof SIZES.live => ('counts' in step ? SIZES.live : SIZES.outline);

function detailOf(step: Step): string {
  const { isFanOut, tasks, group, where } = step;
  if ('counts' in step && isFanOut && tasks !== null) return describeCounts(step.counts, 0);
  const rows = tasks === null ? 'For each file' : isFanOut && plural(tasks, 'row');
  return [rows, group && `group ${group}`, PLACES[where]].filter(Boolean).join(' · ');
}

function StepCard({ step, isChosen, onChoose }: CardProps): ReactElement {
  const live = 'counts' in step ? step : null;
  const detail = detailOf(step);
  return (
    <button
      type="button"
      className="plain-button step-card"
      style={sizeOf(step)}
      data-tone={live ? LOOKS[live.counts.failed > 0 ? 'failed' : live.state].tone : 'neutral'}
      data-fan-out={step.isFanOut || undefined}
      aria-pressed={isChosen}
      title={[step.name, detail, step.needs.length > 0 && `Needs ${step.needs.join(', ')}`]
        .filter(Boolean)
        .join('\n')}
      onClick={() => onChoose(step)}
    >
      <span className="step-title">
        <b className="clipped">{step.name}</b>
        {live && <Badge state={isPartlyDone(live) ? 'partly' : live.state} isReused={live.cached} />}
      </span>
      {detail && <span className="muted numeric clipped">{detail}</span>}
      {live?.isFanOut && live.tasks !== null && <StepBar counts={live.counts} />}
    </button>
  );
}

function StepNode({ data }: NodeProps<Node<CardProps>>): ReactElement {
  return (
    <>
      <Handle type="target" position={Position.Top} isConnectable={false} />
      <StepCard {...data} />
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
    </>
  );
}

const NODE_TYPES = { step: StepNode };

/** `shape` is JSON, so that a change of state alone moves nothing. */
function layOut(
  shape: string,
  size: typeof SIZES.live,
): {
  places: { x: number; y: number }[];
  edges: Edge[];
  width: number;
  height: number;
} {
  const steps = JSON.parse(shape) as Pick<Step, 'name' | 'needs'>[];
  const graph = new dagre.graphlib.Graph()
    .setGraph({ nodesep: 28, ranksep: 46 })
    .setDefaultEdgeLabel(() => ({}));
  // The library keeps its nodes in a plain object, where `constructor` is taken.
  const idOf = (name: string): string => `step ${name}`;
  for (const { name } of steps) graph.setNode(idOf(name), { ...size });
  const edges = steps.flatMap(({ name, needs }) =>
    needs.map((parent): Edge => {
      graph.setEdge(idOf(parent), idOf(name));
      return {
        id: `${parent} ${name}`,
        source: parent,
        target: name,
        ariaLabel: `${name} needs ${parent}`,
        markerEnd: { type: MarkerType.ArrowClosed, color: 'var(--edge)' },
      };
    }),
  );
  dagre.layout(graph);
  const places = steps
    .map(({ name }) => graph.node(idOf(name)) as { x: number; y: number })
    .map(({ x, y }) => ({ x: x - size.width / 2, y: y - size.height / 2 }));
  return {
    places,
    edges,
    width: Math.max(...places.map(({ x }) => x + size.width)),
    height: Math.max(...places.map(({ y }) => y + size.height)),
  };
}

function Drawing({ steps, chosen, onChoose }: GraphProps): ReactElement {
  const shape = JSON.stringify(steps.map(({ name, needs }) => ({ name, needs })));
  const size = sizeOf(steps[0]!);
  const layout = useMemo(() => layOut(shape, size), [shape, size]);
  const { ref, width, height } = useElementSize<HTMLDivElement>();
  const { setViewport, zoomIn, zoomOut } = useReactFlow();
  const whole = useMemo(() => {
    const zoom = Math.max(
      0.1,
      Math.min(1.15, (width - 2 * MARGIN) / layout.width, (height - 2 * MARGIN) / layout.height),
    );
    return { zoom, x: (width - layout.width * zoom) / 2, y: (height - layout.height * zoom) / 2 };
  }, [layout, width, height]);
  useEffect(() => void setViewport(whole), [setViewport, whole]);
  const nodes = steps.map((step, at): Node<CardProps> => ({
    id: step.name,
    type: 'step',
    position: layout.places[at]!,
    measured: size,
    style: { pointerEvents: 'all' },
    data: { step, isChosen: step.name === chosen, onChoose },
  }));
  return (
    <div className="step-graph" ref={ref}>
      <ReactFlow
        nodes={nodes}
        edges={layout.edges}
        nodeTypes={NODE_TYPES}
        aria-label="Steps"
        minZoom={0.1}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        zoomOnDoubleClick={false}
        panActivationKeyCode={null}
      />
      <div className="graph-tools">
        <IconButton Icon={Plus} label="Zoom in" onClick={() => void zoomIn()} />
        <IconButton Icon={Minus} label="Zoom out" onClick={() => void zoomOut()} />
        <IconButton Icon={Maximize} label="Show all steps" onClick={() => void setViewport(whole)} />
      </div>
    </div>
  );
}

/** A fan-out is one node. */
export function StepGraph(props: GraphProps): ReactElement {
  const { steps, chosen, onChoose } = props;
  if (steps.length > MAX_DRAWN)
    return (
      <div className="scrolls step-tiles">
        {steps.map((step) => (
          <StepCard key={step.name} step={step} isChosen={step.name === chosen} onChoose={onChoose} />
        ))}
      </div>
    );
  return (
    <ReactFlowProvider>
      <Drawing {...props} />
    </ReactFlowProvider>
  );
}
