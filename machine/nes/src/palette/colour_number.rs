//! The number that the console gives each pixel.

/// The colours that a game chooses from, before emphasis.
pub(super) const PLAIN_COLOURS: usize = 64;

/// From the lowest bit up: four bits of hue, two of brightness, and the red, green and blue emphasis bits.
#[derive(Clone, Copy)]
pub(super) struct ColourNumber(pub(super) usize);

impl ColourNumber {
    pub(super) fn hue(self) -> usize {
        self.0 % 16
    }

    /// Of brightness, from 0 to 3.
    pub(super) fn level(self) -> usize {
        self.without_emphasis() / 16
    }

    pub(super) fn without_emphasis(self) -> usize {
        self.0 % PLAIN_COLOURS
    }

    /// Red is channel 0, green 1 and blue 2.
    pub(super) fn emphasises(self, channel: usize) -> bool {
        (self.0 / PLAIN_COLOURS) & (1 << channel) != 0
    }
}
