import { readFile } from 'node:fs/promises';
import { fixture, openWorkstation, type Workstation } from './workstation.ts';

/** A workstation whose server has the database of `data/shop.sql`. */
export async function openShop(): Promise<Workstation> {
  const station = await openWorkstation();
  await station.rows(await readFile(fixture('data/shop.sql')));
  return station;
}
