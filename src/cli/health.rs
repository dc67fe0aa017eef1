//! `driftgate health`: the image has no curl to ask with.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream, ToSocketAddrs};
use std::process::ExitCode;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Options {
    /// The address that the service listens on
    #[arg(long, env = "DRIFTGATE_LISTEN", default_value = super::serve::DEFAULT_ADDRESS, value_name = "HOST:PORT")]
    listen: String,
}

fn is_alive(mut address: SocketAddr) -> io::Result<bool> {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    let mut stream = TcpStream::connect_timeout(&address, PATIENCE)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
    let mut status = [0; 12];
    stream.read_exact(&mut status).map(|()| status.ends_with(b" 200"))
}

/// Exits 1, not 2, which Docker reserves.
pub fn run(options: &Options) -> ExitCode {
    if options
        .listen
        .to_socket_addrs()
        .into_iter()
        .flatten()
        .any(|address| is_alive(address).unwrap_or(false))
    {
        return ExitCode::SUCCESS;
    }
    super::note(&format!("no live Driftgate at {}", options.listen));
    ExitCode::FAILURE
}
