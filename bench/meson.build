bench_options = {'dependencies': client, 'override_options': ['optimization=2']}

# The ceilings are those of the machine that builds the benchmark.
ceilings = static_library(
  'ceilings',
  'ceilings.cpp',
  cpp_args: cpp.get_supported_arguments('-march=native', '-ffp-contract=fast'),
  kwargs: bench_options,
)

bench_objects = static_library(
  'bench',
  'job.cpp',
  'main.cpp',
  'options.cpp',
  'process.cpp',
  'report.cpp',
  'results.cpp',
  'rows.cpp',
  'worker.cpp',
  'clients/clients.cpp',
  'rows/atomics.cpp',
  'rows/barriers.cpp',
  'rows/builtin_groups.cpp',
  'rows/builtin_math.cpp',
  'rows/common.cpp',
  'rows/dense.cpp',
  'rows/divergent.cpp',
  'rows/features.cpp',
  'rows/images.cpp',
  'rows/integer.cpp',
  'rows/irregular.cpp',
  'rows/launches.cpp',
  'rows/private_arrays.cpp',
  'rows/start_up.cpp',
  'rows/stencils.cpp',
  'rows/streaming.cpp',
  'rows/transcendental.cpp',
  'rows/transfers.cpp',
  'rows/vector_types.cpp',
  kwargs: bench_options,
)

bench_link = {
  'dependencies': client,
  'link_whole': [bench_objects, ceilings],
  # Intel's runtime does not load into a process that has the system's libstdc++.
  'link_args': ['-static-libstdc++', '-static-libgcc'],
  'cpp_args': '-DKERNEL_DIRECTORY="@0@"'.format(meson.current_source_dir() / 'kernels'),
  'sources': 'files.cpp',
}
bench = executable('bench', link_with: dropin, kwargs: bench_link)
executable('bench-archive', link_with: archive, kwargs: bench_link)

if get_option('tests') and has_compiler
  # Every row checks its results, so a quick pass is a test of the runtime and of the benchmark.
  test(
    'bench',
    bench,
    args: ['--suite', 'all', '--scale', '0.02', '--rounds', '1', '--slice', '1'],
    kwargs: test_options,
  )
  test('checked-bench', find_program('../test/debugging/checked-bench'), args: bench, kwargs: test_options)
endif
