import manifest from '../../../../package.json' with { type: 'json' };

export const SERVER_VERSION = `8.0.33-Quern-${manifest.version}`;
export const LICENSE = manifest.license;
/** The name of the one way in which tables are stored. */
export const ENGINE = 'Quern';
