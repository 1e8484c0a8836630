export { isRootOpen } from './accounts/root-password.ts';
export * from './cluster/index.ts';
export { type Coordinator, type CoordinatorOptions, startCoordinator } from './coordinator.ts';
export { parseS3Address } from './files/s3-files.ts';
export { SYSTEM_VARIABLES } from './variables/system-variables.ts';
