//! What the worker's script does for this module. `worker/imports.ts` has the other side.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../worker/imports")]
extern "C" {
    #[wasm_bindgen(js_name = fileLength)]
    pub(crate) fn file_length(path: &str) -> Option<u32>;
    #[wasm_bindgen(js_name = readFileStart)]
    pub(crate) fn read_file_start(path: &str, len: u32) -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = writeFile)]
    pub(crate) fn write_file(path: &str, content: &[u8]);
    #[wasm_bindgen(js_name = appendToFile)]
    pub(crate) fn append_to_file(path: &str, content: &[u8]);
    #[wasm_bindgen(js_name = moveFile)]
    pub(crate) fn move_file(from: &str, to: &str);
    #[wasm_bindgen(js_name = removeFile)]
    pub(crate) fn remove_file(path: &str);
    #[wasm_bindgen(js_name = listFilesBelow)]
    pub(crate) fn list_files_below(prefix: &str) -> String;

    #[wasm_bindgen(js_name = openPeer)]
    pub(crate) fn open_peer(peer: u32, makes_offer: bool);
    #[wasm_bindgen(js_name = signalPeer)]
    pub(crate) fn signal_peer(peer: u32, signal: &str);
    #[wasm_bindgen(js_name = sendToPeer)]
    pub(crate) fn send_to_peer(peer: u32, packet: &[u8]);
    #[wasm_bindgen(js_name = closePeer)]
    pub(crate) fn close_peer(peer: u32);

    #[wasm_bindgen(js_name = wantMicrophone)]
    pub(crate) fn want_microphone(is_wanted: bool);

    pub(crate) fn log(line: &str);
    #[wasm_bindgen(js_name = reportPanic)]
    pub(crate) fn report_panic(message: &str);
}
