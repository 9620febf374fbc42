/* Joins a quarter of a million input sections into a few, so that applications link quickly. */
SECTIONS {
  .text 0 : { *(.text .text.*) }
  .rodata 0 : { *(.rodata .rodata.*) }
  .gcc_except_table 0 : { *(.gcc_except_table .gcc_except_table.*) }
  .eh_frame 0 : { KEEP(*(.eh_frame)) }
  .data.rel.ro 0 : {
    *(.data.rel.ro .data.rel.ro.*)
    /* Not run at load, but by startLlvm. */
    . = ALIGN(8);
    HIDDEN(poclstaticDeferredBegin = .);
    KEEP(*/libLLVM*.a:*(.init_array.* .init_array))
    KEEP(*/libclang*.a:*(.init_array.* .init_array))
    HIDDEN(poclstaticDeferredEnd = .);
  }
  /* The priority puts the remaining constructors before the application's. */
  .init_array.00101 0 : { KEEP(*(.init_array.* .init_array)) }
  .fini_array 0 : { KEEP(*(.fini_array.* .fini_array)) }
  .data 0 : { *(.data .data.*) }
  .bss 0 : { *(.bss .bss.*) }
  .tdata 0 : { *(.tdata .tdata.*) }
  .tbss 0 : { *(.tbss .tbss.*) }
}
