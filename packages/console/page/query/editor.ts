import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
  completionKeymap,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { MySQL, SQLDialect, type SQLNamespace, sql } from '@codemirror/lang-sql';
import { bracketMatching, syntaxHighlighting } from '@codemirror/language';
import { Compartment, StateEffect, StateField } from '@codemirror/state';
import { Decoration, drawSelection, EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { quoteName } from '../server/server.ts';
import { type Span, type Statement, statementsIn } from './statements.ts';

const dialect = SQLDialect.define({ ...MySQL.spec, backslashEscapes: true, caseInsensitiveIdentifiers: true });

const markError = StateEffect.define<Span | null>();
const ERROR_MARK = Decoration.mark({ class: 'error-place' });

/** The mark goes with the next edit. */
const errorPlace = StateField.define({
  create: () => Decoration.none,
  update(marks, { docChanged, effects }) {
    const effect = effects.find((effect) => effect.is(markError));
    if (effect?.value) return Decoration.set(ERROR_MARK.range(effect.value.from, effect.value.to));
    return effect || docChanged ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** The tables of each database, and their columns. */
export type Names = Readonly<Record<string, Readonly<Record<string, readonly { name: string; type: string }[]>>>>;

/** The library offers a column only after its table's name and a dot. This offers those of any table in the text. */
const bareColumns = (tables: Names[string]) =>
  dialect.language.data.of({
    autocomplete(context: CompletionContext): CompletionResult | null {
      const word = context.matchBefore(/[\w.`]+/);
      if (word ? /[.`]/.test(word.text) : !context.explicit) return null;
      if (context.tokenBefore(['String', 'LineComment', 'BlockComment'])) return null;
      const words = new Set(context.state.doc.toString().match(/[\p{L}\d_$]+/gu));
      const columns = Object.entries(tables).flatMap(([table, columns]) => (words.has(table) ? columns : []));
      const options = columns.map(({ name, type }) => ({
        label: name,
        apply: /^[a-z_]\w*$/i.test(name) ? name : quoteName(name),
        detail: type,
        boost: 1,
      }));
      return { from: word?.from ?? context.pos, options, validFor: /^\w*$/ };
    },
  });

function languageWith(names: Names, database = '') {
  const namespaceOf = (tables: Names[string]): SQLNamespace =>
    Object.fromEntries(Object.entries(tables).map(([table, columns]) => [table, columns.map(({ name }) => name)]));
  const schema = Object.fromEntries(Object.entries(names).map(([name, tables]) => [name, namespaceOf(tables)]));
  return [
    sql({ dialect, schema, defaultSchema: database, upperCaseKeywords: true }),
    bareColumns(names[database] ?? {}),
  ];
}

export class Editor {
  private readonly view: EditorView;
  private readonly language = new Compartment();

  constructor(parent: HTMLElement, text: string, onRun: () => void, onChange: (text: string) => void) {
    const run = (): boolean => {
      closeCompletion(this.view);
      onRun();
      return true;
    };
    this.view = new EditorView({
      parent,
      doc: text,
      extensions: [
        EditorView.cspNonce.of(document.querySelector('script')?.nonce ?? ''),
        EditorView.contentAttributes.of({ 'aria-label': 'SQL' }),
        EditorView.updateListener.of(({ docChanged }) => docChanged && onChange(this.text)),
        keymap.of([
          { key: 'Mod-Enter', run },
          { key: 'Tab', run: acceptCompletion },
          ...closeBracketsKeymap,
          // Enter must stay a new line: after an alias such as `o`, it would otherwise write ON.
          ...completionKeymap.filter(({ key }) => key !== 'Enter'),
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        this.language.of(languageWith({})),
        placeholder('Write SQL here'),
        syntaxHighlighting(classHighlighter),
        autocompletion({ icons: false, defaultKeymap: false }),
        EditorView.lineWrapping,
        [lineNumbers(), history(), drawSelection(), bracketMatching(), closeBrackets(), errorPlace],
      ],
    });
    this.view.focus();
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Those that are selected, or else all. */
  statements(): Statement[] {
    const { from, to, empty } = this.view.state.selection.main;
    return empty ? statementsIn(this.text, 0) : statementsIn(this.text.slice(from, to), from);
  }

  /** Adds the text after what the user has written, and selects it, so that it is what runs next. */
  append(text: string): void {
    const written = this.text.trimEnd();
    const isOpen = statementsIn(written, 0).length === statementsIn(`${written}\nx`, 0).length;
    const gap = written === '' ? '' : isOpen ? '\n;\n' : '\n\n';
    const anchor = written.length + gap.length;
    const changes = { from: written.length, to: this.text.length, insert: gap + text };
    this.view.dispatch({ changes, selection: { anchor, head: anchor + text.length }, scrollIntoView: true });
    this.view.focus();
  }

  insert(text: string): void {
    this.view.dispatch(this.view.state.replaceSelection(text));
    this.view.focus();
  }

  markError(place: Span | null): void {
    const scrolling = place ? [EditorView.scrollIntoView(place.from)] : [];
    this.view.dispatch({ effects: [markError.of(place), ...scrolling] });
  }

  complete(names: Names, database: string | undefined): void {
    this.view.dispatch({ effects: this.language.reconfigure(languageWith(names, database)) });
  }

  destroy(): void {
    this.view.destroy();
  }
}
