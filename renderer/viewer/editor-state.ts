// Holds a file's text in CodeMirror so that whatever the user does not touch is saved byte for byte.
import { defaultKeymap, historyKeymap } from '@codemirror/commands';
import { StreamLanguage, type StreamParser } from '@codemirror/language';
import { python } from '@codemirror/legacy-modes/mode/python';
import { r } from '@codemirror/legacy-modes/mode/r';
import { shell } from '@codemirror/legacy-modes/mode/shell';
import { yaml } from '@codemirror/legacy-modes/mode/yaml';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap } from '@codemirror/view';
import { editorBasics } from '../ui/editor-basics.ts';
import { extensionOf } from './file-kinds.ts';

const BYTE_ORDER_MARK = '\uFEFF';
const LINE_END = /\r\n|\r|\n/g;

const LANGUAGES = new Map<string, StreamParser<unknown>>([
  ...['sh', 'bash', 'sbatch', 'slurm', 'pbs', 'bashrc'].map((name) => [name, shell] as const),
  ['py', python],
  ['r', r],
  ['yaml', yaml],
  ['yml', yaml],
]);

/** Where they are mixed, each carriage return stays a character, which the editor shows. */
function lineEndOf(text: string): string {
  const [first = '\n', second] = new Set(text.match(LINE_END));
  return second === undefined ? first : '\n';
}

export function editorState(
  path: string,
  text: string,
  onChange: (text: string) => void,
  more: Extension = [],
): EditorState {
  const mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  const lineEnd = lineEndOf(text);
  const language = LANGUAGES.get(extensionOf(path));
  return EditorState.create({
    doc: text.slice(mark.length),
    extensions: [
      more,
      EditorState.lineSeparator.of(lineEnd),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replace(LINE_END, lineEnd)),
      editorBasics,
      highlightSpecialChars({ addSpecialChars: /\r/ }),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      language ? StreamLanguage.define(language) : [],
      EditorView.updateListener.of(
        ({ docChanged, state }) => docChanged && onChange(mark + state.sliceDoc()),
      ),
    ],
  });
}
