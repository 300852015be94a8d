/** The first screen: the built-in game, a way into a friend's room, and the player's own games. */

import type { LibraryGame } from "../../shared/database";
import { attempt } from "../messages";
import { play, view } from "../play";
import { takeFiles } from "../chosen-files";
import builtInPicture from "../star-scramble.png";
import { BUILT_IN_TITLE, library, removeGame } from "../storage/library";
import { FileButton } from "./FileButton";
import { Icon, IconButton } from "./Icon";
import { JoinForm } from "./JoinForm";
import { Menu } from "./Menu";

function PlayAndHost({ game, title }: { game: LibraryGame | undefined; title: string }) {
  return (
    <>
      <button type="button" class="primary" aria-label={`Play ${title}`} onClick={() => attempt(play(game))}>
        <Icon name="play" /> Play
      </button>
      <button type="button" aria-label={`Host ${title}`} onClick={() => attempt(play(game, "new room"))}>
        <Icon name="room" /> Host
      </button>
    </>
  );
}

function LibraryCard({ game }: { game: LibraryGame }) {
  return (
    <li class="card game">
      {game.thumbnail ? <img src={game.thumbnail} alt="" /> : <div class="no-picture" />}
      <h3>{game.title}</h3>
      <div class="row">
        <PlayAndHost game={game} title={game.title} />
        <IconButton icon="remove" label={`Remove ${game.title}`} onClick={() => attempt(removeGame(game))} />
      </div>
    </li>
  );
}

function FriendsRooms() {
  const rooms = view.value?.friendsRooms ?? [];
  if (rooms.length === 0) return null;
  return (
    <section class="friends-rooms">
      <h2>Your friends are playing</h2>
      <Menu items={rooms} />
    </section>
  );
}

export function Home() {
  return (
    <main class="home">
      <header>
        <h1 class="logo">Contra</h1>
        <p>NES games with friends, as if on one sofa. Send a link, and they are in.</p>
      </header>
      <FriendsRooms />
      <div class="ways-in">
        <section class="card featured">
          <img src={builtInPicture} alt="" />
          <div>
            <h2>{BUILT_IN_TITLE}</h2>
            <p>Race a friend for the stars, and dodge the mines. It is built in, so no one needs a file.</p>
            <div class="row">
              <PlayAndHost game={undefined} title={BUILT_IN_TITLE} />
            </div>
          </div>
        </section>
        <section class="card">
          <h2>Join a friend</h2>
          <p>They can be in a browser, or in RetroArch.</p>
          <JoinForm enter={(room) => play(undefined, room)} />
        </section>
      </div>
      <section>
        <h2>Your games</h2>
        <ul class="library">
          {library.value.map((game) => (
            <LibraryCard key={game.id} game={game} />
          ))}
          <li class="drop-zone">
            <FileButton onFiles={(files) => attempt(takeFiles(files))}>
              <Icon name="add" /> Add a game
            </FileButton>
            <p>Or drop a .nes, .zip or .replay file here. Your games never leave this browser.</p>
          </li>
        </ul>
      </section>
      <footer>
        No account, and no game server. <a href="licences.txt">Licences</a>
      </footer>
    </main>
  );
}
