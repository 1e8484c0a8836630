// What the server has: character sets, collations, its engine, login methods, keywords and functions.
import {
  CACHING_SHA2_PASSWORD,
  COLLATION_IDS,
  DEFAULT_COLLATION,
  findCollation,
  NATIVE_PASSWORD,
  padsSpaces,
} from '@quern/core';
import { aggregateFunctions, scalarFunctions, windowFunctions } from '@quern/functions';
import { RESERVED } from '@quern/sql';
import { CHARACTER_SET } from '../variables/parsers.ts';
import { ENGINE, LICENSE } from '../variables/server-facts.ts';
import { count, integer, label, longText, nulls, ordinal, systemTable, yesOrNo } from './declaration.ts';

const BINARY = 'binary';
const BINARY_ID = 63;

export const characterSets = systemTable(
  () => [
    { name: BINARY, collation: BINARY, description: 'Binary pseudo charset', maxBytes: 1 },
    { name: CHARACTER_SET, collation: DEFAULT_COLLATION, description: 'UTF-8 Unicode', maxBytes: 4 },
  ],
  {
    CHARACTER_SET_NAME: label(({ name }) => name),
    DEFAULT_COLLATE_NAME: label(({ collation }) => collation),
    DESCRIPTION: label(({ description }) => description),
    MAXLEN: ordinal(({ maxBytes }) => maxBytes),
  },
);

const listCollations = () =>
  Object.entries({ [BINARY]: BINARY_ID, ...COLLATION_IDS })
    .map(([name, id]) => ({ name, id, collation: findCollation(name) }))
    .sort((left, right) => (left.name < right.name ? -1 : 1));

export const collations = systemTable(listCollations, {
  COLLATION_NAME: label(({ name }) => name),
  CHARACTER_SET_NAME: label(({ collation }) => (collation ? CHARACTER_SET : BINARY)),
  ID: count(({ id }) => id),
  IS_DEFAULT: label(({ name }) => (name === BINARY || name === DEFAULT_COLLATION ? 'Yes' : '')),
  IS_COMPILED: label(() => 'Yes'),
  SORTLEN: ordinal(() => 1),
  PAD_ATTRIBUTE: label(({ collation }) => (collation && padsSpaces(collation) ? 'PAD SPACE' : 'NO PAD')),
});

const { COLLATION_NAME, CHARACTER_SET_NAME } = collations.columns;

export const collationApplicability = systemTable(listCollations, { COLLATION_NAME, CHARACTER_SET_NAME });

export const engines = systemTable(() => [ENGINE], {
  ENGINE: label((name) => name),
  SUPPORT: label(() => 'DEFAULT'),
  COMMENT: label(() => 'Compressed columns in immutable segments'),
  TRANSACTIONS: yesOrNo(() => true),
  XA: yesOrNo(() => false),
  SAVEPOINTS: yesOrNo(() => true),
});

export const plugins = systemTable(() => [NATIVE_PASSWORD, CACHING_SHA2_PASSWORD, ENGINE], {
  PLUGIN_NAME: label((name) => name),
  PLUGIN_VERSION: label(() => '1.0'),
  PLUGIN_STATUS: label(() => 'ACTIVE'),
  PLUGIN_TYPE: label((name) => (name === ENGINE ? 'STORAGE ENGINE' : 'AUTHENTICATION')),
  PLUGIN_TYPE_VERSION: label(),
  PLUGIN_LIBRARY: label(),
  ...nulls(label, 'PLUGIN_LIBRARY_VERSION PLUGIN_AUTHOR PLUGIN_DESCRIPTION'),
  PLUGIN_LICENSE: label(() => LICENSE),
  LOAD_OPTION: label(() => 'FORCE'),
});

export const keywords = systemTable(() => [...RESERVED], { WORD: label((word) => word), RESERVED: integer(() => 1) });

const listTopics = () =>
  [...scalarFunctions, ...aggregateFunctions, ...windowFunctions]
    .flatMap(({ name, aliases = [], doc }) => (doc ? [name, ...aliases].map((each) => ({ name: each, ...doc })) : []))
    .sort((left, right) => (left.name < right.name ? -1 : 1))
    .map((topic, id) => ({ ...topic, id }));

export const helpTopics = systemTable(listTopics, {
  help_topic_id: ordinal(({ id }) => id),
  name: label(({ name }) => name.toUpperCase()),
  help_category_id: ordinal(() => 0),
  description: longText(({ usage, summary }) => `${usage}\n\n${summary}\n`),
  example: longText(() => ''),
  url: longText(() => ''),
});
