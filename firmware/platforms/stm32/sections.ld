/* The stack comes first in RAM, so that one which overflows leaves RAM and faults. Below it lies
   only the word in which a program gives the bootloader its order. */
INCLUDE ram.ld

ENTRY(reset_handler)

SECTIONS {
    .text : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(4);
        constructors_start = .;
        KEEP(*(SORT(.init_array.*) .init_array))
        constructors_end = .;
        . = ALIGN(8);
    } > FLASH

    .stack (NOLOAD) : {
        . += stack_size - 8;
        stack_top = .;
    } > RAM

    .data : ALIGN(8) {
        data_start = .;
        *(.data .data.*)
        LONG(0) /* the linker would load an empty section in RAM, and a .bin would reach there */
        . = ALIGN(8);
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);
    image_length = data_image + SIZEOF(.data) - ORIGIN(FLASH);

    .bss (NOLOAD) : {
        *(.bss .bss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
    } > RAM

    spare_start = bss_end;
    spare_end = ORIGIN(RAM) + LENGTH(RAM);

    /DISCARD/ : { *(.ARM.exidx*) }
}
