import { defaultKeymap, historyKeymap } from '@codemirror/commands';
import { StreamLanguage } from '@codemirror/language';
import { yaml } from '@codemirror/legacy-modes/mode/yaml';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorView, highlightSpecialChars, keymap } from '@codemirror/view';
import { type ReactElement, useEffect, useRef } from 'react';
import type { WorkflowProblem } from '../../shared/model/workflow.ts';
import { editorBasics } from '../ui/editor-basics.ts';
import { changeDraft, useEditor } from './editor-store.ts';

interface EditorProps {
  path: string;
  text: string;
  problems: WorkflowProblem[];
  /** A new object moves the cursor there. */
  goTo: { line: number } | null;
}

export function YamlEditor({ path, text, problems, goTo }: EditorProps): ReactElement {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  useEffect(() => {
    const view = new EditorView({
      parent: parent.current!,
      doc: useEditor.getState().drafts[path]!.text,
      extensions: [
        lintGutter(),
        editorBasics,
        highlightSpecialChars(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        StreamLanguage.define(yaml),
        EditorView.contentAttributes.of({ 'aria-label': 'Workflow', tabindex: '0' }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && changeDraft(path, { text: state.doc.toString() }),
        ),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [path]);
  // An added step, or the file read again, is one change that can be undone.
  useEffect(() => {
    const { doc } = editor.current!.state;
    const insert = useEditor.getState().drafts[path]!.text;
    if (text === insert && insert !== doc.toString())
      editor.current!.dispatch({ changes: { from: 0, to: doc.length, insert } });
  }, [path, text]);
  useEffect(() => {
    const view = editor.current!;
    const { doc } = view.state;
    const diagnostics = problems
      .filter(({ line }) => line <= doc.lines)
      .map(({ line, ...told }) => ({ ...told, from: doc.line(line).from, to: doc.line(line).to }));
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [problems]);
  useEffect(() => {
    if (!goTo) return;
    const { doc } = editor.current!.state;
    const { to } = doc.line(Math.min(goTo.line, doc.lines));
    editor.current!.dispatch({
      selection: { anchor: to },
      effects: EditorView.scrollIntoView(to, { y: 'center' }),
    });
    editor.current!.focus();
  }, [goTo]);
  return <div ref={parent} className="script-editor" />;
}
