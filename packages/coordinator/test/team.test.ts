import { expect, test } from 'vitest';
import { teamOf } from '../src/cluster/team.ts';

test.each([
  { what: 'nobody complains', complaints: { a: '', b: '', c: '' }, team: 'abc' },
  { what: 'one is cut off from all', complaints: { a: 'bc', b: 'a', c: 'a' }, team: 'bc' },
  { what: 'one pair is apart', complaints: { a: 'b', b: 'a', c: '' }, team: 'ac' },
  { what: 'one is dead, and only its peer knows', complaints: { a: '', b: 'a' }, team: 'b' },
  { what: 'one can reach nobody, and nobody has noticed', complaints: { a: 'bcd', b: '', c: '', d: '' }, team: 'bcd' },
  { what: 'there are two sides', complaints: { a: 'cde', b: 'cde', c: 'ab', d: 'ab', e: 'ab' }, team: 'cde' },
  { what: 'all are apart', complaints: { a: 'bc', b: 'ac', c: 'ab' }, team: 'a' },
  { what: 'the accused has left', complaints: { a: 'z', b: 'z' }, team: 'ab' },
])('where $what, the team is $team', ({ complaints, team }) => {
  const workers = Object.entries(complaints).map(([id, ids]) => ({ id, unreachable: [...ids] }));
  expect(teamOf(workers).map(({ id }) => id)).toEqual([...team]);
});
