import type { FileField } from '@quern/core';

/** SQL ignores the case of names, so a repeated one gets a number: `id`, `ID_2`. One that is empty is `columnN`. */
export function distinctNames(names: readonly string[]): string[] {
  const given = new Set(names.map((name) => name.toLowerCase()));
  const counts = new Map<string, number>();
  return names.map((own, index) => {
    const name = own || `column${index + 1}`;
    const key = name.toLowerCase();
    let count = (counts.get(key) ?? Number(!own && given.has(key))) + 1;
    while (count > 1 && given.has(`${key}_${count}`)) count++;
    counts.set(key, count);
    return count === 1 ? name : `${name}_${count}`;
  });
}

export function withDistinctNames(fields: readonly FileField[]): FileField[] {
  const names = distinctNames(fields.map(({ name }) => name));
  return fields.map(({ type, raw }, index) => ({ name: names[index], type, raw }));
}
