import { Button, Menu } from '@mantine/core';
import { useDebouncedValue, useHotkeys } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { ChevronDown, CircleAlert, Play, Plus, TriangleAlert, Workflow } from 'lucide-react';
import { type ReactElement, useState } from 'react';
import { type Failure, toFailure } from '../../shared/model/failure.ts';
import { lastName } from '../../shared/model/files.ts';
import type { StepOutline, WorkflowProblem } from '../../shared/model/workflow.ts';
import { engineQuery, failureOf, keepPreviousOf } from '../engine/queries.ts';
import { confirmFirst } from '../ui/confirm.tsx';
import { FailureNotice } from '../ui/notice.tsx';
import { Placeholder } from '../ui/placeholder.tsx';
import { changeDraft, isUnsaved, readAgain, saveDraft, useEditor } from './editor-store.ts';
import { canBeStep, type NewStep, PATTERNS, stepFrom, withStep } from './new-step.ts';
import { PageHeader } from './page-header.tsx';
import { RunDialog } from './run-dialog.tsx';
import { StepGraph } from './step-graph.tsx';
import { YamlEditor } from './yaml-editor.tsx';

const CHECK_AFTER_MS = 250;
const CHECK_AGAIN_MS = 4000;
const NO_PROBLEMS: WorkflowProblem[] = [];

function AddStepMenu({ onAdd }: { onAdd: (step: NewStep) => void }): ReactElement {
  const { data: templates = [] } = useQuery(engineQuery('listTemplates', {}));
  const items = (steps: NewStep[]): ReactElement[] =>
    steps.map((step) => (
      <Menu.Item key={step.label} onClick={() => onAdd(step)}>
        {step.label}
      </Menu.Item>
    ));
  return (
    <Menu position="bottom-end" shadow="md" withInitialFocusPlaceholder={false} returnFocus={false}>
      <Menu.Target>
        <Button
          size="xs"
          variant="default"
          leftSection={<Plus size={14} aria-hidden />}
          rightSection={<ChevronDown size={14} aria-hidden />}
        >
          Add step
        </Button>
      </Menu.Target>
      <Menu.Dropdown className="add-step-menu">
        {items(PATTERNS)}
        <Menu.Divider />
        <Menu.Label>From a job template</Menu.Label>
        {items(templates.filter(canBeStep).map(stepFrom))}
      </Menu.Dropdown>
    </Menu>
  );
}

function Problems({
  problems,
  onGoTo,
}: {
  problems: WorkflowProblem[];
  onGoTo: (line: number) => void;
}): ReactElement {
  return (
    <ul className="workflow-problems" aria-label="Problems">
      {problems.map(({ line, severity, message }) => {
        const Icon = severity === 'error' ? CircleAlert : TriangleAlert;
        return (
          <li key={`${line} ${message}`} data-tone={severity === 'error' ? 'bad' : 'warn'}>
            <Icon size={14} aria-label={severity} />
            <button type="button" className="plain-button" onClick={() => onGoTo(line)}>
              <b className="numeric">Line {line}</b> {message}
            </button>
          </li>
        );
      })}
    </ul>
  );
}

export function EditorPage({ path }: { path: string }): ReactElement {
  const draft = useEditor(({ drafts }) => drafts[path]!);
  const [text] = useDebouncedValue(draft.text, CHECK_AFTER_MS);
  const query = useQuery({
    ...engineQuery('checkWorkflow', { path, text }),
    ...keepPreviousOf(path),
    // A problem may lie in another file, and be mended there.
    refetchInterval: ({ state }) => Boolean(state.data?.problems.length) && CHECK_AGAIN_MS,
  });
  const check = query.data;
  // While a line is half typed, the last graph stays.
  const [steps, setSteps] = useState<StepOutline[]>([]);
  if (check && check.steps.length > 0 && check.steps !== steps) setSteps(check.steps);
  const [chosen, setChosen] = useState<string | null>(null);
  const [goTo, setGoTo] = useState<{ line: number } | null>(null);
  const [failure, setFailure] = useState<Failure | null>(null);
  const [isStarting, setStarting] = useState(false);
  const problems = check?.problems ?? NO_PROBLEMS;

  const act = (action: () => Promise<void> | void): void => {
    setFailure(null);
    Promise.resolve()
      .then(action)
      .catch((error: unknown) => setFailure(toFailure(error)));
  };
  const save = (): void => act(() => saveDraft(path));
  const addStep = (step: NewStep): void =>
    act(() => {
      const added = withStep(draft.text, step, chosen);
      changeDraft(path, { text: added.text });
      setChosen(added.name);
      setGoTo({
        line: added.text.split('\n').findLastIndex((line) => line.trim() === `${added.name}:`) + 1 || 1,
      });
    });
  const discard = (): void =>
    confirmFirst({
      title: 'Discard your changes?',
      text: 'The editor then shows the file as it is on disk.',
      confirmLabel: 'Discard changes',
      action: () => readAgain(path).then(() => setFailure(null)),
    });
  useHotkeys([['mod+S', save]], [], true);

  const shown = failure ?? failureOf(query);
  return (
    <div className="view">
      <PageHeader title={lastName(path)} detail={`${isUnsaved(draft) ? 'Not saved' : 'Saved'} · ${path}`}>
        <AddStepMenu onAdd={addStep} />
        {isUnsaved(draft) && draft.saved !== null && (
          <Button size="xs" variant="default" onClick={discard}>
            Discard
          </Button>
        )}
        <Button size="xs" variant="default" disabled={!isUnsaved(draft)} onClick={save}>
          Save
        </Button>
        <Button
          size="xs"
          leftSection={<Play size={14} aria-hidden />}
          onClick={() => act(() => saveDraft(path).then(() => setStarting(true)))}
        >
          {isUnsaved(draft) ? 'Save and run…' : 'Run…'}
        </Button>
      </PageHeader>
      {shown && <FailureNotice failure={shown} />}
      <div className="workflow-editor">
        <section className="card" aria-label="File">
          <YamlEditor path={path} text={draft.text} problems={problems} goTo={goTo} />
          {problems.length > 0 && <Problems problems={problems} onGoTo={(line) => setGoTo({ line })} />}
        </section>
        <section className="card" aria-label="Graph">
          {check?.steps.length === 0 && steps.length > 0 && (
            <p className="graph-note muted">As it was before the problem</p>
          )}
          {steps.length > 0 ? (
            <StepGraph
              steps={steps}
              chosen={chosen}
              onChoose={({ name, line }) => {
                setChosen(name);
                setGoTo({ line });
              }}
            />
          ) : (
            check && (
              <Placeholder
                Icon={Workflow}
                title="No graph yet"
                text="It appears once the file has steps, and no problem hides them."
              />
            )
          )}
        </section>
      </div>
      {isStarting && <RunDialog path={path} onClose={() => setStarting(false)} />}
    </div>
  );
}
