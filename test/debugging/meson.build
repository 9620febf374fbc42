# The program that the tools are pointed at.
debugged = executable('debugged', 'debugged.cpp', dependencies: client, link_with: dropin)

suites += {
  'debugging': executable(
    'test-debugging',
    files('checks.cpp', 'faults.cpp', 'report.cpp', 'tools.cpp'),
    cpp_args: [
      '-DSOURCES="@0@"'.format(meson.current_source_dir()),
      '-DDEBUGGED="@0@"'.format(debugged.full_path()),
      '-DOFFLINE_COMPILER="@0@"'.format(offline_compiler.full_path()),
    ],
    link_depends: [debugged, offline_compiler],
    dependencies: test_support,
  ),
}
