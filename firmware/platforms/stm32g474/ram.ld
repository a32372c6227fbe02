MEMORY { RAM (rw) : ORIGIN = 0x20000008, LENGTH = 128K - 8 }
stack_size = 16K;
