//! Whatever decodes must encode to something that decodes to the same.
#![no_main]

use contra_netplay::{
    Epoch,
    wire::{self, Answer, Datagram, Hello, JoinRequest, Message, Packet},
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    macro_rules! round_trip {
        ($($message:ty),*) => {$(
            if let Ok(message) = wire::decode::<$message>(bytes) {
                assert_eq!(wire::decode(&wire::encode(&message)), Ok(message));
            }
        )*};
    }
    round_trip!(Message, JoinRequest, Answer);
    if let Ok(hello) = Hello::decode(bytes) {
        assert_eq!(hello.encode(), bytes);
    }
    if let Ok(datagram) = Packet::new(bytes).and_then(|packet| Datagram::decode(&packet)) {
        assert_eq!(Datagram::decode(&datagram.encode(Epoch(1))), Ok(datagram));
    }
});
