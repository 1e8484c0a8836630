// Patterns of paths: `*`, `?` and `[a-z]` within a name, and `**` for any number of folders.

const ANY_FOLDERS = '**';
const WILDCARD = /[*?]|\[[^\]/]+\]/;
const NAME_PARTS = /\[[^\]]+\]|./gsu;
/** No wildcard matches hidden files, nor what Spark, Hive and Delta Lake keep beside their data. */
const NOT_DATA = /^(\.|_(SUCCESS|temporary|delta_log|(common_)?metadata)$|_(started|committed)_\d)/;

export const isGlob = (path: string): boolean => WILDCARD.test(path);

/** What all the paths that a pattern matches begin with. */
export const fixedPrefixOf = (pattern: string): string => pattern.split(WILDCARD, 1)[0];

function matchesCharacter(part: string, character: string): boolean {
  if (!part.startsWith('[') || part === '[') return part === '?' || part === character;
  const isNegated = part.length > 3 && '!^'.includes(part[1]);
  const ranges = part.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu);
  return ranges.some(([, first, last = first]) => first <= character && character <= last) !== isNegated;
}

/** Only the latest star ever takes more, so no pattern costs more than its length times the name's. */
function matchesName(parts: readonly string[], name: string): boolean {
  const characters = [...name];
  let [part, at, afterStar, starEnd] = [0, 0, -1, 0];
  while (at < characters.length) {
    if (parts[part] === '*') [afterStar, starEnd] = [++part, at];
    else if (part < parts.length && matchesCharacter(parts[part], characters[at])) [part, at] = [part + 1, at + 1];
    else if (afterStar >= 0) [part, at] = [afterStar, ++starEnd];
    else return false;
  }
  return parts.slice(part).every((rest) => rest === '*');
}

/** The segments of the pattern that the next name of a path may match. */
export type GlobState = ReadonlySet<number>;

/** Follows a path one name at a time, so that a walk can leave out the folders in which nothing can match. */
export class Glob {
  readonly start: GlobState;
  private readonly segments: readonly string[];
  private readonly parts: readonly (readonly string[])[];

  constructor(pattern: string) {
    const segments = pattern
      .split('/')
      .filter((segment, at, all) => segment !== ANY_FOLDERS || all[at - 1] !== segment);
    this.segments = segments.at(-1) === ANY_FOLDERS ? [...segments, '*'] : segments;
    this.parts = this.segments.map((segment) => segment.match(NAME_PARTS) ?? []);
    this.start = this.stateOf([0]);
  }

  /** As in a shell, `**` doesn't follow a link, which could lead in a circle. */
  after(state: GlobState, name: string, isLink = false): GlobState {
    return this.stateOf(
      [...state].flatMap((at) => {
        const segment = this.segments.at(at);
        if (segment === name) return [at + 1];
        if (segment === undefined || (NOT_DATA.test(name) && segment[0] !== name[0])) return [];
        if (segment === ANY_FOLDERS) return isLink ? [] : [at];
        return matchesName(this.parts[at], name) ? [at + 1] : [];
      }),
    );
  }

  isMatch(state: GlobState): boolean {
    return state.has(this.segments.length);
  }

  goesDeeper(state: GlobState): boolean {
    return state.size > Number(this.isMatch(state));
  }

  matches(path: string): boolean {
    return this.isMatch(path.split('/').reduce((state, name) => this.after(state, name), this.start));
  }

  private stateOf(positions: readonly number[]): GlobState {
    return new Set(positions.flatMap((at) => (this.segments[at] === ANY_FOLDERS ? [at, at + 1] : [at])));
  }
}
