MEMORY { RAM (rw) : ORIGIN = 0x20000008, LENGTH = 20K - 8 }
stack_size = 2K;
