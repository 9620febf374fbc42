# Only the header is needed here; the driver is opened at run time.
cuda_include = ['-idirafter', '/usr/local/cuda/include']
has_cuda = get_option('cuda').allowed() and cpp.has_header_symbol(
  'cuda.h', 'cuGraphInstantiateWithFlags',
  args: cuda_include,
  required: get_option('cuda'),
)
if not has_cuda
  subdir_done()
endif

driver_args += cuda_include + '-DPOCLSTATIC_CUDA'
driver_sources += files(
  'allocations.cpp',
  'assemble.cpp',
  'cuda_device.cpp',
  'driver.cpp',
  'kernel.cpp',
  'properties.cpp',
  'stream.cpp',
)
substitute_sources += files('codegen/absent.cpp')
sources += files(
  'codegen/address_spaces.cpp',
  'codegen/aliasing.cpp',
  'codegen/atomics.cpp',
  'codegen/block_transfers.cpp',
  'codegen/bounds_checks.cpp',
  'codegen/coarsen.cpp',
  'codegen/control_flow.cpp',
  'codegen/entry.cpp',
  'codegen/generate.cpp',
  'codegen/half_bytes.cpp',
  'codegen/hardware_math.cpp',
  'codegen/hoisting.cpp',
  'codegen/interleave.cpp',
  'codegen/interleaving_gain.cpp',
  'codegen/members.cpp',
  'codegen/neighbours.cpp',
  'codegen/primitives.cpp',
  'codegen/private_arrays.cpp',
  'codegen/strided_loops.cpp',
  'codegen/sub_groups.cpp',
  'codegen/switches.cpp',
  'codegen/tally.cpp',
  'codegen/unrolling.cpp',
  'codegen/variation.cpp',
  'codegen/warp_shape.cpp',
)
if has_compiler
  foreach library : run_command(llvm_libraries, 'nvptx', check: true).stdout().split()
    bundled += system_root + library
  endforeach
endif
