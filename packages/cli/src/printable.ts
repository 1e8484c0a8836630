// Stored text must not move a terminal's cursor, send it commands, or reorder what stands beside it.
const CONTROLS = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\t': '\\t', '\n': '\\n', '\r': '\\r' };

/** As JSON spells it, so that JSON stays valid. */
const escaped = (control: string): string =>
  SHORT_ESCAPES[control] ?? `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;

export const printable = (text: string): string => text.replace(CONTROLS, escaped);

export const printableLines = (text: string): string =>
  text.replace(CONTROLS, (control) => (control === '\n' ? control : escaped(control)));
