import type { Room, Seat } from "../../shared/protocol";

function SeatRow({ seat }: { seat: Seat }) {
  return (
    <tr>
      <td>
        <b class="pad">{seat.isSittingOut ? "–" : (seat.pad ?? "–")}</b>
      </td>
      <th scope="row">
        <bdi>{seat.name}</bdi>
        {seat.isSlow && <small> slow machine</small>}
        {seat.isSittingOut && <small> sits out</small>}
        {seat.lacksGame && <small> lacks the game</small>}
      </th>
      <td>{seat.pingMs !== null && `${seat.pingMs} ms`}</td>
      <td data-route={seat.route}>{seat.route}</td>
      <td class={seat.isReady ? "ready" : "faint"}>{seat.isReady ? "yes" : "no"}</td>
    </tr>
  );
}

/** Names are set apart, so that one in a right-to-left script leaves the others in their order. */
function Names({ label, names }: { label: string; names: string[] }) {
  if (names.length === 0) return null;
  return (
    <p>
      {label}:{" "}
      {names.map((name, at) => (
        <span key={at}>
          {at > 0 && ", "}
          <bdi>{name}</bdi>
        </span>
      ))}
    </p>
  );
}

export function Seats({ room: { seats, size, watching, queue } }: { room: Room }) {
  const free = size - seats.filter((seat) => !seat.isSittingOut).length;
  return (
    <table class="seats" aria-label="Seats">
      <caption>
        {free > 0 && <p>{free === 1 ? "1 free seat" : `${free} free seats`}</p>}
        <Names label="Next up" names={queue.slice(0, 1)} />
        <Names label="Then" names={queue.slice(1)} />
        <Names label="Watching" names={watching} />
      </caption>
      <thead>
        <tr>
          {["Pad", "Player", "Ping", "Route", "Ready"].map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {seats.map((seat) => (
          <SeatRow key={seat.seat} seat={seat} />
        ))}
      </tbody>
    </table>
  );
}
