//! Stands in for the system's microphone in a build without cpal. It can't be opened.

pub(super) enum SystemCapture {}

impl SystemCapture {
    pub(super) fn open() -> Result<Self, String> {
        Err("this build of Contra can use only the frontend's microphone".into())
    }

    pub(super) fn rate(&self) -> Option<u32> {
        match *self {}
    }

    pub(super) fn read(&mut self, _: &mut Vec<f32>) -> Result<(), String> {
        match *self {}
    }

    pub(super) fn close(&mut self) -> bool {
        match *self {}
    }
}
