// Starts the pods of deploy/kubernetes as a kubelet would. It enforces no resource limit or network policy.
import { chmod, chown, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { Container } from './container.ts';
import { type Image, type Mount, publishNames, REPOSITORY } from './image.ts';
import type { Host, Network } from './network.ts';

const FOLDER = join(REPOSITORY, 'deploy/kubernetes');

type Values = Record<string, string>;
const values = z.record(z.string(), z.string());
const named = z.object({ name: z.string() });
const probe = z.object({ httpGet: z.strictObject({ path: z.string(), port: z.string() }) });
const secretVolume = z.strictObject({
  secretName: z.string(),
  defaultMode: z.int(),
  items: z.array(z.strictObject({ key: z.string(), path: z.string() })),
});
const container = z.object({
  args: z.array(z.string()),
  envFrom: z.array(z.union([z.strictObject({ configMapRef: named }), z.strictObject({ secretRef: named })])),
  env: z.array(z.strictObject({ name: z.string(), value: z.string() })),
  ports: z.array(named.extend({ containerPort: z.int() })),
  startupProbe: probe,
  livenessProbe: probe,
  readinessProbe: probe,
  securityContext: z.object({ readOnlyRootFilesystem: z.boolean() }),
  volumeMounts: z.array(named.extend({ mountPath: z.string(), readOnly: z.boolean().default(false) })),
});
const pod = z.object({
  enableServiceLinks: z.boolean().default(true),
  terminationGracePeriodSeconds: z.int(),
  securityContext: z.object({ runAsUser: z.int(), runAsGroup: z.int(), fsGroup: z.int() }),
  containers: z.tuple([container]),
  volumes: z.array(named.extend({ secret: secretVolume.optional() })),
});
const template = z.object({ metadata: z.object({ labels: values }), spec: pod });
const service = z.object({
  selector: values,
  publishNotReadyAddresses: z.boolean().default(false),
  ports: z.array(named.extend({ port: z.int() })),
});
const manifest = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('ConfigMap'), metadata: named, data: values }),
  z.object({ kind: z.literal('Service'), metadata: named, spec: service }),
  z.object({ kind: z.literal('Deployment'), metadata: named, spec: z.object({ replicas: z.int(), template }) }),
  z.object({ kind: z.enum(['NetworkPolicy', 'PodDisruptionBudget']) }),
]);

export type Manifest = z.infer<typeof manifest>;
export type Probe = 'startupProbe' | 'livenessProbe' | 'readinessProbe';

export interface Pod {
  readonly container: Container;
  /** The status that the kubelet's request gets. */
  probe(name: Probe): Promise<number>;
}

export async function readManifests(): Promise<Manifest[]> {
  const read = (name: string) => readFile(join(FOLDER, name), 'utf8');
  const { resources } = z.object({ resources: z.array(z.string()) }).parse(parse(await read('kustomization.yaml')));
  const documents = (await Promise.all(resources.map(read))).flatMap((text) => parseAllDocuments(text));
  return documents.map((document) => manifest.parse(document.toJS()));
}

export class Kubernetes {
  /** Where each service leads. */
  readonly services = new Map<string, Host>();
  /** The services that lead somewhere before their pods are ready, which are all that a starting pod can count on. */
  private readonly names = new Map<string, Host>();
  private readonly image: Image;
  private readonly network: Network;
  private readonly manifests: readonly Manifest[];
  private readonly secrets: Record<string, Values>;

  constructor(image: Image, network: Network, manifests: readonly Manifest[], secrets: Record<string, Values>) {
    this.image = image;
    this.network = network;
    this.manifests = manifests;
    this.secrets = secrets;
  }

  /** Starts a deployment's pods on new hosts, with empty disks. */
  async deploy(name: string): Promise<Pod[]> {
    const [{ spec }] = this.all('Deployment').filter(({ metadata }) => metadata.name === name);
    return Array.fromAsync({ length: spec.replicas }, () => this.startPod(spec.template));
  }

  private all<Kind extends Manifest['kind']>(kind: Kind) {
    return this.manifests.filter((item): item is Extract<Manifest, { kind: Kind }> => item.kind === kind);
  }

  private async startPod({ metadata, spec }: z.infer<typeof template>): Promise<Pod> {
    const { image, network, names } = this;
    const [settings] = spec.containers;
    const host = await network.addHost();
    for (const service of this.all('Service')) {
      if (Object.entries(service.spec.selector).some(([label, value]) => metadata.labels[label] !== value)) continue;
      this.services.set(service.metadata.name, host);
      if (service.spec.publishNotReadyAddresses) await publishNames(image, names.set(service.metadata.name, host));
    }
    const container = new Container(image, {
      host,
      command: [...image.entrypoint, ...settings.args],
      environment: this.environmentOf(spec),
      mounts: await this.mountsOf(spec),
      isRootReadOnly: settings.securityContext.readOnlyRootFilesystem,
      user: `${spec.securityContext.runAsUser}:${spec.securityContext.runAsGroup}`,
    });
    const ports = new Map<string, number>();
    for (const { name, containerPort } of settings.ports.filter(({ name }) => name === 'http')) {
      ports.set(name, await network.reach(host, containerPort));
    }
    const probe = async (name: Probe) => {
      const { path, port } = settings[name].httpGet;
      return (await fetch(`http://127.0.0.1:${ports.get(port)}${path}`)).status;
    };
    return { container, probe };
  }

  private environmentOf({ containers: [{ env, envFrom }], enableServiceLinks }: z.infer<typeof pod>): Values {
    const links = (enableServiceLinks ? this.all('Service') : []).map(({ metadata, spec }) => ({
      [`${metadata.name.toUpperCase().replaceAll('-', '_')}_PORT`]: `tcp://${metadata.name}:${spec.ports[0].port}`,
    }));
    const sources = envFrom.map((source) =>
      'secretRef' in source
        ? this.secrets[source.secretRef.name]
        : this.all('ConfigMap').find(({ metadata }) => metadata.name === source.configMapRef.name)?.data,
    );
    return Object.assign({}, ...links, ...sources, ...env.map(({ name, value }) => ({ [name]: value })));
  }

  /** Volumes belong to root, and to the pod's `fsGroup`. */
  private mountsOf({
    containers: [{ volumeMounts }],
    volumes,
    securityContext,
  }: z.infer<typeof pod>): Promise<Mount[]> {
    const share = (path: string, mode: number) => chown(path, 0, securityContext.fsGroup).then(() => chmod(path, mode));
    return Array.fromAsync(volumeMounts, async ({ name, mountPath, readOnly }) => {
      const [{ secret }] = volumes.filter((volume) => volume.name === name);
      const source = await mkdtemp(`${this.image.root}-volume-`);
      await share(source, 0o2777);
      if (secret) {
        for (const { key, path } of secret.items) {
          await writeFile(join(source, path), this.secrets[secret.secretName][key]);
          await share(join(source, path), secret.defaultMode);
        }
      }
      return { source, target: mountPath, isReadOnly: readOnly };
    });
  }
}
