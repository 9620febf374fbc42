architecture_source = host_machine.cpu_family() + '.cpp'
if host_machine.system() != 'linux' or not fs.exists(architecture_source)
  error('poclstatic runs on Linux, on x86_64 and aarch64.')
endif
core_sources += files(architecture_source)
llvm_components = [{'x86_64': 'x86', 'aarch64': 'aarch64'}[host_machine.cpu_family()]]
