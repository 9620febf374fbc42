/* Keeps the constructors of Clang and LLVM from running at load. startLlvm runs them. */
SECTIONS {
  .deferred_constructors : ALIGN(8) {
    HIDDEN(poclstaticDeferredBegin = .);
    KEEP(*/libLLVM*.a:*(.init_array.* .init_array))
    KEEP(*/libclang[A-Z]*.a:*(.init_array.* .init_array))
    HIDDEN(poclstaticDeferredEnd = .);
  }
}
INSERT AFTER .init_array;
