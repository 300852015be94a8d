//! The picture as the frontend gets it: cropped, and with its shape and rate declared.

use contra_edge::VideoOptions;
use contra_libretro_edge::{Frontend, Geometry, Timing};
use contra_machine::{Picture, SAMPLE_RATE};
use contra_nes::{HEIGHT, Region, WIDTH};

pub(crate) fn timing_of(video: VideoOptions, region: Region) -> Timing {
    let geometry = Geometry { size: video.size(), max_size: (WIDTH, HEIGHT), aspect: video.aspect_ratio(region) };
    Timing { geometry, frame_rate: region.frame_rate(), sample_rate: SAMPLE_RATE }
}

#[derive(Default)]
pub(crate) struct Screen {
    /// The rows without their sides, if those are cropped.
    cropped: Picture,
}

impl Screen {
    pub(crate) fn show(&mut self, frontend: &Frontend, picture: &Picture, options: VideoOptions) {
        let ((side, top), (width, height)) = (options.margins(), options.size());
        if side == 0 {
            return frontend.show_rows(picture, top..top + height);
        }
        self.cropped.reshape((width, height), picture.format());
        let rows = picture.pixels().chunks(picture.width()).skip(top);
        for (cropped, row) in self.cropped.pixels_mut().chunks_mut(width).zip(rows) {
            cropped.copy_from_slice(&row[side..][..width]);
        }
        frontend.show(&self.cropped);
    }
}
