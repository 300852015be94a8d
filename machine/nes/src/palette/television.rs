//! The colours that a television makes of the console's composite signal.
//!
//! The voltages are lidnariq's measurements of a 2C02 into 75 ohms, from the NESdev wiki's page "NTSC video".

use super::colour_number::ColourNumber;

/// For each of the four levels of brightness, the low and the high half of the signal's square wave.
const MILLIVOLTS: [[f32; 2]; 4] = [[228.0, 616.0], [312.0, 840.0], [552.0, 1100.0], [880.0, 1100.0]];
/// The same while an emphasis bit dims the signal.
const DIMMED_MILLIVOLTS: [[f32; 2]; 4] = [[192.0, 500.0], [256.0, 676.0], [448.0, 896.0], [712.0, 896.0]];
const BLANKING_MILLIVOLTS: f32 = 312.0;
const WHITE_MILLIVOLTS: f32 = 1100.0;
/// An American set shows as black whatever is under 7.5 IRE above blanking.
const AMERICAN_BLACK_MILLIVOLTS: f32 = BLANKING_MILLIVOLTS + 53.6;
/// A set scales colour by the burst, which should span 286 mV. The console's spans 376.
const SATURATION: f32 = 286.0 / 376.0;

/// A cycle of the colour carrier has one step for each hue.
const STEPS: usize = 12;
const DEGREES_PER_STEP: f32 = 30.0;
/// The hue that lies on the blue axis, from which angles count.
const BLUE_HUE: usize = 2;
/// The red, green and blue emphasis bits each dim the signal while the wave of the opposite hue is high.
const HUES_DIMMED_BY_EMPHASIS: [usize; 3] = [12, 4, 8];
/// The signal's edges are slower at higher voltages, which turns the hue of brighter colours. This is the 2C02G's figure.
const NTSC_DEGREES_PER_LEVEL: f32 = -5.0;

/// Where a set looks in the colour carrier for the difference of one channel from the brightness.
#[derive(Clone, Copy)]
struct Axis {
    degrees: f32,
    /// As a share of [`BLUE_GAIN`].
    gain: f32,
}

const BLUE_GAIN: f32 = 2.032;
const BLUE_AXIS: Axis = Axis { degrees: 0.0, gain: 1.0 };
const STANDARD_AXES: [Axis; 3] = [Axis { degrees: 90.0, gain: 0.561 }, Axis { degrees: 235.8, gain: 0.345 }, BLUE_AXIS];

/// One kind of set, with its controls at their centre.
pub(super) struct Television {
    /// For red, green and blue.
    axes: [Axis; 3],
    black_millivolts: f32,
    /// Added to every hue.
    hue_degrees: f32,
    /// Added to the hue for each level of brightness.
    degrees_per_level: f32,
}

impl Television {
    /// One that follows the NTSC standard.
    pub(super) const NTSC: Self = Self {
        axes: STANDARD_AXES,
        black_millivolts: AMERICAN_BLACK_MILLIVOLTS,
        hue_degrees: 0.0,
        degrees_per_level: NTSC_DEGREES_PER_LEVEL,
    };
    /// The PAL console's burst is half a step from the NTSC one's, and alternating lines cancel the turn of bright hues.
    pub(super) const PAL: Self =
        Self { axes: STANDARD_AXES, black_millivolts: BLANKING_MILLIVOLTS, hue_degrees: -15.0, degrees_per_level: 0.0 };
    /// Sony's decoder chip CXA2025AS in its American mode.
    pub(super) const SONY_AMERICAN: Self = Self {
        axes: [Axis { degrees: 112.0, gain: 0.83 }, Axis { degrees: 252.0, gain: 0.3 }, BLUE_AXIS],
        ..Self::NTSC
    };
    /// The same chip in its Japanese mode.
    pub(super) const SONY_JAPANESE: Self = Self {
        axes: [Axis { degrees: 95.0, gain: 0.78 }, Axis { degrees: 240.0, gain: 0.3 }, BLUE_AXIS],
        black_millivolts: BLANKING_MILLIVOLTS,
        ..Self::NTSC
    };

    /// Red, green and blue, where 0 is black and 255 is white. They may lie beyond either.
    pub(super) fn decode(&self, colour: ColourNumber) -> [f32; 3] {
        let signal: [f32; STEPS] = std::array::from_fn(|step| {
            255.0 * (millivolts(colour, step) - self.black_millivolts) / (WHITE_MILLIVOLTS - self.black_millivolts)
        });
        let brightness = signal.iter().sum::<f32>() / STEPS as f32;
        let turn = self.hue_degrees + self.degrees_per_level * colour.level() as f32;
        self.axes.map(|axis| {
            let along_axis = |step: usize| signal[step] * cosine(degrees_of_step(step) + turn - axis.degrees);
            let amplitude = 2.0 * (0..STEPS).map(along_axis).sum::<f32>() / STEPS as f32;
            brightness + amplitude * SATURATION * BLUE_GAIN * axis.gain
        })
    }
}

/// What the console puts out at one step of the colour carrier.
fn millivolts(colour: ColourNumber, step: usize) -> f32 {
    let is_high = match colour.hue() {
        0 => true,
        hue @ 1..=12 => is_wave_high(hue, step),
        13 => false,
        // These are black, and emphasis doesn't dim them.
        _ => return BLANKING_MILLIVOLTS,
    };
    let is_dimmed =
        (0..3).any(|channel| colour.emphasises(channel) && is_wave_high(HUES_DIMMED_BY_EMPHASIS[channel], step));
    let levels = if is_dimmed { DIMMED_MILLIVOLTS } else { MILLIVOLTS };
    levels[colour.level()][usize::from(is_high)]
}

fn is_wave_high(hue: usize, step: usize) -> bool {
    cosine(degrees_of_step(step) - (hue as f32 - BLUE_HUE as f32) * DEGREES_PER_STEP) > 0.0
}

/// The middle of the step.
fn degrees_of_step(step: usize) -> f32 {
    (step as f32 + 0.5) * DEGREES_PER_STEP
}

fn cosine(degrees: f32) -> f32 {
    degrees.to_radians().cos()
}
