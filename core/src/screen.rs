//! The picture as the frontend gets it: cropped, and with its shape and rate declared.

use contra_edge::VideoOptions;
use contra_machine::Picture;
use contra_nes::Region;

use crate::libretro::{Frontend, Geometry, Timing};

pub(crate) fn timing_of(video: VideoOptions, region: Region) -> Timing {
    let (width, height) = video.size();
    Timing { geometry: Geometry { width, height, aspect: video.aspect_ratio(region) }, frame_rate: region.frame_rate() }
}

pub(crate) struct Screen {
    timing: Timing,
    /// The rows without their sides, if those are cropped.
    cropped: Vec<u32>,
}

impl Screen {
    pub(crate) fn new(timing: Timing) -> Self {
        Self { timing, cropped: Vec::new() }
    }

    pub(crate) fn timing(&self) -> Timing {
        self.timing
    }

    pub(crate) fn set_timing(&mut self, frontend: &Frontend, timing: Timing) {
        if self.timing != timing {
            frontend.change_timing(self.timing, timing);
            self.timing = timing;
        }
    }

    pub(crate) fn show(&mut self, frontend: &Frontend, picture: &Picture, options: VideoOptions) {
        let ((side, top), geometry) = (options.margins(), self.timing.geometry);
        let from_top_row = &picture.pixels[top * picture.width..];
        if side == 0 {
            return frontend.show(from_top_row, geometry);
        }
        self.cropped.clear();
        for row in from_top_row.chunks(picture.width).take(geometry.height) {
            self.cropped.extend_from_slice(&row[side..][..geometry.width]);
        }
        frontend.show(&self.cropped, geometry);
    }
}
