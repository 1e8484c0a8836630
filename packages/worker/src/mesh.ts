// A worker's links to the other workers: one to each for pulling chunks, and one from each for sending them.
import { type Connection, dial, Link, type Member, type ReceivedFrame } from '@quern/rpc';

export interface MeshListener {
  onFrame(peerId: string, link: Link, frame: ReceivedFrame): void;
  onLoss(peer: Member, reason: Error): void;
  /** Called when `unreachable` has changed, before any loss that comes with it. */
  onReach(): void;
  /** The newest query that may have sent anything. */
  lastQuery(): number;
}

/** Longer than the coordinator waits, so that a frozen worker is dropped before its peers seem to be at fault. */
const PEER_SILENCE_MS = 3_500;

export class Mesh {
  /** In the coordinator's order, this worker included. */
  members: readonly Member[] = [];
  private readonly self: Member;
  private readonly token: string;
  private readonly listener: MeshListener;
  private readonly inbound = new Map<string, Link>();
  private readonly outbound = new Map<string, Link>();
  /** For each direction, the members whose link broke and from which nothing has arrived since. */
  private readonly broken = { inbound: new Set<string>(), outbound: new Set<string>() };

  constructor(self: Member, token: string, listener: MeshListener) {
    this.self = self;
    this.token = token;
    this.listener = listener;
  }

  get unreachable(): string[] {
    return [...this.broken.inbound.union(this.broken.outbound)];
  }

  setMembers(members: readonly Member[]): void {
    const departed = this.members.filter(({ id }) => !members.some((member) => member.id === id));
    this.members = members;
    for (const peer of departed) {
      const reason = new Error('it left the cluster');
      this.listener.onLoss(peer, reason);
      this.inbound.get(peer.id)?.close(reason);
      this.outbound.get(peer.id)?.close(reason);
      for (const broken of Object.values(this.broken)) broken.delete(peer.id);
    }
    this.connect();
  }

  /** Called once a heartbeat. */
  tick(): void {
    this.connect();
    for (const link of [...this.inbound.values(), ...this.outbound.values()].filter(({ isAttached }) => isAttached)) {
      link.tick(PEER_SILENCE_MS);
      link.send({ heartbeat: {} });
    }
  }

  /** Dials the members that are new, and those whose link broke. */
  connect(): void {
    for (const member of this.members) if (member.id !== this.self.id) this.linkFrom(member);
  }

  linkFrom(peer: Member): Link {
    const known = this.inbound.get(peer.id);
    if (known) return known;
    const link = this.open('inbound', peer.id);
    link.send({ heartbeat: {} });
    link.attach(dial('Shuffle/Pull', peer.address, this.token, this.self));
    return link;
  }

  /** Holds its frames until the peer has called. */
  linkTo(peerId: string): Link {
    return this.outbound.get(peerId) ?? this.open('outbound', peerId);
  }

  accept(peerId: string, connection: Connection): void {
    const previous = this.outbound.get(peerId);
    if (previous?.isAttached) previous.close(new Error('it connected again'));
    const link = this.linkTo(peerId);
    link.send({ heartbeat: {} });
    link.attach(connection);
  }

  discard(query: number): void {
    for (const link of this.outbound.values()) link.discard(query);
  }

  close(): void {
    this.members = [];
    for (const link of [...this.inbound.values(), ...this.outbound.values()]) link.close(new Error('closed'));
  }

  private open(direction: 'inbound' | 'outbound', peerId: string): Link {
    const [links, broken] = [this[direction], this.broken[direction]];
    const link: Link = new Link({
      onFrame: (frame) => {
        if (!frame.heartbeat) this.listener.onFrame(peerId, link, frame);
        else if (broken.delete(peerId)) this.listener.onReach();
      },
      onClose: (reason) => {
        links.delete(peerId);
        const peer = this.members.find(({ id }) => id === peerId);
        if (!peer) return;
        broken.add(peerId);
        this.listener.onReach();
        this.listener.onLoss(peer, reason);
        // A task that has ended here cannot know whether its last frames arrived, so the peer must be told.
        if (direction === 'outbound') this.linkTo(peerId).send({ query: this.listener.lastQuery(), gap: true });
      },
    });
    links.set(peerId, link);
    return link;
  }
}
