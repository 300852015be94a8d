/** What the Rust calls, as `src/imports.rs` declares it. Bytes from there are a view of its memory, so they are copied. */

import { joined } from "../shared/database";
import type { Bytes } from "../shared/protocol";
import { files } from "./files";
import { crash, tellPage } from "./page";

export function fileLength(path: string): number | undefined {
  return files.get(path)?.content.length;
}

export function readFileStart(path: string, length: number): Bytes | undefined {
  return files.get(path)?.content.subarray(0, length);
}

export function writeFile(path: string, view: Bytes): void {
  const content = view.slice();
  files.set(path, { content, modifiedMs: Date.now() });
  tellPage({ kind: "file", change: { kind: "write", path, content } });
}

export function appendToFile(path: string, view: Bytes): void {
  files.set(path, { content: joined(files.get(path)?.content ?? new Uint8Array(), view), modifiedMs: Date.now() });
  tellPage({ kind: "file", change: { kind: "append", path, content: view.slice() } });
}

export function moveFile(from: string, path: string): void {
  const file = files.get(from);
  if (!file) return;
  files.set(path, file).delete(from);
  tellPage({ kind: "file", change: { kind: "move", path, from } });
}

export function removeFile(path: string): void {
  if (files.delete(path)) tellPage({ kind: "file", change: { kind: "remove", path } });
}

export function listFilesBelow(prefix: string): string {
  const below = [...files].filter(([path]) => path.startsWith(prefix));
  return JSON.stringify(
    below.map(([path, { content, modifiedMs }]) => ({
      restOfPath: path.slice(prefix.length),
      length: content.length,
      modifiedMs,
    })),
  );
}

export function openPeer(peer: number, makesOffer: boolean): void {
  tellPage({ kind: "peer", request: { kind: "open", peer, makesOffer } });
}

export function signalPeer(peer: number, signal: string): void {
  tellPage({ kind: "peer", request: { kind: "signal", peer, signal } });
}

export function sendToPeer(peer: number, view: Bytes): void {
  tellPage({ kind: "peer", request: { kind: "send", peer, packet: view.slice() } });
}

export function closePeer(peer: number): void {
  tellPage({ kind: "peer", request: { kind: "close", peer } });
}

export function wantMicrophone(isWanted: boolean): void {
  tellPage({ kind: "microphone", isWanted });
}

export function log(line: string): void {
  console.info(line);
}

export function reportPanic(message: string): void {
  crash(message);
}
