//! What one player gives the game on one frame.

use serde::{Deserialize, Serialize};

const GUN_IS_PLUGGED_IN: u8 = 1;
const GUN_IS_ON_SCREEN: u8 = 2;
const TRIGGER_IS_PULLED: u8 = 4;
const PAUSES: u8 = 8;

/// One pad on one frame. The default is at rest, with no light gun.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pad {
    /// Those that are held. Only the game knows what each bit means; none is set at rest.
    pub buttons: u16,
    /// The light gun of this pad's player, if they have one.
    pub light_gun: Option<Aim>,
    /// The game stands still on this frame. A pause for all travels as input, so that it begins and ends on the same frame
    /// for everyone, while the session goes on keeping its links and clocks.
    pub pauses: bool,
}

/// Where a light gun points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Aim {
    /// The pixel, or `None` for away from the screen.
    pub at: Option<(u8, u8)>,
    /// Whether the trigger is pulled.
    pub trigger: bool,
}

impl Pad {
    /// The length of [`Self::to_bytes`].
    pub const LEN: usize = 5;

    /// A pad with these buttons held, and no light gun.
    pub const fn holding(buttons: u16) -> Self {
        Self { buttons, light_gun: None, pauses: false }
    }

    /// A bit for each button that is held, and two above them for a pulled trigger and a pause. Moving a light gun presses nothing.
    pub fn pressed(self) -> u32 {
        let is_pulled = self.light_gun.is_some_and(|aim| aim.trigger);
        u32::from(self.buttons) | u32::from(is_pulled) << u16::BITS | u32::from(self.pauses) << (u16::BITS + 1)
    }

    /// As datagrams and replays hold it: the buttons' low and high byte, then flags, and the light gun's x and y. The last
    /// three are 0 with no light gun and no pause.
    pub fn to_bytes(self) -> [u8; Self::LEN] {
        let [low, high] = self.buttons.to_le_bytes();
        let flag = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        let pause = flag(self.pauses, PAUSES);
        let Some(Aim { at, trigger }) = self.light_gun else { return [low, high, pause, 0, 0] };
        let (x, y) = at.unwrap_or_default();
        let gun = GUN_IS_PLUGGED_IN | flag(at.is_some(), GUN_IS_ON_SCREEN) | flag(trigger, TRIGGER_IS_PULLED);
        [low, high, pause | gun, x, y]
    }

    /// The reverse of [`Self::to_bytes`]. Bits that mean nothing are ignored.
    pub fn from_bytes([low, high, flags, x, y]: [u8; Self::LEN]) -> Self {
        let aim =
            Aim { at: (flags & GUN_IS_ON_SCREEN != 0).then_some((x, y)), trigger: flags & TRIGGER_IS_PULLED != 0 };
        let light_gun = (flags & GUN_IS_PLUGGED_IN != 0).then_some(aim);
        Self { buttons: u16::from_le_bytes([low, high]), light_gun, pauses: flags & PAUSES != 0 }
    }
}
