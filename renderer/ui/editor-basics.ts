// What every CodeMirror editor in the app has, and how it looks.
import { history } from '@codemirror/commands';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView, highlightActiveLineGutter, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';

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
    paddingLeft: '4px',
    paddingRight: '6px',
  },
  '.cm-activeLineGutter': { background: 'none', color: 'var(--mantine-color-text)' },
});

export const editorBasics: Extension = [
  lineNumbers(),
  highlightActiveLineGutter(),
  EditorView.lineWrapping,
  history(),
  syntaxHighlighting(colours),
  look,
];
