//! QEMU, with the firmware's UART on a loopback socket and its log on standard error.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use defmt_decoder::{DecodeError, Table};

/// With `-icount shift=8` an instruction takes 256 ns, and SysTick runs at 25 MHz.
pub(crate) const TICKS_PER_INSTRUCTION: f64 = 6.4;

const OPTIONS: &str = "-M mps2-an386 -display none -monitor none -nic none -icount shift=8,sleep=off \
    -semihosting-config enable=on,target=native -serial chardev:uart";

pub(crate) struct Emulator {
    qemu: Child,
    log: Option<JoinHandle<()>>,
}

impl Emulator {
    /// Returns the far end of the UART too.
    pub(crate) fn start(image: &Path) -> io::Result<(Self, TcpStream)> {
        let table = Table::parse(&std::fs::read(image)?).map_err(io::Error::other)?;
        let table = table.ok_or_else(|| io::Error::other("the image has no defmt table"))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let uart = format!("socket,id=uart,host=127.0.0.1,port={},nodelay=on", listener.local_addr()?.port());
        let mut command = Command::new("qemu-system-arm");
        command.args(OPTIONS.split_whitespace()).args(["-chardev", &uart, "-kernel"]).arg(image);
        let started = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        let mut qemu = started.map_err(|error| io::Error::other(format!("cannot start qemu-system-arm: {error}")))?;
        let log = qemu.stdout.take().map(|output| thread::spawn(move || print_log(&table, output)));
        let mut emulator = Self { qemu, log };

        listener.set_nonblocking(true)?;
        while emulator.qemu.try_wait()?.is_none() {
            match listener.accept() {
                Ok((line, _)) => {
                    return line.set_nonblocking(false).and(line.set_nodelay(true)).map(|()| (emulator, line));
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => thread::sleep(Duration::from_millis(5)),
                Err(error) => return Err(error),
            }
        }
        Err(io::Error::other("QEMU has stopped"))
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = (self.qemu.kill(), self.qemu.wait(), self.log.take().map(JoinHandle::join));
    }
}

fn print_log(table: &Table, mut output: ChildStdout) {
    let (mut decoder, mut bytes) = (table.new_stream_decoder(), [0; 1024]);
    while let Ok(length @ 1..) = output.read(&mut bytes) {
        decoder.received(&bytes[..length]);
        loop {
            match decoder.decode() {
                Ok(line) => eprintln!("firmware: {}", line.display_message()),
                Err(DecodeError::Malformed) => eprintln!("firmware: (a line of the log is damaged)"),
                Err(DecodeError::UnexpectedEof) => break,
            }
        }
    }
}
