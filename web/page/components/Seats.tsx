import type { Room, Seat } from "../../shared/protocol";

function SeatRow({ seat }: { seat: Seat }) {
  return (
    <tr>
      <td>
        <b class="pad">{seat.pad ?? "–"}</b>
      </td>
      <th scope="row">
        <bdi>{seat.name}</bdi>
        {seat.isSlow && <small> slow machine</small>}
      </th>
      <td>{seat.pingMs !== null && `${seat.pingMs} ms`}</td>
      <td data-route={seat.route}>{seat.route}</td>
      <td class={seat.isReady ? "ready" : "faint"}>{seat.isReady ? "yes" : "no"}</td>
    </tr>
  );
}

export function Seats({ room: { seats, size, watching } }: { room: Room }) {
  const free = size - seats.length;
  const notes = [free > 0 && `${free} free ${free === 1 ? "seat" : "seats"}`, watching > 0 && `${watching} watching`];
  return (
    <table class="seats" aria-label="Seats">
      <caption>{notes.filter(Boolean).join(", ")}</caption>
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
