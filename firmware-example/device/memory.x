/* QEMU's MPS2 AN386 has more. This is what a mid-range Cortex-M4 has. */
MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 256K
  RAM : ORIGIN = 0x20000000, LENGTH = 64K
}
