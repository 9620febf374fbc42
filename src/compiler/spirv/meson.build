spirv_tools = run_command(cpp.cmd_array(), '-print-file-name=libSPIRV-Tools.a', check: true).stdout().strip()
if not fs.is_absolute(spirv_tools) or not cpp.has_header('spirv/unified1/spirv.hpp')
  error('SPIRV-Tools or SPIRV-Headers was not found. Install spirv-tools and spirv-headers.')
endif
bundled += spirv_tools

spirv_sources = files(
  'arithmetic.cpp',
  'binary.cpp',
  'composites.cpp',
  'declarations.cpp',
  'enqueue.cpp',
  'extended.cpp',
  'functions.cpp',
  'groups.cpp',
  'images.cpp',
  'kernels.cpp',
  'memory.cpp',
  'order.cpp',
  'pipes.cpp',
  'reader.cpp',
  'synchronisation.cpp',
  'translation.cpp',
)
sources += spirv_sources
