/** WebRTC connections to other browsers, which the worker asks for and can't make itself. */

import type { Remote } from "comlink";

import type { Bytes, PeerRequest, WorkerCalls } from "../shared/protocol";

/** Input that waits is worthless, since the next packet repeats it. */
const MAX_BUFFERED_BYTES = 8192;

interface Signal {
  description?: RTCSessionDescriptionInit;
  candidate?: RTCIceCandidateInit;
}

class Peer {
  readonly #connection: RTCPeerConnection;
  readonly #channel: RTCDataChannel;
  readonly #sendSignal: (signal: Signal) => void;

  constructor(number: number, makesOffer: boolean, stun: string[], worker: Remote<WorkerCalls>) {
    const connection = new RTCPeerConnection({ iceServers: stun.map((urls) => ({ urls })) });
    this.#connection = connection;
    this.#sendSignal = (signal) => void worker.takePeerSignal(number, JSON.stringify(signal));
    this.#channel = connection.createDataChannel("input", {
      negotiated: true,
      id: 0,
      ordered: false,
      maxRetransmits: 0,
    });
    this.#channel.binaryType = "arraybuffer";
    this.#channel.onmessage = ({ data }: MessageEvent<unknown>) => {
      if (data instanceof ArrayBuffer) void worker.takePeerPacket(number, new Uint8Array(data));
    };
    connection.onicecandidate = ({ candidate }) => {
      if (candidate) this.#sendSignal({ candidate: candidate.toJSON() });
    };
    if (makesOffer) {
      connection.onnegotiationneeded = () => this.#describeThisEnd().catch(stayOnRelay);
      connection.oniceconnectionstatechange = () => {
        if (connection.iceConnectionState === "failed") connection.restartIce();
      };
    }
  }

  async #describeThisEnd(): Promise<void> {
    await this.#connection.setLocalDescription();
    this.#sendSignal({ description: this.#connection.localDescription ?? undefined });
  }

  async takeSignal(text: string): Promise<void> {
    const { description, candidate } = JSON.parse(text) as Signal;
    if (candidate) await this.#connection.addIceCandidate(candidate);
    if (description) await this.#connection.setRemoteDescription(description);
    if (description?.type === "offer") await this.#describeThisEnd();
  }

  send(packet: Bytes): void {
    if (this.#channel.readyState === "open" && this.#channel.bufferedAmount < MAX_BUFFERED_BYTES)
      this.#channel.send(packet);
  }

  close(): void {
    this.#connection.close();
  }
}

/** The error may name an address, so it stays out of the log. */
function stayOnRelay(): void {
  console.info("A direct path to another browser failed, so the relay carries the match.");
}

const peers = new Map<number, Peer>();

export function takePeerRequest(request: PeerRequest, stun: string[], worker: Remote<WorkerCalls>): void {
  const peer = peers.get(request.peer);
  try {
    if (request.kind === "open") peers.set(request.peer, new Peer(request.peer, request.makesOffer, stun, worker));
    else if (request.kind === "signal") peer?.takeSignal(request.signal).catch(stayOnRelay);
    else if (request.kind === "send") peer?.send(request.packet);
    else if (peers.delete(request.peer)) peer?.close();
  } catch {
    stayOnRelay();
  }
}

export function closeAllPeers(): void {
  for (const peer of peers.values()) peer.close();
  peers.clear();
}
