configure_file(
  input: 'catch_user_config.hpp.in',
  output: 'catch_user_config.hpp',
  format: 'cmake@',
  configuration: {'CATCH_CONFIG_DEFAULT_REPORTER': 'console', 'CATCH_CONFIG_CONSOLE_WIDTH': '80'},
)
