import { findObject, ObjectWriter, type S3Address } from '@quern/formats';
import { alreadyExists, type Output } from './outputs.ts';

export async function s3Output(address: S3Address, name: string): Promise<Output> {
  // This only saves a wasted query: keys that may write but not read get no answer, and the last request decides.
  const [lookUp] = await Promise.allSettled([findObject(address.bucket, address.key, name)]);
  if (lookUp.status === 'fulfilled') throw alreadyExists(name);
  const writer = new ObjectWriter(address, { label: name });
  return {
    write: (bytes) => writer.write(bytes),
    async publish() {
      if (!(await writer.publish())) throw alreadyExists(name);
    },
    [Symbol.asyncDispose]: () => writer[Symbol.asyncDispose](),
  };
}
