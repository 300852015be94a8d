//! The picture and sound of a frame.

/// Pairs of left and right samples a second.
pub const SAMPLE_RATE: f64 = 48_000.0;

/// Where a frame puts its picture and sound. A *hidden* frame has neither. No output may change a machine's state.
#[derive(Default)]
pub struct Output<'a> {
    /// To be overwritten.
    pub picture: Option<&'a mut Picture>,
    /// Its samples are to be replaced.
    pub sound: Option<&'a mut Sound>,
}

/// Which outputs the frontend will use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WantedOutput {
    /// The picture.
    pub picture: bool,
    /// The sound.
    pub sound: bool,
}

/// Rows of XRGB8888 pixels, with no gaps between them.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// There are `width * height`.
    pub pixels: Vec<u32>,
}

impl Picture {
    /// A black one.
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![0; width * height] }
    }
}

/// One frame's worth of sound.
#[derive(Default)]
pub struct Sound {
    /// The share of samples to add, from -0.01 to 0.01. More samples slow down a frontend that is paced by its sound, which
    /// is how players' machines are kept in step.
    pub stretch: f64,
    /// Left and right in turn, at [`SAMPLE_RATE`].
    pub samples: Vec<i16>,
}
