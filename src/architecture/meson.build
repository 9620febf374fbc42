architecture_source = host_machine.cpu_family() + '.cpp'
if host_machine.system() != 'linux' or not fs.exists(architecture_source)
  error('poclstatic runs on Linux, on x86_64 and aarch64.')
endif
sources += files(architecture_source)
