/** A room's code and its link, to pass on. */

import { useSignal } from "@preact/signals";

import type { Room } from "../../shared/protocol";
import { announce } from "../messages";
import { Icon } from "./Icon";

/** A reader needs this many light squares around the code. */
const QUIET_ZONE = 4;

function QrCode({ rows }: { rows: string[] }) {
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/#+/g)].map((run) => `M${run.index} ${y + 0.5}h${run[0].length}`),
  );
  const size = rows.length + 2 * QUIET_ZONE;
  return (
    <svg
      class="qr-code"
      viewBox={`${-QUIET_ZONE} ${-QUIET_ZONE} ${size} ${size}`}
      role="img"
      aria-label="The link as a QR code"
    >
      <path d={runs.join("")} />
    </svg>
  );
}

export function Invitation({ room: { code, link, isLocked } }: { room: Room }) {
  const showsLink = useSignal(false);
  const copy = (address: string) =>
    navigator.clipboard.writeText(address).then(
      () => announce("The link is copied. Send it to a friend."),
      // The player can still copy it by hand.
      () => (showsLink.value = true),
    );
  return (
    <section class="invitation">
      <h2>{isLocked ? "Locked room" : "Room code"}</h2>
      <p class="code">{code}</p>
      {link && (
        <div class="row">
          <button type="button" class="primary" onClick={() => void copy(link.address)}>
            <Icon name="link" /> Copy link
          </button>
          {"share" in navigator && (
            <button type="button" onClick={() => void navigator.share({ url: link.address }).catch(() => undefined)}>
              Share
            </button>
          )}
          <button type="button" aria-expanded={showsLink.value} onClick={() => (showsLink.value = !showsLink.value)}>
            QR code
          </button>
        </div>
      )}
      {link && showsLink.value && (
        <>
          {link.qrCode && <QrCode rows={link.qrCode} />}
          <input
            aria-label="Link"
            readOnly
            value={link.address}
            onFocus={({ currentTarget }) => currentTarget.select()}
          />
        </>
      )}
    </section>
  );
}
