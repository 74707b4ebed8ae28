"""Compiles unedited HIP sources for the CPU emulator."""
