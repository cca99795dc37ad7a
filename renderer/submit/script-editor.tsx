import { defaultKeymap, historyKeymap } from '@codemirror/commands';
import { StreamLanguage } from '@codemirror/language';
import { shell } from '@codemirror/legacy-modes/mode/shell';
import { type Diagnostic, lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorState, type Text, Transaction } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap } from '@codemirror/view';
import { type ReactElement, useEffect, useRef } from 'react';
import type { Problem } from '../../shared/model/script-check.ts';
import { plainScript, withUnixLineEndings } from '../../shared/model/script-text.ts';
import { editorBasics } from '../ui/editor-basics.ts';
import { useChecks } from './checks-store.ts';
import { changeDraft, showTab, useDraft } from './draft-store.ts';

const OPENED = 'opened';

let editor: EditorView | null = null;

export function goToLine(line: number): void {
  showTab('script');
  requestAnimationFrame(() => {
    const anchor = editor?.state.doc.line(Math.min(line, editor.state.doc.lines)).from ?? 0;
    editor?.dispatch({ selection: { anchor }, scrollIntoView: true });
    editor?.focus();
  });
}

export function replaceLine(line: number, insert: string): void {
  if (!editor) return;
  const { from, to } = editor.state.doc.line(line);
  editor.dispatch({ changes: { from, to, insert } });
}

function diagnosticsOf(problems: Problem[], doc: Text): Diagnostic[] {
  return problems.flatMap(({ line, severity, message }) => {
    if (!line || line > doc.lines) return [];
    const { from, to } = doc.line(line);
    return { from, to, severity, message };
  });
}

function mount(parent: HTMLElement): () => void {
  let known = useDraft.getState().draft.script;
  const view = new EditorView({
    parent,
    // Until it is edited, the draft keeps the file's own line endings, and the checks can tell of them.
    doc: plainScript(known),
    extensions: [
      lintGutter(),
      editorBasics,
      highlightSpecialChars({ addSpecialChars: /[\r\u00A0\u2007\u202F]/ }),
      // As for the shell, and so for the checks, a lone CR ends no line.
      EditorState.lineSeparator.of('\n'),
      EditorView.clipboardInputFilter.of(withUnixLineEndings),
      // Mod-Enter submits the form.
      keymap.of([...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'), ...historyKeymap]),
      StreamLanguage.define(shell),
      EditorView.contentAttributes.of({ 'aria-label': 'Script', tabindex: '0' }),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (docChanged && !transactions.some((change) => change.isUserEvent(OPENED)))
          changeDraft({ script: (known = state.doc.toString()) });
      }),
    ],
  });
  editor = view;
  const mark = ({ problems, checked } = useChecks.getState()): void => {
    if (checked?.script === known)
      view.dispatch(setDiagnostics(view.state, diagnosticsOf(problems, view.state.doc)));
  };
  mark();
  const stops = [
    useChecks.subscribe((now, before) => now.problems !== before.problems && mark(now)),
    // An opened file replaces the text as one step that can be undone.
    useDraft.subscribe(({ draft: { script } }) => {
      if (script === known) return;
      known = script;
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: plainScript(script) },
        annotations: Transaction.userEvent.of(OPENED),
      });
    }),
  ];
  return () => {
    stops.forEach((stop) => stop());
    view.destroy();
    editor = null;
  };
}

export function ScriptEditor(): ReactElement {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => mount(parent.current!), []);
  return <div ref={parent} className="script-editor" />;
}
