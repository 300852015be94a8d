/** Line drawings on a grid of 24. They only decorate: each button has its name in words too. */

const PATHS = {
  back: "M15 5l-7 7 7 7",
  close: "M6 6l12 12M18 6L6 18",
  room: "M9 11a3.5 3.5 0 100-7 3.5 3.5 0 000 7zM2.5 20a6.5 6.5 0 0113 0M16 4.5a3.5 3.5 0 010 6M18.5 14.5a6.5 6.5 0 013 5.5",
  saves: "M5 4h11l4 4v12H5zM8 4v5h7V4M8 20v-6h9v6",
  settings: "M4 7h9M17 7h3M4 17h3M11 17h9M15 4.5v5M9 14.5v5",
  fullScreen: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  pause: "M8 5v14M16 5v14",
  play: "M7 4.5l12 7.5-12 7.5z",
  rewind: "M11 6l-8 6 8 6zM21 6l-8 6 8 6z",
  stepBack: "M6 5v14M19 5l-9 7 9 7z",
  stepOn: "M18 5v14M5 5l9 7-9 7z",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  less: "M5 12h14",
  link: "M10 14l4-4M8.5 10.5L6 13a3.5 3.5 0 005 5l2.5-2.5M15.5 13.5L18 11a3.5 3.5 0 00-5-5l-2.5 2.5",
  microphone: "M9 6a3 3 0 016 0v5a3 3 0 01-6 0zM5.5 11a6.5 6.5 0 0013 0M12 17.5V21",
  add: "M12 5v14M5 12h14",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  remove: "M5 7h14M10 4h4M7 7l1 13h8l1-13",
  sound: "M4 9v6h4l5 4V5L8 9zM16.5 9a4 4 0 010 6M19 6.5a8 8 0 010 11",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, onClick }: { icon: IconName; label: string; onClick: () => void }) {
  return (
    <button type="button" class="quiet" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
