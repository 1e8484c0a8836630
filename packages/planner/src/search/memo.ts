// The memo: one group for each set of relations, with its logical properties and the ways to make it from two others.
import { countSteps } from '../effort.ts';
import type { JoinType } from '../logical-plan.ts';
import { COSTS } from './costs.ts';
import { clampRows, distinctAmong, keySelectivity, sharedValues, type ValueEstimate } from './estimates.ts';
import { joinedRows, type Matches } from './join-estimates.ts';
import {
  type EqualTerms,
  isWithin,
  type JoinGraph,
  type Predicate,
  type Relation,
  setOf,
  type Term,
} from './join-graph.ts';

export interface Group {
  readonly set: bigint;
  readonly members: readonly number[];
  /** Set where it is one relation. */
  readonly relation?: Relation;
  /** The relations that share a condition with it. */
  readonly neighbours: bigint;
  /** Those that it shares with relations outside it. */
  readonly classes: readonly EqualTerms[];
  /** Those that read it and are not yet tested. */
  readonly predicates: readonly Predicate[];
  readonly rows: number;
  /** By relation, how many of its rows are part of the group's. */
  readonly survivors: readonly number[];
  /** The sum of its relations' widths. */
  readonly width: number;
  readonly streams: boolean;
  readonly splits: Split[];
}

/** The terms of a key on one side, which are equal there, and their values in that side's rows. */
export interface KeySide {
  readonly terms: readonly Term[];
  readonly values: ValueEstimate;
}

export interface Key {
  /** Of its class or predicate. */
  readonly id: number;
  readonly left: KeySide;
  readonly right: KeySide;
  readonly nullSafe: boolean;
}

/** A logical join of two groups. Either may become the build side. */
export interface Split {
  readonly type: JoinType;
  readonly left: Group;
  readonly right: Group;
  readonly keys: readonly Key[];
  /** The join's other conditions. */
  readonly others: readonly Predicate[];
  /** Tested on the result of a join that is not an inner one. */
  readonly after: readonly Predicate[];
  /** The pairs of rows whose keys are equal. */
  readonly candidates: number;
}

const selectivityOf = (predicates: readonly Predicate[]): number =>
  predicates.reduce((share, { selectivity }) => share * selectivity, 1);

/** The rows of the source of a relation that has every key, or Infinity. */
function sourceRowsOf(sides: readonly KeySide[]): number {
  const hasAll = ({ relation }: Term): boolean =>
    sides.every(({ terms }) => terms.some((one) => one.relation === relation));
  return sides[0]?.terms.find(hasAll)?.values.sourceRows ?? Infinity;
}

function matchesOf({ left, right, keys, others, candidates }: Split): Matches {
  const pairs = candidates * selectivityOf(others);
  let [ofLeft, ofRight] = [1, 1];
  for (const key of keys) {
    ofLeft *= sharedValues(key.left.values, key.right.values);
    ofRight *= sharedValues(key.right.values, key.left.values);
  }
  return { pairs, left: Math.min(ofLeft, pairs / left.rows), right: Math.min(ofRight, pairs / right.rows) };
}

/** The cost of storing or sending one of the group's rows. */
export const rowWidthOf = ({ width, classes, predicates }: Group): number =>
  width + (classes.length + predicates.length) * COSTS.storeNumber;

export class Memo {
  readonly leaves: readonly Group[];
  private readonly graph: JoinGraph;
  /** By the set as text, since a Map hashes only the lowest 64 bits of a bigint. */
  private readonly groups = new Map<string, Group>();

  constructor(graph: JoinGraph) {
    this.graph = graph;
    this.leaves = graph.relations.map((relation, index) => {
      const set = setOf(index);
      const classes = graph.classes.filter((one) => one.set & set);
      const predicates = graph.predicates.filter((one) => one.set & set);
      const neighbours = [...classes, ...predicates].reduce((all, one) => all | one.set, 0n);
      const { width, streams, estimate } = relation;
      const { rows } = estimate;
      const survivors = graph.relations.map((other) => (other === relation ? rows : 0));
      return {
        set,
        members: [index],
        relation,
        neighbours,
        classes,
        predicates,
        rows,
        survivors,
        width,
        streams,
        splits: [],
      };
    });
  }

  /** Joins two groups that have no relation in common, if that is valid and needs no cross product. */
  link(first: Group, second: Group): Group | undefined {
    countSteps();
    const [left, right] = first.relation?.attachment ? [second, first] : [first, second];
    if (left.relation?.attachment) return undefined;
    const attachment = right.relation?.attachment;
    const isLinked = attachment ? isWithin(attachment.requires, left.set) : left.neighbours & right.set;
    return isLinked ? this.join(left, right) : undefined;
  }

  /** Gives the group of their union, which now has this split. */
  join(left: Group, right: Group): Group {
    const set = left.set | right.set;
    const name = set.toString(32);
    let group = this.groups.get(name);
    if (group?.splits.some((known) => known.left === left || known.left === right)) return group;
    const split = this.splitOf(left, right, set);
    if (!group) {
      group = this.groupOf(split, set);
      this.groups.set(name, group);
    }
    group.splits.push(split);
    return group;
  }

  private keySide(group: Group, terms: readonly Term[]): KeySide {
    let [distinct, domain] = [Infinity, Infinity];
    for (const { relation, values } of terms) {
      const { rows } = this.graph.relations[relation].estimate;
      distinct = Math.min(distinct, distinctAmong(values.distinct, rows, group.survivors[relation]));
      domain = Math.min(domain, values.domain);
    }
    return { terms, values: { ...terms[0].values, distinct, domain } };
  }

  private splitOf(left: Group, right: Group, set: bigint): Split {
    const keys: Key[] = [];
    const addKey = (id: number, terms: readonly Term[], nullSafe: boolean): boolean => {
      const ofLeft = terms.filter((term) => isWithin(term.set, left.set));
      const ofRight = terms.filter((term) => isWithin(term.set, right.set));
      if (ofLeft.length === 0 || ofRight.length === 0) return false;
      keys.push({ id, left: this.keySide(left, ofLeft), right: this.keySide(right, ofRight), nullSafe });
      return true;
    };
    for (const { id, terms, nullSafe, set: linked } of left.classes)
      if (linked & right.set) addKey(id, terms, nullSafe);
    const attachment = right.relation?.attachment;
    const due = right.predicates.filter((predicate) => isWithin(predicate.set, set));
    const others = (attachment?.predicates ?? due).filter(
      ({ id, equality }) => !(equality && addKey(id, equality.terms, equality.nullSafe)),
    );
    keys.sort((first, second) => first.id - second.id);
    const sources = [sourceRowsOf(keys.map((key) => key.left)), sourceRowsOf(keys.map((key) => key.right))];
    const selectivity = keySelectivity(
      keys.map((key) => Math.max(key.left.values.domain, key.right.values.domain)),
      sources.includes(Infinity) ? Infinity : Math.min(...sources),
    );
    const candidates = left.rows * right.rows * selectivity;
    return { type: attachment?.type ?? 'inner', left, right, keys, others, after: attachment ? due : [], candidates };
  }

  private groupOf(split: Split, set: bigint): Group {
    const { type, left, right, keys, after } = split;
    const matches = matchesOf(split);
    const rows = clampRows(joinedRows(type, left.rows, right.rows, matches) * selectivityOf(after));
    const survivors = [...left.survivors];
    for (const side of ['left', 'right'] as const) {
      const group = split[side];
      const share = side === 'left' && type !== 'inner' ? Math.min(rows / left.rows, 1) : matches[side];
      for (const member of group.members) {
        // A relation that holds a key loses whole rows. Another's row survives in any of the rows that repeat it.
        const holdsKey = keys.some((key) => key[side].terms.some(({ relation }) => relation === member));
        const before = group.survivors[member];
        const kept = holdsKey ? before * share : distinctAmong(before, group.rows, group.rows * share);
        survivors[member] = clampRows(Math.min(kept, rows));
      }
    }
    const isOpen = (link: { readonly set: bigint }): boolean => !isWithin(link.set, set);
    return {
      set,
      members: [...left.members, ...right.members],
      neighbours: left.neighbours | right.neighbours,
      classes: [...new Set([...left.classes, ...right.classes])].filter(isOpen),
      predicates: [...new Set([...left.predicates, ...right.predicates])].filter(isOpen),
      rows,
      survivors,
      width: left.width + right.width,
      streams: left.streams || right.streams,
      splits: [],
    };
  }
}
