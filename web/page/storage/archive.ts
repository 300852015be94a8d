/** The games in a file that the player has chosen, which may be a zip archive. */

import { unzipSync } from "fflate";

import type { Bytes } from "../../shared/protocol";
import { MAX_FILE_MIB, nameIn, readChosenFile, withoutEnding } from "./transfer";

export interface GameFile {
  title: string;
  content: Bytes;
}

function unzip(archiveName: string, archive: Bytes): [string, Bytes][] {
  let unpackedLength = 0;
  const filter = ({ name, originalSize }: { name: string; originalSize: number }) => {
    // macOS adds a hidden file for each real one.
    if (!/\.nes$/i.test(name) || nameIn(name).startsWith("._")) return false;
    unpackedLength += originalSize;
    return unpackedLength <= MAX_FILE_MIB << 20;
  };
  let entries: [string, Bytes][];
  try {
    entries = Object.entries(unzipSync(archive, { filter }));
  } catch (cause) {
    throw new Error(`${archiveName} is damaged, or has a password. Unpack it, and choose the .nes file.`, { cause });
  }
  if (unpackedLength > MAX_FILE_MIB << 20) {
    throw new Error(
      `${archiveName} has over ${MAX_FILE_MIB} MiB of games. Unpack it, and choose the ones that you want.`,
    );
  }
  if (entries.length === 0) throw new Error(`${archiveName} has no .nes file in it.`);
  return entries;
}

export async function gamesIn(file: File): Promise<GameFile[]> {
  const content = await readChosenFile(file);
  const isZip = content[0] === 0x50 && content[1] === 0x4b;
  const entries: [string, Bytes][] = isZip ? unzip(file.name, content) : [[file.name, content]];
  // A tag such as (Europe) sets a game's region, and may be on the archive alone.
  const hasTag = (name: string) => name.includes("(");
  const nameFor = (name: string) => (entries.length === 1 && hasTag(file.name) && !hasTag(name) ? file.name : name);
  return entries.map(([path, content]) => ({ title: withoutEnding(nameFor(nameIn(path))), content }));
}
