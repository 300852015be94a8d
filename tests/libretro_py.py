"""`libretro_py.py CORE WITNESS` drives the core with libretro.py. The addresses are the witness cartridge's."""

import itertools
import sys
from unittest import mock

# Debian 12's Python fails to find a ctypes structure's signature, which a dataclass wants only for its docstring.
with mock.patch("inspect.signature"):
    import libretro
    from libretro import JoypadState

PADS, RESETS, CONSTANT = 0x04, 0x07, 0x0C
SAVE_RAM, SYSTEM_RAM = 0, 2


def session(game):
    builder = libretro.SessionBuilder.defaults(sys.argv[1]).with_content(game)
    builder = builder.with_input(lambda: itertools.repeat(JoypadState(a=True, left=True)))
    return builder.with_options({"contra_netplay": "off", "contra_overscan": "off"}).build()


def ram_after(playing, frames):
    for _ in range(frames):
        playing.run()
    return bytes(playing.core.get_memory(SYSTEM_RAM))


with session(sys.argv[2]) as playing:
    core = playing.core
    assert core.get_system_info().library_name == b"Contra"
    assert b"contra_room_8" in playing.options.definitions
    assert ram_after(playing, 60)[PADS] == 0x41
    assert (playing.video.screenshot().width, playing.video.screenshot().height) == (256, 240)
    assert abs(len(playing.audio.buffer) / 2 - 48_000 * 60 / 60.0988) < 10 and max(playing.audio.buffer) > 500
    assert len(core.get_memory(SAVE_RAM)) == 0x2000

    state = bytearray(core.serialize_size())
    assert core.serialize(state)
    expected = ram_after(playing, 30)
    assert core.unserialize(state) and ram_after(playing, 30) == expected

    core.cheat_set(0, True, b"FE00:55")
    core.reset()
    ram = ram_after(playing, 10)
    assert (ram[CONSTANT], ram[RESETS]) == (0x55, 2)

with session(None) as playing:
    assert ram_after(playing, 20) != ram_after(playing, 1)

print("passed")
