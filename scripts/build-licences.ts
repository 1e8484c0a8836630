// The licences of the libraries whose code is in the bundles.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

const LIBRARY_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|notice|copying|copyright)/i;

async function sectionOf(folder: string): Promise<string> {
  const { name, version, license } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const files = (await readdir(folder)).filter((file) => LEGAL_FILE.test(file));
  const texts = await Promise.all(files.map((file) => readFile(join(folder, file), 'utf8')));
  return [`======== ${name} ${version} (${license})`, ...texts.map((text) => text.trim())].join('\n\n');
}

export async function licencesOf(bundles: readonly Metafile[]): Promise<string> {
  const inputs = bundles.flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(inputs.flatMap((input) => LIBRARY_FOLDER.exec(input)?.[0] ?? []));
  const sections = await Promise.all([...folders].sort().map(sectionOf));
  return `Quern's package includes code from these libraries.\n\n${sections.join('\n\n')}\n`;
}
