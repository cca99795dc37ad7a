import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { shell } from '@codemirror/legacy-modes/mode/shell';
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { type ReactElement, useEffect, useRef } from 'react';
import { changeDraft, useDraft } from './draft-store.ts';

const colours = HighlightStyle.define([
  { tag: [tags.comment, tags.meta], color: 'var(--muted)' },
  { tag: tags.keyword, color: 'var(--tone-doubt)' },
  { tag: [tags.string, tags.special(tags.string)], color: 'var(--tone-good)' },
  { tag: [tags.definition(tags.variableName), tags.number], color: 'var(--tone-warn)' },
  { tag: [tags.standard(tags.variableName), tags.attributeName], color: 'var(--tone-active)' },
]);

const look = EditorView.theme({
  '&': { height: '100%', fontSize: '13px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': {
    fontFamily: 'var(--mantine-font-family-monospace)',
    fontVariantLigatures: 'none',
    lineHeight: '1.65',
  },
  '.cm-content': { padding: '10px 0', caretColor: 'var(--accent)' },
  '.cm-gutters': {
    background: 'var(--surface)',
    border: 'none',
    color: 'var(--muted)',
    paddingLeft: '10px',
    paddingRight: '6px',
  },
  '.cm-activeLineGutter': { background: 'none', color: 'var(--mantine-color-text)' },
});

export function ScriptEditor(): ReactElement {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    let known = useDraft.getState().draft.script;
    const view = new EditorView({
      parent: parent.current!,
      doc: known,
      extensions: [
        lineNumbers(),
        highlightActiveLineGutter(),
        highlightSpecialChars(),
        history(),
        // Mod-Enter submits the form.
        keymap.of([...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'), ...historyKeymap]),
        StreamLanguage.define(shell),
        syntaxHighlighting(colours),
        look,
        EditorView.contentAttributes.of({ 'aria-label': 'Script', tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) changeDraft({ script: (known = state.doc.toString()) });
        }),
      ],
    });
    // An opened file replaces the text as one step that can be undone.
    const unsubscribe = useDraft.subscribe(({ draft: { script } }) => {
      if (script !== known)
        view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: (known = script) } });
    });
    return () => {
      unsubscribe();
      view.destroy();
    };
  }, []);
  return <div ref={parent} className="script-editor" />;
}
