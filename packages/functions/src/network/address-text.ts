// IP addresses as MySQL reads and writes them. Node's own rules differ on leading zeros, zones and short forms.

export const IPV4_BYTES = 4;
export const IPV6_BYTES = 16;
const IPV6_GROUPS = 8;
const MAX_IPV6_CHARACTERS = 45;
const MAX_BYTE = 255;

export function parseIpv4(text: string): Buffer | undefined {
  const bytes = /^(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})$/.exec(text)?.slice(1).map(Number);
  return bytes?.every((byte) => byte <= MAX_BYTE) ? Buffer.from(bytes) : undefined;
}

function parseGroups(text: string, mayEndInIpv4: boolean): Buffer | undefined {
  const groups = text === '' ? [] : text.split(':');
  const parts = groups.map((group, index) => {
    if (/^[\da-f]{1,4}$/i.test(group)) return Buffer.from(group.padStart(4, '0'), 'hex');
    return mayEndInIpv4 && index === groups.length - 1 ? parseIpv4(group) : undefined;
  });
  return parts.every((part) => part !== undefined) ? Buffer.concat(parts) : undefined;
}

export function parseIpv6(text: string): Buffer | undefined {
  if (text.length > MAX_IPV6_CHARACTERS) return undefined;
  const sides = text.split('::');
  const [head, tail] = sides.map((side, index) => parseGroups(side, index === sides.length - 1));
  if (sides.length === 1) return head?.length === IPV6_BYTES ? head : undefined;
  if (sides.length > 2 || !head || !tail) return undefined;
  const gap = IPV6_BYTES - head.length - tail.length;
  return gap > 0 ? Buffer.concat([head, Buffer.alloc(gap), tail]) : undefined;
}

export const printIpv4 = (address: Buffer): string => address.join('.');

/** The first of the longest runs of zeros becomes `::`, even if it is one group. */
export function printIpv6(address: Buffer): string {
  const groups = Array.from({ length: IPV6_GROUPS }, (_, index) => address.readUInt16BE(2 * index).toString(16));
  let [gapEnd, gap, run] = [0, 0, 0];
  for (const [index, group] of groups.entries()) {
    run = group === '0' ? run + 1 : 0;
    if (run > gap) [gapEnd, gap] = [index + 1, run];
  }
  if (gap === 0) return groups.join(':');
  if (gap === gapEnd && (gap === 6 || (gap === 5 && groups[5] === 'ffff')))
    return `::${gap === 5 ? 'ffff:' : ''}${printIpv4(address.subarray(-IPV4_BYTES))}`;
  return `${groups.slice(0, gapEnd - gap).join(':')}::${groups.slice(gapEnd).join(':')}`;
}
