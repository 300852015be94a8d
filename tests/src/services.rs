//! A server for a test network: iroh's own relay, and a lookup service.

use std::{
    collections::HashMap,
    fs::OpenOptions,
    io::{BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    num::NonZeroU32,
    path::Path,
    sync::Mutex,
};

use iroh_relay::server::{CertConfig, ClientRateLimit, QuicConfig, RelayConfig, Server, ServerConfig, TlsConfig};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

/// The file beside the certificates that gets a line for each record that is published.
pub const PUBLISHED: &str = "published";

/// It listens on every address, so it runs only in a namespace. It prints a line when it is ready. The relay
/// takes at most `bytes_a_second` from each client.
pub fn serve(certificates: &Path, bytes_a_second: Option<NonZeroU32>) {
    crate::network::assert_isolated();
    let port = |port| SocketAddr::from((Ipv4Addr::UNSPECIFIED, port));
    let certificate = CertificateDer::from_pem_file(certificates.join("certificate.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(certificates.join("key.pem")).unwrap();
    let tls = rustls::ServerConfig::builder_with_provider(iroh_relay::tls::default_provider());
    let server_config = tls
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key)
        .unwrap();
    let mut relay = RelayConfig::new(port(80));
    relay.tls = Some(TlsConfig::new(port(443), CertConfig::Manual { server_config }));
    relay.limits.client_rx = bytes_a_second.map(|rate| {
        let mut limit = ClientRateLimit::new(rate);
        // Enough for a join.
        limit.max_burst_bytes = NonZeroU32::new(30_000);
        limit
    });
    let mut config = ServerConfig::default();
    config.relay = Some(relay);
    config.quic = Some(QuicConfig::new(port(7842)));
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let _relay = runtime.block_on(Server::spawn(config)).unwrap();

    let (lookup, records) = (TcpListener::bind(port(8080)).unwrap(), Mutex::default());
    println!("ready");
    let log = certificates.join(PUBLISHED);
    std::thread::scope(|scope| {
        for client in lookup.incoming().flatten() {
            let (records, log) = (&records, &log);
            scope.spawn(move || while answer(&client, records, log).is_some() {});
        }
    });
}

/// A pkarr relay is a store of signed records, with PUT and GET by key. Its clients check the signatures.
fn answer(mut client: &TcpStream, records: &Mutex<HashMap<String, Vec<u8>>>, log: &Path) -> Option<()> {
    let mut reader = BufReader::new(client);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let len = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; len.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let (method, path) = head.first()?.rsplit_once(' ')?.0.split_once(' ')?;
    let mut records = records.lock().unwrap();
    let found = if method == "PUT" {
        writeln!(OpenOptions::new().create(true).append(true).open(log).ok()?, "{path}").ok()?;
        records.insert(path.into(), body);
        Some(Vec::new())
    } else {
        records.get(path).cloned()
    };
    let (status, body) = found.map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
    let head = format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\n\r\n", body.len());
    client.write_all(&[head.as_bytes(), &body].concat()).ok()
}
