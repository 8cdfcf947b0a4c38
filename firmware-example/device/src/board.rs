//! All that is particular to the board, Arm's MPS2 with the AN386 image.

use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;
use groundgate_protocol::{Board, Note};

/// UART0, a CMSDK APB UART, and its registers as word offsets.
const UART: *mut u32 = 0x4000_4000 as *mut u32;
const DATA: usize = 0;
const STATE: usize = 1;
const CONTROL: usize = 2;
const BAUD_DIVIDER: usize = 4;

const TX_FULL: u32 = 1;
const RX_FULL: u32 = 2;
const TX_AND_RX_ON: u32 = 3;

/// SysTick counts down from here.
const MAX_TICKS: u32 = 0xff_ffff;

/// What `cortex-m-rt` fills the stack with at reset.
const PAINT: u32 = 0xcccc_cccc;

pub struct Mps2 {
    timer: SYST,
}

impl Mps2 {
    pub fn take() -> Option<Self> {
        let mut timer = cortex_m::Peripherals::take()?.SYST;
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(MAX_TICKS);
        timer.enable_counter();
        let mut board = Self { timer };
        // 115200 baud from 25 MHz.
        board.write(BAUD_DIVIDER, 217);
        board.write(CONTROL, TX_AND_RX_ON);
        Some(board)
    }

    fn read(&mut self, register: usize) -> u32 {
        // SAFETY: the register exists on this board, and there is only one `Mps2`.
        unsafe { UART.add(register).read_volatile() }
    }

    fn write(&mut self, register: usize, value: u32) {
        // SAFETY: as for `read`.
        unsafe { UART.add(register).write_volatile(value) }
    }

    pub fn receive(&mut self) -> u8 {
        while self.read(STATE) & RX_FULL == 0 {}
        self.read(DATA) as u8
    }
}

impl Board for Mps2 {
    fn send(&mut self, bytes: &[u8]) {
        for byte in bytes {
            while self.read(STATE) & TX_FULL != 0 {}
            self.write(DATA, u32::from(*byte));
        }
    }

    /// A lap that is too long for the timer reads as the most that there can be.
    fn lap(&mut self) -> u32 {
        let ticks = MAX_TICKS - SYST::get_current();
        let has_wrapped = self.timer.has_wrapped();
        self.timer.clear_current();
        if has_wrapped { u32::MAX } else { ticks }
    }

    fn stack_bytes(&self) -> u32 {
        unsafe extern "C" {
            static _stack_end: u32;
            static _stack_start: u32;
        }
        let (mut word, top) = (&raw const _stack_end, &raw const _stack_start);
        // SAFETY: the linker puts the stack between the two, and all of it has been painted.
        while word < top && unsafe { word.read_volatile() } == PAINT {
            word = word.wrapping_add(1);
        }
        (top.addr() - word.addr()) as u32
    }

    /// Rule ids and remedies only. A finding's text may quote the user.
    fn note(&mut self, note: Note<'_>) {
        match note {
            Note::Verdict(verdict) => {
                for finding in verdict.findings() {
                    defmt::info!(
                        "{=str}: {=str} {=str}",
                        verdict.decision().name(),
                        finding.remedy.name(),
                        finding.rule
                    );
                }
            }
            Note::Damaged => defmt::warn!("damaged frame"),
            Note::OutOfStep => defmt::warn!("frame out of step"),
        }
    }
}
