// Does what `docker compose` would with docker-compose.yml. A key that it doesn't know is an error.
import { mkdtemp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { vi } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { Container } from './container.ts';
import { type Image, type Mount, publishNames, REPOSITORY } from './image.ts';
import { type Host, type Network, run } from './network.ts';

export const PATIENTLY = { timeout: 60_000, interval: 250 };

const words = z.array(z.string());
const seconds = z.templateLiteral([z.int(), 's']).transform((text) => Number.parseInt(text, 10));
const service = z.strictObject({
  build: z.strictObject({ context: z.literal('.'), dockerfile: z.literal('deploy/Dockerfile') }),
  read_only: z.boolean(),
  cap_drop: z.tuple([z.literal('ALL')]),
  security_opt: z.tuple([z.literal('no-new-privileges:true')]),
  entrypoint: words.optional(),
  command: words,
  environment: z.record(z.string(), z.string()).default({}),
  volumes: words,
  ports: words.default([]),
  depends_on: z
    .record(z.string(), z.strictObject({ condition: z.enum(['service_started', 'service_completed_successfully']) }))
    .default({}),
  deploy: z.strictObject({ replicas: z.int() }).default({ replicas: 1 }),
  healthcheck: z.strictObject({ test: words, interval: seconds, timeout: seconds, start_period: seconds }).optional(),
  restart: z.literal('unless-stopped').optional(),
  stop_grace_period: seconds.default(10),
});
const composeFile = z.object({ services: z.record(z.string(), service), volumes: z.record(z.string(), z.null()) });

export async function readComposeFile(): Promise<z.infer<typeof composeFile>> {
  const text = await readFile(join(REPOSITORY, 'docker-compose.yml'), 'utf8');
  const interpolated = text.replaceAll(/\$\$|\$\{\w+:-([^}]*)\}/g, (_, fallback) => fallback ?? '$');
  return composeFile.parse(parse(interpolated, { merge: true }));
}

export class Compose {
  /** By service. */
  private readonly containers = new Map<string, Container[]>();
  private readonly image: Image;
  private readonly network: Network;
  /** Where each service's latest container is. */
  private readonly names = new Map<string, Host>();
  private readonly volumes = new Map<string, string>();

  constructor(image: Image, network: Network) {
    this.image = image;
    this.network = network;
  }

  of(name: string): Container[] {
    const containers = this.containers.get(name) ?? [];
    this.containers.set(name, containers);
    return containers;
  }

  /** `up --wait --scale NAME=COUNT`. The file must list each service after those that it depends on. */
  async up(scale: Record<string, number> = {}): Promise<void> {
    const { services } = await readComposeFile();
    for (const [name, settings] of Object.entries(services)) {
      for (const [needed, { condition }] of Object.entries(settings.depends_on)) {
        const [first] = this.of(needed);
        if (condition !== 'service_started' && (await first.exited) !== 0) throw new Error(first.output);
      }
      const [containers, count] = [this.of(name), scale[name] ?? settings.deploy.replicas];
      await Promise.all(containers.splice(count).map(stop));
      while (containers.length < count) containers.push(await this.start(name, settings));
    }
    for (const name of Object.keys(services)) {
      for (const container of this.of(name)) await vi.waitFor(() => this.checkHealth(name, container), PATIENTLY);
    }
  }

  /** Throws if it is unhealthy. */
  async checkHealth(name: string, container: Container): Promise<void> {
    const test = (await readComposeFile()).services[name].healthcheck?.test;
    if (test) await container.execute(test.slice(1));
  }

  /** Keeps the named volumes. */
  async down(): Promise<void> {
    const { services } = await readComposeFile();
    for (const name of Object.keys(services).reverse()) {
      const containers = this.of(name).splice(0);
      if (services[name].restart) await Promise.all(containers.map(stop));
    }
  }

  /** Each container gets a new address, and its service's name is unknown until then. */
  private async start(name: string, settings: z.infer<typeof service>): Promise<Container> {
    const { image } = this;
    const host = await this.network.addHost();
    await publishNames(image, this.names.set(name, host));
    const { entrypoint = image.entrypoint, environment, read_only: isRootReadOnly } = settings;
    const mounts = await Array.fromAsync(settings.volumes, (volume) => this.mountOf(volume));
    const command = [...entrypoint, ...settings.command];
    return new Container(image, { host, command, environment, mounts, isRootReadOnly, user: image.user });
  }

  /** A new volume starts as a copy of what the image has there. */
  private async mountOf(volume: string): Promise<Mount> {
    const [name, target, mode] = volume.startsWith('/') ? ['', volume] : volume.split(':');
    let source = this.volumes.get(name);
    if (!source) {
      source = join(await mkdtemp(`${this.image.root}-volume-`), 'data');
      await run(['cp', '--archive', join(this.image.root, target), source]);
      if (name) this.volumes.set(name, source);
    }
    return { source, target, isReadOnly: mode === 'ro' };
  }
}

async function stop(container: Container): Promise<void> {
  const code = await container.stop('SIGTERM');
  if (code !== 0) throw new Error(`A container stopped with code ${code}:\n${container.output}`);
}
