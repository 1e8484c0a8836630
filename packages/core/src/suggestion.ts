// The hint that follows the message for a misspelt name.

const MAX_NAME_LENGTH = 128;
const MAX_EDITS = 2;
const CHARACTERS_PER_EDIT = 3;

/** The fewest insertions, deletions, replacements and swaps of neighbours that turn one text into the other. */
function editsBetween(from: string, to: string): number {
  const rows = [Array.from({ length: to.length + 1 }, (_, length) => length)];
  for (let i = 1; i <= from.length; i++) {
    const [above, row] = [rows[i - 1], [i]];
    for (let j = 1; j <= to.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (from[i - 1] === to[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1])
        row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
    rows.push(row);
  }
  return rows[from.length][to.length];
}

/** `; did you mean 'price'?`, or nothing where no other name is near. */
export function suggestion(name: string, candidates: Iterable<string>): string {
  if (name.length > MAX_NAME_LENGTH) return '';
  let allowed = Math.min(MAX_EDITS, Math.floor(name.length / CHARACTERS_PER_EDIT));
  let nearest: string | undefined;
  for (const candidate of candidates) {
    if (candidate === name || Math.abs(candidate.length - name.length) > allowed) continue;
    const edits = editsBetween(name.toLowerCase(), candidate.toLowerCase());
    if (edits <= allowed) [nearest, allowed] = [candidate, edits - 1];
  }
  return nearest === undefined ? '' : `; did you mean '${nearest}'?`;
}
